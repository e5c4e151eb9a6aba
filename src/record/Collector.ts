import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { LossReason } from "../domain/syncState.ts"
import { firstRowOf, rowsOf } from "../sql/rows.ts"
import { ManagedThreads } from "./ManagedThreads.ts"
import { Spool } from "./Spool.ts"
import { spoolChanges, type SpoolUnusable, sweepFolders, waitingFiles } from "./capture/spoolFiles.ts"

export interface CaptureHealth {
  /** Milliseconds. Null until a hook has run. */
  readonly lastHookAt: number | null
  readonly lost: ReadonlyArray<{ readonly reason: LossReason; readonly count: number }>
}

/** Turns the files that hooks leave into events. */
export class Collector extends Context.Tag("ally/Collector")<
  Collector,
  {
    /** Takes in every waiting file exactly once, whatever crashes or drains beside it. Never call it in a transaction. */
    readonly drain: Effect.Effect<void, SpoolUnusable | SqlError>
    /**
     * For the host: drains as files arrive, for as long as it is run. It emits at the start, and whenever the journal
     * has grown, whichever process took the files in. A failure is logged and tried again.
     */
    readonly arrivals: Stream.Stream<void>
    readonly health: Effect.Effect<CaptureHealth, SqlError>
  }
>() {}

const numberRow = firstRowOf(Schema.Struct({ value: Schema.NullOr(Schema.Number) }))
const folderRows = rowsOf(Schema.Struct({ name: Schema.String }))
const lossRows = rowsOf(Schema.Struct({ reason: LossReason, count: Schema.Number }))

/** More changes of policy than can pass while a hook stands in a folder and has yet to write. */
const FOLDERS_KEPT = 8

const afterFailure = Schedule.union(Schedule.exponential("200 millis"), Schedule.spaced("30 seconds"))

type Needs = SqlClient.SqlClient | Spool | ManagedThreads

export const make: Effect.Effect<Collector["Type"], never, Needs> = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient
  const spool = yield* Spool
  const threads = yield* ManagedThreads

  // Two at once would each read every file.
  const oneAtATime = (yield* Effect.makeSemaphore(1)).withPermits(1)

  const drain = Effect.gen(function* () {
    yield* spool.repair
    const now = yield* Clock.currentTimeMillis
    const files = yield* waitingFiles(spool.root, now)
    if (files.length > 0) {
      // Most commands find the spool empty, and need not load masking.
      const { takeIn } = yield* Effect.promise(() => import("./capture/takeIn.ts"))
      yield* takeIn({ sql, spool, threads }, files)
    }
    const latest = yield* folderRows(sql`SELECT name FROM spool_folders ORDER BY rowid DESC LIMIT ${FOLDERS_KEPT}`)
    const swept = yield* sweepFolders(
      spool.root,
      now,
      latest.map(({ name }) => name),
    )
    if (swept.length > 0) yield* sql`DELETE FROM spool_folders WHERE ${sql.in("name", swept)}`
  }).pipe(oneAtATime, Effect.withSpan("Collector.drain"))

  const arrivals = spoolChanges(spool.root).pipe(
    Stream.mapEffect(() => Effect.zipRight(drain, numberRow(sql`SELECT max(source_seq) AS value FROM events`))),
    Stream.map((latest) => latest?.value),
    Stream.tapError((error) => Effect.logWarning(`capture failed: ${error._tag}`)),
    Stream.retry(afterFailure),
    // The schedule never ends, so no failure gets here.
    Stream.orDie,
    Stream.changes,
    Stream.as(undefined),
  )

  const health = Effect.all({
    lastHookAt: Effect.map(numberRow(sql`SELECT last_hook_at AS value FROM collector`), (row) => row?.value ?? null),
    lost: lossRows(sql`SELECT reason, count FROM spool_losses ORDER BY reason`),
  })

  return { drain, arrivals, health }
})

export const layer: Layer.Layer<Collector, never, Needs> = Layer.effect(Collector, make)
