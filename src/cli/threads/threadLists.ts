import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { folderName } from "../../domain/assistant.ts"
import type { Thread, UnattachedThread } from "../../domain/thread.ts"
import { ago, clip, columnsTable, table, width } from "../kit/text.ts"

export interface Screen {
  readonly now: number
  /** Absent in a pipe, where nothing is cut. */
  readonly columns: number | undefined
}

export const currentScreen: Effect.Effect<Screen> = Effect.map(Clock.currentTimeMillis, (now) => ({
  now,
  columns: process.stdout.columns,
}))

/** A thread in a sentence. */
export const named = ({ handle, title }: Thread): string => (title === "" ? handle : `${handle} "${title}"`)

/** Cuts the titles that end a table's rows, so that each fits one line of the terminal. */
export const fitted = (text: string, { columns }: Screen): string => {
  if (!columns) return text
  const lines = text.split("\n")
  // On a narrow terminal a wrapped row is better than one without its title.
  const room = Math.max(columns, width(lines[0] ?? "") + 20)
  return lines.map((line) => clip(line, room)).join("\n")
}

/** Chat ids are 35 characters long, and their ends tell them apart. */
const surfaceName = (surface: string): string =>
  surface.length < 20 ? surface : surface.replace(/:[^:]{9,}([^:]{6})(?=:|$)/g, ":…$1")

export const titleOf = (thread: { readonly title: string }): string => thread.title || "(no prompt yet)"

const marksOf = ({ attached, archived, default: isDefault }: Thread): string =>
  `${isDefault ? ",default" : ""}${attached ? ",attached" : ""}${archived ? ",archived" : ""}`.slice(1)

interface Column {
  readonly heading: string
  readonly cell: (thread: Thread) => string
}

export const threadTable = (threads: ReadonlyArray<Thread>, screen: Screen): string => {
  const differ = (field: "assistant" | "workspace") => threads.some((thread) => thread[field] !== threads[0]?.[field])
  const candidates: ReadonlyArray<Column | false> = [
    { heading: "HANDLE", cell: (thread) => thread.handle },
    differ("assistant") && { heading: "ASSISTANT", cell: (thread) => thread.assistant },
    differ("workspace") && { heading: "WORKSPACE", cell: (thread) => folderName(thread.workspace) },
    { heading: "ACTIVE", cell: (thread) => ago(Date.parse(thread.lastActiveAt), screen.now) },
    { heading: "OWNER", cell: (thread) => surfaceName(thread.owner) },
    { heading: "BOUND TO", cell: (thread) => thread.boundTo.map(surfaceName).join(",") || "-" },
    { heading: "MARKS", cell: (thread) => marksOf(thread) || "-" },
    { heading: "TITLE", cell: titleOf },
  ]
  const columns = candidates.filter((column) => column !== false)
  return fitted(columnsTable(columns.map(({ heading, cell }) => [heading].concat(threads.map(cell)))), screen)
}

export const unattachedTable = (threads: ReadonlyArray<UnattachedThread>, screen: Screen): string => {
  const rows = threads.map((thread) => [
    thread.codexId,
    folderName(thread.workspace),
    ago(Date.parse(thread.lastActiveAt), screen.now),
    titleOf(thread),
  ])
  return fitted(table([["CODEX ID", "WORKSPACE", "ACTIVE", "TITLE"], ...rows]), screen)
}
