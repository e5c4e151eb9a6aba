import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Arr from "effect/Array"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { eventIdOf } from "../domain/digest.ts"
import { LIMITS, storable } from "../domain/event.ts"
import { OUTBOX_LIMITS } from "../domain/syncState.ts"
import { oneLine } from "../domain/text.ts"
import { type BatchResult, UploadEvent } from "../protocol/uploads.ts"
import { Flag, rowsOf } from "../sql/rows.ts"
import type { Account } from "./Accounts.ts"

const Tally = Schema.Struct({
  status: Schema.Literal("acked", "pending", "rejected", "expired", "lost", "local"),
  reason: Schema.NullOr(Schema.String),
  count: Schema.Number,
})
export type Tally = typeof Tally.Type

/** The journal's events that were queued for upload. Whatever becomes of one, it stays in the journal. */
export class Outbox extends Context.Tag("ally/Outbox")<
  Outbox,
  {
    /** Rejects the events that may no longer be sent, and expires the oldest of those past the outbox's limits. */
    readonly tidy: (account: Account) => Effect.Effect<void, SqlError>
    /** The oldest events that may be sent, as many as one request holds. */
    readonly nextBatch: (account: Account) => Effect.Effect<ReadonlyArray<UploadEvent>, SqlError>
    /** Notes the server's result for each event. */
    readonly settle: (
      account: Account,
      sent: ReadonlyArray<UploadEvent>,
      answer: BatchResult,
    ) => Effect.Effect<void, SqlError>
    /** Counts what the server acked so far as lost, since a restored server may no longer have it. */
    readonly doubtAcks: (account: Account) => Effect.Effect<void, SqlError>
    /** By status and reason: the account's events, those of no account, and those blocked as another account's. */
    readonly tally: (account: Account | undefined) => Effect.Effect<ReadonlyArray<Tally>, SqlError>
  }
>() {}

const tallyRows = rowsOf(Tally)
const queuedRows = rowsOf(
  Schema.Struct({
    ...UploadEvent.omit("id").fields,
    cut: Flag,
    projectAlias: Schema.String,
    branch: Schema.NullOr(Schema.String),
    stamp: Schema.parseJson(UploadEvent.fields.stamp),
  }),
)

const ENVELOPE_BYTES = 1024

/** A folder or a branch can be named anything, and a name that the API refuses would hold up the queue. */
const asLabel = (name: string): string => oneLine(storable(name), LIMITS.nameCharacters / 2) || "unnamed"

export const make: Effect.Effect<Outbox["Type"], never, SqlClient.SqlClient> = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient

  const queued = ({ id }: Account) => sql`e.status = 'pending' AND e.account = ${id} AND e.reason IS NULL`

  // The server would refuse these too, but their text should not even travel.
  const withheld = sql`(
    SELECT CASE
      WHEN a.halt = 'revoked' OR a.device IS NOT e.device THEN 'DeviceRevoked'
      WHEN t.deleted THEN 'TaskDeleted'
      WHEN t.epoch > e.stamp ->> 'taskEpoch' OR p.epoch > e.stamp ->> 'projectEpoch' THEN 'Excluded'
      WHEN a.device_epoch <> e.stamp ->> 'deviceEpoch' THEN 'Paused'
    END FROM tasks t, projects p, accounts a WHERE t.id = e.task AND p.id = t.project AND a.id = e.account)`

  const tidy = Effect.fn("Outbox.tidy")(function* (account: Account) {
    const oldest = (yield* Clock.currentTimeMillis) - OUTBOX_LIMITS.millis
    yield* sql`
      UPDATE events AS e SET status = 'rejected', reason = ${withheld} WHERE ${queued(account)} AND ${withheld} NOT NULL`
    yield* sql`
      UPDATE events AS e SET status = 'expired', reason = 'tooOld' WHERE ${queued(account)} AND occurred_at < ${oldest}`
    yield* sql`
      UPDATE events SET status = 'expired', reason = 'outboxFull' WHERE source_seq IN (
        SELECT source_seq FROM (
          SELECT source_seq, sum(bytes) OVER (ORDER BY source_seq DESC) AS held FROM events e WHERE ${queued(account)}
        ) WHERE held > ${OUTBOX_LIMITS.bytes})`
  })

  const nextBatch = Effect.fn("Outbox.nextBatch")(function* (account: Account) {
    // Sizes come first, so that no more text is read than can be sent.
    const rows = yield* queuedRows(sql`
      WITH oldest AS (
        SELECT source_seq, bytes FROM events e WHERE ${queued(account)} AND ${withheld} IS NULL
        ORDER BY source_seq LIMIT ${LIMITS.batchEvents}
      ), sized AS (SELECT source_seq, sum(bytes) OVER (ORDER BY source_seq) AS total FROM oldest)
      SELECT task, turn, kind, ordinal, turn_order AS turnOrder, source_seq AS sourceSeq, occurred_at AS occurredAt,
        text, cut, project, alias AS projectAlias, branch, stamp
      FROM sized JOIN events USING (source_seq) JOIN tasks t ON t.id = task JOIN projects p ON p.id = project
      WHERE total <= ${LIMITS.batchBytes} ORDER BY source_seq`)
    const events = rows.map((row) => ({
      ...row,
      id: eventIdOf(row),
      projectAlias: asLabel(row.projectAlias),
      branch: row.branch === null ? null : asLabel(row.branch),
    }))
    let bytes = ENVELOPE_BYTES
    return Arr.takeWhile(
      events,
      (event) => (bytes += Buffer.byteLength(JSON.stringify(event)) + 1) <= LIMITS.batchBytes,
    )
  })

  const settle: Outbox["Type"]["settle"] = Effect.fn("Outbox.settle")(function* (account, sent, { results, position }) {
    const outcomes = Arr.zipWith(sent, results, ({ sourceSeq }, result) =>
      result.status === "rejected" ? [sourceSeq, "rejected", result.reason] : [sourceSeq, "acked", null],
    )
    yield* sql`
      UPDATE events SET status = value ->> 1, reason = value ->> 2
      FROM json_each(${JSON.stringify(outcomes)}) WHERE source_seq = value ->> 0`
    // The account's position moves only at a check-in, or a deletion made since the last one would be skipped.
    yield* sql`
      UPDATE accounts SET last_upload_at = ${yield* Clock.currentTimeMillis},
        position = json_set(position, '$.device', max(position ->> 'device', CAST(${position.device} AS INTEGER)))
      WHERE id = ${account.id}`
  }, sql.withTransaction)

  const doubtAcks = Effect.fn("Outbox.doubtAcks")(function* ({ id }: Account) {
    yield* sql`UPDATE events SET status = 'lost', reason = 'serverRestored' WHERE status = 'acked' AND account = ${id}`
  })

  const tally = Effect.fn("Outbox.tally")((account: Account | undefined) =>
    tallyRows(sql`
      SELECT status, reason, count(*) AS count FROM events
      WHERE account IS NULL OR account = ${account?.id ?? null} OR reason = 'otherAccount' GROUP BY status, reason`),
  )

  return { tidy, nextBatch, settle, doubtAcks, tally }
})

export const layer: Layer.Layer<Outbox, never, SqlClient.SqlClient> = Layer.effect(Outbox, make)
