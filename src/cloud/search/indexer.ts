/** Indexes the segments that wait. They give way to the new one in a single transaction, so a crash loses none. */
import type { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { TaskId, type UserId } from "../../domain/recordIds.ts"
import { firstRowOf, rowsOf } from "../../sql/rows.ts"
import { bucketsOf } from "./postings.ts"
import { lockIndexOf, ownerRow, PkList, pkTable, SIZE_PER_EVENT } from "./segments.ts"

/** A larger segment holds other requests up for longer while it is made. Smaller ones give a search more to read. */
const FULL_SIZE = 4_000_000
const SIZE_PER_BUCKET = 4000
const MOST_MERGED = 1000
const BUCKETS_PER_INSERT = 128

const Segment = Schema.Struct({ id: Schema.Number, size: Schema.Number })
type Segment = typeof Segment.Type

const segmentRows = rowsOf(Segment)
const idRow = firstRowOf(Segment.pick("id"))
const listRows = rowsOf(Schema.Struct({ pks: PkList }))
const eventRows = rowsOf(Schema.Struct({ pk: Schema.Number, task: TaskId, bytes: Schema.Number, text: Schema.String }))

/**
 * As many waiting segments as fit in one, and then the smallest indexed ones while each is at most twice the rest. So
 * an owner has few segments that are not full, and an event that came alone is indexed only about ten times over.
 */
const toMerge = (waiting: ReadonlyArray<Segment>, smallestFirst: ReadonlyArray<Segment>): ReadonlyArray<number> => {
  let total = 0
  const fits = ({ size }: Segment): boolean => {
    if (total > 0 && total + size > FULL_SIZE) return false
    total += size
    return true
  }
  const taken = Arr.takeWhile(waiting, fits)
  return [...taken, ...Arr.takeWhile(smallestFirst, (next) => next.size <= 2 * total && fits(next))].map(({ id }) => id)
}

/** Makes one indexed segment of the owner's oldest waiting ones. */
export const indexRound = (sql: SqlClient, owner: UserId): Effect.Effect<void, SqlError> =>
  Effect.gen(function* () {
    yield* lockIndexOf(sql, owner)
    const owned = sql`SELECT id, size FROM search_segments WHERE owner = ${owner}`
    const waiting = yield* segmentRows(sql`${owned} AND buckets = 0 ORDER BY id LIMIT ${MOST_MERGED}`)
    if (waiting.length === 0) return
    const small = yield* segmentRows(sql`${owned} AND buckets > 0 ORDER BY size LIMIT 16`)
    const merged = sql.in(toMerge(waiting, small))
    yield* sql`DELETE FROM search_buckets WHERE segment IN ${merged}`
    const lists = yield* listRows(sql`DELETE FROM search_segments WHERE id IN ${merged} RETURNING pks`)

    // An event may be deleted by now, and SQLite may have given its pk to someone else's.
    const found = yield* eventRows(
      sql`
        SELECT e.pk, e.task, e.bytes, e.text FROM ${pkTable(sql, [...new Set(lists.flatMap(({ pks }) => pks))])} CROSS JOIN events e
        WHERE e.pk = c.value AND (SELECT owner FROM tasks WHERE id = e.task) = ${owner}`.withoutTransform,
    )
    if (found.length === 0) return
    const events = found.toSorted((a, b) => a.pk - b.pk)
    const pks = events.map(({ pk }) => pk)
    const size = events.reduce((sum, { bytes }) => sum + bytes + SIZE_PER_EVENT, 0)
    const buckets = Math.ceil(size / SIZE_PER_BUCKET)
    const made = yield* idRow(sql`
      INSERT INTO search_segments (owner, size, first_pk, last_pk, buckets, pks)
      VALUES (${owner}, ${size}, ${pks[0]}, ${pks.at(-1)}, ${buckets}, ${pks.join()}) RETURNING id`)
    const rows = bucketsOf(events, buckets).map((lists, bucket) => ({ segment: made?.id, bucket, ...lists }))
    for (const some of Arr.chunksOf(rows, BUCKETS_PER_INSERT))
      yield* sql`INSERT INTO search_buckets ${sql.insert(some)}`
  }).pipe(sql.withTransaction)

/** A round for the owner who has waited longest. Says whether there was one. */
export const indexOldest = (sql: SqlClient): Effect.Effect<boolean, SqlError> =>
  Effect.flatMap(ownerRow(sql`SELECT owner FROM search_segments WHERE buckets = 0 ORDER BY id LIMIT 1`), (oldest) =>
    oldest === undefined ? Effect.succeed(false) : Effect.as(indexRound(sql, oldest.owner), true),
  )
