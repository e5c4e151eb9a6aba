/** Reads the index from the newest events back, a stretch of pks at a time. */
import type { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { UserId } from "../../domain/recordIds.ts"
import { oneOf, prepared } from "../../sql/prepared.ts"
import { rowsOf } from "../../sql/rows.ts"
import { indexRound } from "./indexer.ts"
import { pksUnder } from "./postings.ts"
import { type Pks, pkTable } from "./segments.ts"

/** The events of any of these authors that have all of these tokens. */
export interface Wanted {
  readonly tokens: ReadonlyArray<number>
  readonly authors: ReadonlyArray<UserId>
}

/** More would cost more to read than they could rule out. */
const MOST_TOKENS = 32
/** A stretch is measured by the size of its segments. The first is short, since a common word needs no more. */
const STRETCH = { first: 8e6, growth: 8, longest: 4e8 }

const endRows = rowsOf(Schema.Struct({ lastPk: Schema.Number, size: Schema.Number }))
const bucketRows = rowsOf(
  Schema.Struct({
    owner: UserId,
    buckets: Schema.Number,
    token: Schema.Number,
    postings: Schema.NullOr(Schema.Uint8ArrayFromSelf),
  }),
)

const inBoth = (some: Pks, others: Pks): Pks => {
  const wanted = new Set(others)
  return some.filter((pk) => wanted.has(pk))
}

/** The proposals above `floor` and up to `top`, newest first. One statement reads them, so no merge can hide any. */
const between: (sql: SqlClient, wanted: Wanted, floor: number, top: number) => Effect.Effect<Pks, SqlError> =
  Effect.fnUntraced(function* (sql, wanted, floor, top) {
    const tokens = wanted.tokens.slice(0, MOST_TOKENS)
    const rows = yield* bucketRows(
      prepared(
        sql`
        SELECT owner, buckets, c.value AS token,
          (SELECT postings FROM search_buckets WHERE segment = s.id AND bucket = c.value % nullif(buckets, 0)) AS postings
        FROM search_segments s CROSS JOIN ${pkTable(sql, tokens)}
        WHERE owner ${oneOf(sql, wanted.authors)} AND last_pk > ${floor} AND first_pk <= ${top}`.withoutTransform,
      ),
    )
    const behind = new Set(rows.filter(({ buckets }) => buckets === 0).map(({ owner }) => owner))
    if (behind.size > 0) {
      // The pause lets other requests have their turn, as SQLite works on this thread.
      for (const owner of behind) yield* Effect.zipRight(indexRound(sql, owner), Effect.sleep(1))
      return yield* between(sql, wanted, floor, top)
    }
    const pksOf = (token: number): Pks =>
      rows.flatMap((row) => (row.token === token && row.postings ? pksUnder(token, row.postings) : []))
    return tokens
      .map(pksOf)
      .reduce(inBoth)
      .filter((pk) => pk > floor && pk <= top)
      .sort((a, b) => b - a)
  })

/**
 * Gives the way to take up to `count` more proposals above `floor` and up to `top`, newest first, until there are none. What is
 * still waiting is indexed on the way, so a search misses nothing that was stored before it began.
 */
export const proposals = (
  sql: SqlClient,
  wanted: Wanted,
  floor: number,
  top: number,
): ((count: number) => Effect.Effect<Pks, SqlError>) => {
  let ends: ReadonlyArray<{ readonly lastPk: number; readonly size: number }> | undefined
  let length = STRETCH.first
  let ready: Pks = []
  return Effect.fnUntraced(function* (count) {
    ends ??= yield* endRows(
      prepared(sql`
      SELECT last_pk, size FROM search_segments
      WHERE owner ${oneOf(sql, wanted.authors)} AND last_pk > ${floor} AND first_pk <= ${top} ORDER BY last_pk DESC`),
    )
    // A quarter will do for now: to find the whole count of a rare word could take all of the index.
    for (
      ;
      ready.length < count / 4 && ends[0] !== undefined;
      length = Math.min(length * STRETCH.growth, STRETCH.longest)
    ) {
      const upTo = Math.min(top, ends[0].lastPk)
      let covered = 0
      ends = Arr.dropWhile(ends, ({ size }) => (covered += size) - size < length)
      ready = ready.concat(yield* between(sql, wanted, ends[0]?.lastPk ?? floor, upTo))
    }
    const taken = ready.slice(0, count)
    ready = ready.slice(count)
    return taken
  })
}
