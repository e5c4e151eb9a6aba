import * as Effect from "effect/Effect"
import { CodexExecutable } from "../../codex/CodexExecutable.ts"
import type { Assistant } from "../../domain/assistant.ts"
import { continueCommand } from "../../domain/thread.ts"
import { Attachments } from "../../threads/Attachments.ts"
import { action, WrongUsage } from "../kit/command.ts"
import { ensureHost } from "../host/HostLauncher.ts"
import { assistantOption, switchOption, textOption } from "../kit/options.ts"
import { result } from "../kit/output.ts"
import { currentScreen } from "../kit/screen.ts"
import { count } from "../kit/text.ts"
import { named, threadTable, unattachedTable } from "./threadLists.ts"
import { whichAssistant } from "./whichAssistant.ts"

const noneIn = ({ name, codexHome }: Assistant): string =>
  `No unattached thread of ${name}'s workspaces is in ${codexHome}.`

const list = Effect.fn("ally attach --list")(function* (assistant: Assistant) {
  const threads = yield* (yield* Attachments).candidates(assistant)
  const next = `Attach one with \`ally attach --assistant ${assistant.name} --thread CODEX_ID\`, or all with --all.`
  const rows = unattachedTable(threads, yield* currentScreen)
  yield* result({ threads }, threads.length === 0 ? noneIn(assistant) : `${rows}\n\n${next}`)
})

const attachAll = Effect.fn("ally attach --all")(function* (assistant: Assistant) {
  const threads = yield* (yield* Attachments).attachAll(assistant)
  const rows = threadTable(threads, yield* currentScreen)
  const words = threads.length === 0 ? noneIn(assistant) : `Attached ${count(threads.length, "thread")}.\n\n${rows}`
  yield* result({ threads }, words)
})

const attachOne = Effect.fn("ally attach one")(function* (assistant: Assistant, reference: string | undefined) {
  const attachments = yield* Attachments
  const thread =
    reference === undefined ? yield* attachments.attachOnly(assistant) : yield* attachments.attach(assistant, reference)
  yield* result(thread, `Its handle is ${named(thread)}\nOpen it: ${continueCommand(thread)}`)
})

export const attach = action(
  {
    last: switchOption("last", "The only unattached thread; several are listed instead"),
    thread: textOption("thread", "CODEX_ID", "The thread with this Codex id"),
    resumeRef: textOption("resume-ref", "REF", "The thread that `codex resume REF` would open"),
    list: switchOption("list", "List the unattached threads, and attach none"),
    all: switchOption("all", "Every unattached thread"),
    assistant: assistantOption,
  },
  Effect.fn("ally attach")(function* (input) {
    const references = [input.thread, input.resumeRef].filter((each) => each !== undefined)
    if (references.length + [input.last, input.list, input.all].filter(Boolean).length !== 1) {
      return yield* new WrongUsage({ problem: "Give exactly one of --last, --thread, --resume-ref, --list and --all" })
    }
    const assistant = yield* whichAssistant(input.assistant)
    yield* (yield* CodexExecutable).locate
    yield* ensureHost()
    if (input.list) yield* list(assistant)
    else if (input.all) yield* attachAll(assistant)
    else yield* attachOne(assistant, references[0])
  }),
)
