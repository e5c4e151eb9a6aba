import type { AmbiguousDate, InvalidDate } from "../../domain/typedDate.ts"
import type { ImportRunning, SyncHalted } from "../../record/Importer.ts"
import type { NothingRecorded } from "../../record/Routes.ts"
import type { ExportCutShort } from "../../record/SyncClient.ts"
import { haltWords } from "../sync/syncWords.ts"
import type { Wording } from "./wording.ts"

export type HistoryFailure = InvalidDate | AmbiguousDate | NothingRecorded | ImportRunning | SyncHalted | ExportCutShort

export const historyWording: Wording<HistoryFailure> = {
  InvalidDate: ({ typed }) => `"${typed}" is not a date. Write one such as 2026-12-31, 2026/12/31 or 2026年12月31日.`,
  AmbiguousDate: ({ typed, readings }) =>
    `"${typed}" could be ${readings.join(" or ")}. Write the one that you mean in that form.`,
  NothingRecorded: ({ folder }) =>
    `This device has recorded nothing in ${folder}. Check the folder, or run \`ally record backfill\` first.`,
  ImportRunning: () => "Another import is running on this device. Wait for it to end.",
  SyncHalted: ({ halt }) => `${haltWords[halt]} Then import again.`,
  ExportCutShort: () =>
    "The export was cut short, so discard any of it that was printed. The server stopped, the connection broke or your access ended. Export again.",
}
