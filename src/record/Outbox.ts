import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Arr from "effect/Array"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { OUTBOX_LIMITS } from "../domain/syncState.ts"
import type { BatchResult, UploadEvent } from "../protocol/uploads.ts"
import { rowsOf } from "../sql/rows.ts"
import type { Account } from "./Accounts.ts"
import { readBatch } from "./sync/batches.ts"
import { exclusionsInTables } from "./capture/policyInTables.ts"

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

  const nextBatch = Effect.fn("Outbox.nextBatch")((account: Account) =>
    readBatch(sql, sql`FROM events e WHERE ${queued(account)} AND ${withheld} IS NULL`, sql`stamp`),
  )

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
    // An import that went on would pass over what it had sent.
    yield* sql`DELETE FROM confirmed_import`
  })

  const tally = Effect.fn("Outbox.tally")(function* (account: Account | undefined) {
    const counted = sql`(e.account IS NULL OR e.account = ${account?.id ?? null} OR reason = 'otherAccount')`
    const setBack = sql`status IN ('rejected', 'expired', 'lost')`
    // Whatever once kept an event from the server, what keeps it away now is that its task is not wanted there.
    return yield* tallyRows(sql`
      SELECT status, reason, count(*) AS count FROM events e WHERE ${counted} AND NOT ${setBack} GROUP BY 1, 2
      UNION ALL SELECT status, CASE
        WHEN t.deleted THEN 'TaskDeleted'
        WHEN t.excluded OR ${sql.in("t.project", (yield* exclusionsInTables(sql)).projects)} THEN 'Excluded'
        ELSE reason END, count(*)
      FROM events e JOIN tasks t ON t.id = e.task WHERE ${counted} AND ${setBack} GROUP BY 1, 2`)
  })

  return { tidy, nextBatch, settle, doubtAcks, tally }
})

export const layer: Layer.Layer<Outbox, never, SqlClient.SqlClient> = Layer.effect(Outbox, make)
