/**
 * The import that this device has frozen: ids, hashes and results, and no text. It is written and read a batch at a
 * time, and a result is committed with its event's status, so an import can end anywhere and go on from there.
 */
import type { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import type { Fragment } from "@effect/sql/Statement"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { batchHash, eventHash, treeOf } from "../../domain/manifest.ts"
import { EventId, type PlanId, TaskId } from "../../domain/recordIds.ts"
import { type BatchResult, Rejection, type UploadEvent } from "../../protocol/uploads.ts"
import { rowsOf } from "../../sql/rows.ts"
import type { Account } from "../Accounts.ts"
import { readBatch } from "../sync/batches.ts"
import { importable, type ImportScope } from "./importScope.ts"
import type { Outbox } from "../Outbox.ts"
import type { Backlog } from "../sync/syncRound.ts"

/** `Withdrawn` was deleted or excluded on this device after it was frozen, and its text did not travel. */
export const ImportResult = Schema.Literal("accepted", "duplicate", "Withdrawn", ...Rejection.literals)
export type ImportResult = typeof ImportResult.Type

const Outcome = Schema.Struct({ event: EventId, task: TaskId, result: ImportResult })
export type Outcome = typeof Outcome.Type

export interface Confirmed {
  readonly account: Account
  readonly scope: ImportScope
  readonly plan: PlanId
}

const entryRows = rowsOf(Schema.Struct({ seq: Schema.Number, hash: Schema.String }))
const outcomeRows = rowsOf(Schema.Struct({ seq: Schema.Number, ...Outcome.fields }))
const batchRows = rowsOf(Schema.Struct({ hash: Schema.String, size: Schema.Number }))
const waitingRows = rowsOf(Schema.Struct({ batch: Schema.Number }))

/** An import is a consent given now, so it goes under the epochs of now. */
const stampNow = (sql: SqlClient, { deviceEpoch }: Account): Fragment => sql`
  json_object('deviceEpoch', CAST(${deviceEpoch} AS INTEGER), 'projectEpoch', p.epoch, 'taskEpoch', t.epoch, 'route', NULL)`

/** Replaces the manifest with what the scope holds now, and gives its root. */
export const freeze: (sql: SqlClient, account: Account, scope: ImportScope) => Effect.Effect<string, SqlError> =
  Effect.fn("freeze")(function* (sql, account, scope) {
    yield* sql`DELETE FROM confirmed_import`
    yield* sql`DELETE FROM manifest`
    yield* sql`DELETE FROM manifest_batches`
    // A task that was deleted before this device first saw it has not been marked.
    yield* sql`
      UPDATE tasks SET deleted = 1 WHERE account IS NULL AND id IN (
        SELECT intent ->> 'task' FROM intents WHERE account = ${account.id} AND intent ->> 'kind' = 'delete')`
    const source = yield* importable(sql, account, scope)
    const hashes: Array<string> = []
    for (let after = 0; ;) {
      const events = yield* readBatch(sql, sql`${source} AND e.source_seq > ${after}`, stampNow(sql, account))
      if (!Arr.isNonEmptyReadonlyArray(events)) return treeOf(hashes).root
      const entries = events.map((event) => [event.sourceSeq, event.id, event.task, eventHash(event)] as const)
      const [batch, hash] = [hashes.length, batchHash(entries.map((entry) => entry[3]))]
      yield* sql`
        INSERT INTO manifest (batch, source_seq, event, task, hash)
        SELECT ${batch}, value ->> 0, value ->> 1, value ->> 2, value ->> 3 FROM json_each(${JSON.stringify(entries)})`.pipe(
        Effect.zipRight(sql`INSERT INTO manifest_batches VALUES (${batch}, ${hash}, ${events.length})`),
        sql.withTransaction,
      )
      hashes.push(hash)
      after = Arr.lastNonEmpty(events).sourceSeq
    }
  })

/** Gives, each time it is asked, the first batch that has no results. */
export const manifestBacklog: (
  sql: SqlClient,
  outbox: Outbox["Type"],
  confirmed: Confirmed,
  onProgress: (eventsDone: number) => Effect.Effect<void>,
) => Effect.Effect<Backlog, SqlError> = Effect.fnUntraced(function* (
  sql,
  outbox,
  { account, scope, plan },
  onProgress,
) {
  const batches = yield* batchRows(sql`SELECT hash, size FROM manifest_batches ORDER BY batch`)
  const tree = treeOf(batches.map(({ hash }) => hash))
  const doneBefore = Arr.scan(batches, 0, (sum, { size }) => sum + size)

  const noteRest = (result: ImportResult, where: Fragment): Effect.Effect<unknown, SqlError> =>
    sql`UPDATE manifest SET result = ${result} WHERE result IS NULL AND ${where}`

  const settle = Effect.fnUntraced(function* (batch: number, sent: ReadonlyArray<UploadEvent>, answer: BatchResult) {
    const answered = Arr.zip(sent, answer.results)
    const results = answered.map(([{ sourceSeq }, result]) => [
      sourceSeq,
      result.status === "rejected" ? result.reason : result.status,
    ])
    yield* sql`
        UPDATE manifest SET result = value ->> 1 FROM json_each(${JSON.stringify(results)}) WHERE source_seq = value ->> 0`
    yield* noteRest("Withdrawn", sql`batch = ${batch}`)
    if (results.some(([, result]) => result === "NotConsented")) yield* noteRest("NotConsented", sql`1`)

    // Only the server's word makes a task the account's: it may know the task as another's.
    const taken = answered.flatMap(([{ task }, { status }]) => (status === "rejected" ? [] : task))
    const unowned = sql`SELECT id FROM tasks WHERE account IS NULL AND id IN (SELECT value FROM json_each(${JSON.stringify(taken)}))`
    yield* sql`UPDATE events SET account = ${account.id} WHERE task IN (${unowned})`
    yield* sql`UPDATE tasks SET account = ${account.id} WHERE id IN (${unowned})`

    // Any other refusal is of this import, and leaves the event as it stood.
    const [events, changes] = Arr.unzip(
      answered.filter(([, result]) => result.status !== "rejected" || result.reason === "QuotaExceeded"),
    )
    yield* outbox.settle(account, events, { ...answer, results: changes })
  }, sql.withTransaction)

  return Effect.gen(function* () {
    while (true) {
      const [waiting] = yield* waitingRows(sql`SELECT batch FROM manifest WHERE result IS NULL ORDER BY batch LIMIT 1`)
      yield* onProgress(doneBefore[waiting?.batch ?? batches.length] ?? 0)
      if (waiting === undefined) return undefined
      const { batch } = waiting
      const entries = yield* entryRows(
        sql`SELECT source_seq AS seq, hash FROM manifest WHERE result IS NULL AND batch = ${batch}`,
      )
      const frozen = sql`e.source_seq IN (SELECT value FROM json_each(${JSON.stringify(entries.map(({ seq }) => seq))}))`
      const source = sql`${yield* importable(sql, account, scope)} AND ${frozen}`
      const withheld = new Set(entries.map(({ hash }) => hash))
      const current = yield* readBatch(sql, source, stampNow(sql, account))
      const events = current.filter((event) => withheld.delete(eventHash(event)))
      if (events.length > 0) {
        const proof = { plan, withheld: [...withheld], path: tree.pathOf(batch) }
        return { events, import: proof, settle: (answer: BatchResult) => settle(batch, events, answer) }
      }
      yield* noteRest("Withdrawn", sql`batch = ${batch}`)
    }
  })
})

const OUTCOMES_PER_READ = 1000

/** Each event that has a result, in the order of the journal. */
export const outcomes = (sql: SqlClient): Stream.Stream<Outcome, SqlError> =>
  Stream.paginateEffect(0, (after) =>
    Effect.map(
      outcomeRows(sql`
        SELECT source_seq AS seq, event, task, result FROM manifest WHERE source_seq > ${after} AND result NOT NULL
        ORDER BY source_seq LIMIT ${OUTCOMES_PER_READ}`),
      (rows) => [rows, Option.map(Arr.last(rows), ({ seq }) => seq)] as const,
    ),
  ).pipe(Stream.mapConcat((rows) => rows.map(({ event, task, result }) => ({ event, task, result }))))
