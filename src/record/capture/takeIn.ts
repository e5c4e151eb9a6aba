/**
 * Moves spool files into the journal. A file is read under the database's write lock, its name is committed with its
 * event, and only then is it removed. So whoever comes second finds the name or no file.
 */
import type { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Arr from "effect/Array"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Order from "effect/Order"
import * as Schema from "effect/Schema"
import { HOOKED_EVENTS } from "../../codex/hooksLine.ts"
import { HookPayload } from "../../codex/hooksPayload.ts"
import { rowsOf } from "../../sql/rows.ts"
import type { CapturePolicy } from "../../domain/stamping.ts"
import type { LossReason } from "../../domain/syncState.ts"
import { type Fired, journalHooks } from "./journalHooks.ts"
import type { ManagedThreads } from "../ManagedThreads.ts"
import type { Spool } from "../Spool.ts"
import { isInSpool, readSpoolFile, removeFiles, setAside, type SpoolFile, type SpoolUnusable } from "./spoolFiles.ts"

export interface Stores {
  readonly sql: SqlClient
  readonly spool: Spool["Type"]
  readonly threads: ManagedThreads["Type"]
}

/** Far above the longest prompt that Codex accepts. */
const MAX_FILE_BYTES = 16 * 1024 * 1024
// Small enough that nobody waits long for the write lock.
const BATCH = { files: 500, bytes: 4 * 1024 * 1024 }
/** By then a file's removal has reached the disk, and no power cut brings it back. */
const REMEMBER_MILLIS = 60 * 60 * 1000

const decodePayload = Schema.decodeUnknownOption(Schema.parseJson(HookPayload))
const nameRows = rowsOf(Schema.Struct({ file: Schema.String }))

function* inBatches(files: ReadonlyArray<SpoolFile>): Generator<Array<SpoolFile>> {
  let [batch, bytes] = [Arr.empty<SpoolFile>(), 0]
  for (const file of files) {
    // Files of the same instant stay together, since only their content can order them.
    if ((batch.length >= BATCH.files || bytes >= BATCH.bytes) && file.writtenAt !== batch.at(-1)?.writtenAt) {
      yield batch
      ;[batch, bytes] = [[], 0]
    }
    batch.push(file)
    bytes += file.bytes
  }
  yield batch
}

/** A file's time is coarse, so hooks of the same instant are put in the order in which Codex fires them. */
const asFired: Order.Order<Fired> = Order.combineAll([
  Order.mapInput(Order.number, ({ at }: Fired) => at),
  Order.mapInput(Order.string, ({ payload }: Fired) =>
    "turn_id" in payload ? payload.turn_id : payload.hook_event_name === "SessionStart" ? "" : "~",
  ),
  Order.mapInput(Order.number, ({ payload }: Fired) => HOOKED_EVENTS.indexOf(payload.hook_event_name)),
])

/** Nothing if the file is gone. */
const contentOf = (root: string, file: SpoolFile): Effect.Effect<HookPayload | LossReason | undefined> => {
  if (!file.whole) return Effect.succeed("unfinished")
  if (file.bytes > MAX_FILE_BYTES) return Effect.succeed("tooLarge")
  return Effect.match(readSpoolFile(root, file), {
    onFailure: () => "unreadable",
    onSuccess: (text) =>
      text === undefined ? text : Option.getOrElse(decodePayload(text), () => "malformed" as const),
  })
}

/** Gives the bad files. */
const commitBatch = Effect.fnUntraced(function* (stores: Stores, files: ReadonlyArray<SpoolFile>) {
  const { sql, spool } = stores
  const names = JSON.stringify(files.map(({ name }) => name))
  const fresh = yield* nameRows(sql`
    INSERT OR IGNORE INTO spool_taken (file, taken_at)
    SELECT value, ${yield* Clock.currentTimeMillis} FROM json_each(${names}) RETURNING file`)
  const untaken = new Set(fresh.map(({ file }) => file))
  const policies = new Map<string, CapturePolicy | undefined>()
  for (const folder of new Set(files.map((file) => file.folder))) policies.set(folder, yield* spool.policyOf(folder))

  const fired: Array<Fired> = []
  const bad: Array<SpoolFile> = []
  for (const file of files) {
    const content = yield* contentOf(spool.root, file)
    // A bad file that outlived a crash has been counted, but has yet to be set aside.
    if (typeof content === "string") bad.push(file)
    if (!untaken.has(file.name)) continue
    if (typeof content === "string") {
      yield* sql`INSERT INTO spool_losses VALUES (${content}, 1) ON CONFLICT DO UPDATE SET count = count + 1`
    } else if (content !== undefined) {
      fired.push({ payload: content, at: file.writtenAt, policy: policies.get(file.folder) })
    }
  }
  yield* journalHooks(stores, fired.sort(asFired))
  const latest = fired.at(-1)
  if (latest !== undefined) yield* sql`UPDATE collector SET last_hook_at = ${Math.floor(latest.at)}`
  return bad
})

export const takeIn: (
  stores: Stores,
  files: ReadonlyArray<SpoolFile>,
) => Effect.Effect<void, SpoolUnusable | SqlError> = Effect.fn("takeIn")(function* (
  stores: Stores,
  files: ReadonlyArray<SpoolFile>,
) {
  const { sql, spool } = stores
  for (const batch of inBatches(files)) {
    const bad = yield* sql.withTransaction(commitBatch(stores, batch))
    for (const file of bad) yield* setAside(spool.root, file, yield* Clock.currentTimeMillis)
    yield* removeFiles(spool.root, batch)
  }
  const longAgo = (yield* Clock.currentTimeMillis) - REMEMBER_MILLIS
  const old = yield* nameRows(sql`SELECT file FROM spool_taken WHERE taken_at < ${longAgo}`)
  const gone = old.flatMap(({ file }) => (isInSpool(spool.root, file) ? [] : file))
  if (gone.length === 0) return
  yield* sql`DELETE FROM spool_taken WHERE file IN (SELECT value FROM json_each(${JSON.stringify(gone)}))`
})
