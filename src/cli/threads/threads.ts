/** `ally new`, `continue`, `rename`, `archive` and `unarchive`. */
import * as Args from "@effect/cli/Args"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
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
import { action, ExitWith } from "../kit/command.ts"
import { ensureHost } from "../host/HostLauncher.ts"
import { assistantOption, switchOption, textOption } from "../kit/options.ts"
import { CommonFlags, note, result } from "../kit/output.ts"
import { consent } from "../kit/prompts.ts"
import { named } from "./threadLists.ts"
import { addFirstAssistant } from "./firstAssistant.ts"
import { currentFolder, whichAssistant } from "./whichAssistant.ts"

const noOpen = switchOption("no-open", "Do everything but open the Codex terminal UI")
const handle = Args.text({ name: "HANDLE" }).pipe(Args.withDescription("The thread, as `ally threads` shows it"))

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
    if (Option.isNone(input.assistant)) yield* addFirstAssistant
    const assistant = yield* whichAssistant(input.assistant)
    const here = workspaceForFolder(assistant, yield* currentFolder, Option.isSome(input.assistant))
    const workspace = yield* Effect.catchAll(here, offerWorkspace)
    yield* ensureHost()
    const title = Option.getOrUndefined(input.title)
    const actions = yield* ThreadActions
    const opened = yield* actions.create({ assistant, viewer: TERMINAL, workspace, title, shellPath: shellPath() })
    yield* show(assistant, opened, `Started thread ${named(opened.thread)} in ${workspace}`, input.noOpen)
  }),
)

export const continueThread = action(
  { thread: textOption("thread", "HANDLE", "Which thread, if there are several"), noOpen, assistant: assistantOption },
  Effect.fn("ally continue")(function* (input) {
    const assistant = yield* whichAssistant(input.assistant)
    yield* (yield* CodexExecutable).locate
    yield* ensureHost()
    const handle = Option.getOrUndefined(input.thread)
    const opened = yield* (yield* ThreadActions).takeOver({
      assistant,
      viewer: TERMINAL,
      handle,
      shellPath: shellPath(),
    })
    yield* show(assistant, opened, `The terminal now has thread ${named(opened.thread)}`, input.noOpen)
  }),
)

interface Target {
  readonly handle: string
  readonly assistant: Option.Option<string>
}

/** A handle is unique in the install, so these commands need no assistant. One that is named must be the thread's. */
const edit = Effect.fn("edit")(function* <E>(
  target: Target,
  change: (actions: ThreadActions["Type"]) => Effect.Effect<Thread, E>,
  words: (thread: Thread) => string,
) {
  if (Option.isSome(target.assistant)) {
    const { name } = yield* whichAssistant(target.assistant)
    const { assistant } = yield* (yield* ThreadRegistry).byHandle(target.handle)
    if (assistant !== name) return yield* unknownHandle(target.handle)
  }
  const thread = yield* change(yield* ThreadActions)
  yield* result(thread, words(thread))
})

export const rename = action({ handle, title: Args.text({ name: "TITLE" }), assistant: assistantOption }, (input) =>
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
