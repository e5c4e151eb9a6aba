import { folderName } from "../../domain/assistant.ts"
import type { Thread, UnattachedThread } from "../../domain/thread.ts"
import { fittedTable, type Screen } from "../kit/screen.ts"
import { ago } from "../kit/text.ts"

/** A thread in a sentence. */
export const named = ({ handle, title }: Thread): string => (title === "" ? handle : `${handle} "${title}"`)

/** Chat ids are 35 characters long, and their ends tell them apart. */
const surfaceName = (surface: string): string =>
  surface.length < 20 ? surface : surface.replace(/:[^:]{9,}([^:]{6})(?=:|$)/g, ":…$1")

export const titleOf = (thread: { readonly title: string }): string => thread.title || "(no prompt yet)"

const marksOf = ({ attached, archived, default: isDefault }: Thread): string =>
  `${isDefault ? ",default" : ""}${attached ? ",attached" : ""}${archived ? ",archived" : ""}`.slice(1)

export const threadTable = (threads: ReadonlyArray<Thread>, screen: Screen): string => {
  const differ = (field: "assistant" | "workspace") => threads.some((thread) => thread[field] !== threads[0]?.[field])
  return fittedTable(threads, screen, [
    { heading: "HANDLE", cell: (thread) => thread.handle },
    differ("assistant") && { heading: "ASSISTANT", cell: (thread) => thread.assistant },
    differ("workspace") && { heading: "WORKSPACE", cell: (thread) => folderName(thread.workspace) },
    { heading: "ACTIVE", cell: (thread) => ago(Date.parse(thread.lastActiveAt), screen.now) },
    { heading: "OWNER", cell: (thread) => surfaceName(thread.owner) },
    { heading: "BOUND TO", cell: (thread) => thread.boundTo.map(surfaceName).join(",") || "-" },
    { heading: "MARKS", cell: (thread) => marksOf(thread) || "-" },
    { heading: "TITLE", cell: titleOf },
  ])
}

export const unattachedTable = (threads: ReadonlyArray<UnattachedThread>, screen: Screen): string =>
  fittedTable(threads, screen, [
    { heading: "CODEX ID", cell: (thread) => thread.codexId },
    { heading: "WORKSPACE", cell: (thread) => folderName(thread.workspace) },
    { heading: "ACTIVE", cell: (thread) => ago(Date.parse(thread.lastActiveAt), screen.now) },
    { heading: "TITLE", cell: titleOf },
  ])
