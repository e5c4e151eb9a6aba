import * as Schema from "effect/Schema"
import { AssistantName, Handle, ThreadId } from "./ids.ts"
import { Surface } from "./surface.ts"

export const TITLE_LIMIT = 120

/** A managed thread as every surface shows it. */
export const Thread = Schema.Struct({
  handle: Handle,
  assistant: AssistantName,
  /** The title a person gave, else Codex's, else the latest prompt. Empty until there is one. */
  title: Schema.String,
  workspace: Schema.String,
  /** ISO 8601. */
  lastActiveAt: Schema.String,
  owner: Surface,
  boundTo: Schema.Array(Surface),
  attached: Schema.Boolean,
  /** The thread last in focus. It marks a row and selects nothing. */
  default: Schema.Boolean,
  archived: Schema.Boolean,
})
export type Thread = typeof Thread.Type

/** A thread in an assistant's Codex home that has no handle yet. */
export const UnattachedThread = Schema.Struct({
  codexId: ThreadId,
  title: Schema.String,
  workspace: Schema.String,
  lastActiveAt: Schema.String,
})
export type UnattachedThread = typeof UnattachedThread.Type

/** Who is looking. A group has other readers, so it is shown less. */
export interface Viewer {
  readonly surface: Surface
  readonly group: boolean
  /** To a guest, a thread that their group has never held does not exist. */
  readonly guest?: boolean
}

export const TERMINAL: Viewer = { surface: "terminal", group: false }

/** Leaves out what tells of the work itself, for a group that never held the thread. */
export const veiled = (thread: Thread): Thread => ({ ...thread, title: "", workspace: "" })

export const isVeiled = (thread: Thread): boolean => thread.workspace === ""

/** The command that brings a thread back to the terminal. Names and handles never need shell quoting. */
export const continueCommand = (thread: { readonly assistant: AssistantName; readonly handle: Handle }): string =>
  `ally continue --assistant ${thread.assistant} --thread ${thread.handle}`
