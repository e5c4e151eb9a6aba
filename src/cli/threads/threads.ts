/** `ally new`, `continue`, `rename`, `archive` and `unarchive`. */
import * as Effect from "effect/Effect"
import { CodexExecutable } from "../../codex/CodexExecutable.ts"
import { openTerminal } from "../../codex/terminal.ts"
import { type Assistant, workspaceForFolder } from "../../domain/assistant.ts"
import type { OutsideWorkspaces } from "../../domain/errors.ts"
import { unknownHandle } from "../../domain/selection.ts"
import { continueCommand, TERMINAL, type Thread } from "../../domain/thread.ts"
import { Assistants } from "../../threads/Assistants.ts"
import { sockets } from "../../threads/sockets.ts"
import { type Opened, ThreadActions } from "../../threads/ThreadActions.ts"
import { ThreadRegistry } from "../../threads/ThreadRegistry.ts"
import { action, ExitWith, WrongUsage } from "../kit/command.ts"
import { ensureHost } from "../host/HostLauncher.ts"
import { argument, assistantOption, optional, switchOption, textOption } from "../kit/options.ts"
import { CommonFlags, note, result } from "../kit/output.ts"
import { consent } from "../kit/prompts.ts"
import { named } from "./threadLists.ts"
import { addFirstAssistant } from "./firstAssistant.ts"
import { currentFolder, whichAssistant } from "./whichAssistant.ts"

const noOpen = switchOption("no-open", "Do everything but open the Codex terminal UI")
const handle = argument("HANDLE", "The thread, as `ally threads` shows it")

const shellPath = (): string | undefined => process.env["PATH"]

/** Says which thread it is and, if a person is there, shows it in Codex until they leave. */
const show = Effect.fn("show")(function* (assistant: Assistant, opened: Opened, words: string, noOpen: boolean) {
  const { thread, codexId: threadId } = opened
  const { json } = yield* CommonFlags
  const opens = !noOpen && !json && process.stdin.isTTY && process.stdout.isTTY
  const next = opens ? `To carry on in Feishu, send /takeover ${thread.handle}` : `Open it: ${continueCommand(thread)}`
  yield* result(thread, `${words}\n${next}`)
  if (!opens) return
  const relaySocketPath = (yield* sockets).relay(assistant.name)
  const { workspace } = thread
  const exitCode = yield* openTerminal({ home: assistant.codexHome, workspace, relaySocketPath, threadId })
  yield* note(`To come back: ${continueCommand(thread)}`)
  if (exitCode !== 0) return yield* new ExitWith({ exitCode })
})

const offerWorkspace = Effect.fn("offerWorkspace")(function* (outside: OutsideWorkspaces) {
  const { assistant, folder } = outside
  const plan = `Ally will add ${folder} as a workspace of ${assistant}. People paired with its bot can then work there.`
  yield* Effect.catchTag(consent(plan), "ConsentRequired", () => outside)
  yield* (yield* Assistants).addWorkspace(assistant, folder)
  return folder
})

export const newThread = action(
  { title: textOption("title", "TITLE", "Its name in lists"), noOpen, assistant: assistantOption },
  Effect.fn("ally new")(function* (input) {
    yield* (yield* CodexExecutable).locate
    if (input.assistant === undefined) yield* addFirstAssistant
    const assistant = yield* whichAssistant(input.assistant)
    const here = workspaceForFolder(assistant, yield* currentFolder, input.assistant !== undefined)
    const workspace = yield* Effect.catchAll(here, offerWorkspace)
    yield* ensureHost()
    const { title } = input
    const actions = yield* ThreadActions
    const opened = yield* actions.create({ assistant, viewer: TERMINAL, workspace, title, shellPath: shellPath() })
    yield* show(assistant, opened, `Started thread ${named(opened.thread)} in ${workspace}`, input.noOpen)
  }),
)

/** A handle is unique in the install, so it tells its assistant. */
const assistantOf = Effect.fnUntraced(function* (handle: string) {
  return (yield* (yield* ThreadRegistry).byHandle(handle)).assistant
})

export const continueThread = action(
  {
    handle: optional(argument("HANDLE", "Which thread, if there are several")),
    thread: textOption("thread", "HANDLE", "The same, as an option"),
    noOpen,
    assistant: assistantOption,
  },
  Effect.fn("ally continue")(function* (input) {
    if (input.handle !== undefined && input.thread !== undefined) {
      return yield* new WrongUsage({ problem: "Give HANDLE or --thread, not both" })
    }
    const handle = input.handle ?? input.thread
    const assistant = yield* Effect.catchTag(whichAssistant(input.assistant), "AmbiguousAssistant", (unclear) =>
      Effect.gen(function* () {
        return handle === undefined ? yield* unclear : yield* whichAssistant(yield* assistantOf(handle))
      }),
    )
    yield* (yield* CodexExecutable).locate
    yield* ensureHost()
    const actions = yield* ThreadActions
    const opened = yield* actions.takeOver({ assistant, viewer: TERMINAL, handle, shellPath: shellPath() })
    yield* show(assistant, opened, `The terminal now has thread ${named(opened.thread)}`, input.noOpen)
  }),
)

interface Target {
  readonly handle: string
  readonly assistant: string | undefined
}

/** These commands need no assistant. One that is named must be the thread's. */
const edit = Effect.fn("edit")(function* <E>(
  target: Target,
  change: (actions: ThreadActions["Type"]) => Effect.Effect<Thread, E>,
  words: (thread: Thread) => string,
) {
  if (target.assistant !== undefined) {
    const { name } = yield* whichAssistant(target.assistant)
    if ((yield* assistantOf(target.handle)) !== name) return yield* unknownHandle(target.handle)
  }
  const thread = yield* change(yield* ThreadActions)
  yield* result(thread, words(thread))
})

export const rename = action(
  { handle, title: argument("TITLE", "Its name in lists"), assistant: assistantOption },
  (input) =>
    edit(
      input,
      (actions) => actions.rename(input.handle, input.title),
      (thread) => `Renamed thread ${named(thread)}`,
    ),
)

export const archive = action({ handle, assistant: assistantOption }, (input) =>
  edit(
    input,
    (actions) => actions.setArchived(input.handle, true),
    (thread) => `Archived thread ${named(thread)}\nTo undo: ally unarchive ${thread.handle}`,
  ),
)

export const unarchive = action({ handle, assistant: assistantOption }, (input) =>
  edit(
    input,
    (actions) => actions.setArchived(input.handle, false),
    (thread) => `Unarchived thread ${named(thread)}`,
  ),
)
