/**
 * The search index is made of segments, each some events of one owner. Every stored event is in one.
 *
 * A segment either waits or is indexed, and its postings are never edited: to merge segments, or to take a task out of
 * one, its events are indexed anew. That happens under the owner's index lock, which no upload takes.
 */
import type { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import type { Fragment, Statement } from "@effect/sql/Statement"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type TaskId, UserId } from "../../domain/recordIds.ts"
import { firstRowOf, rowsOf } from "../../sql/rows.ts"

export type Pks = ReadonlyArray<number>

/** Thousands of pks cross the driver far faster as one value than as rows. */
export const PkList: Schema.Schema<Pks, string> = Schema.transform(
  Schema.String,
  Schema.declare((pks): pks is Pks => Array.isArray(pks) && pks.every(Number.isInteger)),
  { decode: (list) => list.split(",").map(Number), encode: (pks) => pks.join() },
)

/** A table `c`, whose column `value` holds the pks. */
export const pkTable = (sql: SqlClient, pks: Pks): Fragment =>
  sql.onDialectOrElse({
    pg: () => sql`unnest(${`{${pks.join()}}`}::bigint[]) c (value)`,
    orElse: () => sql`json_each(${JSON.stringify(pks)}) c`,
  })

/** A segment's size is the bytes of its texts, and this many for each event, which is work even when it is empty. */
export const SIZE_PER_EVENT = 200

const sizeRow = firstRowOf(Schema.Struct({ size: Schema.Number }))
const storedRows = rowsOf(Schema.Struct({ pk: Schema.Number, bytes: Schema.Number }))
const idRows = rowsOf(Schema.Struct({ id: Schema.Number }))
export const ownerRow = firstRowOf(Schema.Struct({ owner: UserId }))

/** Runs a statement that returns events' `pk` and `bytes`, makes those a waiting segment, and gives its size. */
export const addSegment: (
  sql: SqlClient,
  owner: UserId,
  storing: Statement<object>,
) => Effect.Effect<number, SqlError> = Effect.fnUntraced(function* (sql, owner, storing) {
  const stored: Fragment = yield* sql.onDialectOrElse({
    pg: () => Effect.succeed(storing),
    // SQLite cannot read from an INSERT.
    orElse: () =>
      Effect.map(
        storedRows(storing.withoutTransform),
        (rows) => sql`SELECT value ->> 'pk' AS pk, value ->> 'bytes' AS bytes FROM json_each(${JSON.stringify(rows)})`,
      ),
  })
  const added = yield* sizeRow(sql`
      WITH stored AS (${stored})
      INSERT INTO search_segments (owner, size, first_pk, last_pk, pks)
      SELECT ${owner}, sum(bytes + ${SIZE_PER_EVENT}), min(pk), max(pk), string_agg(CAST(pk AS TEXT), ',')
      FROM stored HAVING count(*) > 0 RETURNING size`)
  return added?.size ?? 0
})

export const lockIndexOf = (sql: SqlClient, owner: UserId): Effect.Effect<unknown, SqlError> =>
  sql.onDialectOrElse({
    pg: () => sql`SELECT pg_advisory_xact_lock(hashtextextended(${owner}, 0))`,
    // SQLite has one writer at a time already.
    orElse: () => Effect.void,
  })

/** Drops the postings of every segment that may hold the task, which then wait to be indexed without it. */
export const unindexTask: (sql: SqlClient, task: TaskId) => Effect.Effect<void, SqlError> = Effect.fnUntraced(
  function* (sql, task) {
    const found = yield* ownerRow(sql`SELECT owner FROM tasks WHERE id = ${task}`)
    if (found === undefined) return
    yield* lockIndexOf(sql, found.owner)
    const emptied = yield* idRows(sql`
      WITH gone AS MATERIALIZED (SELECT pk FROM events WHERE task = ${task})
      UPDATE search_segments SET buckets = 0
      WHERE owner = ${found.owner} AND buckets > 0 AND EXISTS (SELECT 1 FROM gone WHERE pk BETWEEN first_pk AND last_pk)
      RETURNING id`)
    for (const { id } of emptied) yield* sql`DELETE FROM search_buckets WHERE segment = ${id}`
  },
)
