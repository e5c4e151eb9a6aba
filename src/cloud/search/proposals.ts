/** Reads the index from the newest events back, a stretch of pks at a time. */
import type { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import type { Fragment } from "@effect/sql/Statement"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { UserId } from "../../domain/recordIds.ts"
import { prepared } from "../../sql/prepared.ts"
import { rowsOf } from "../../sql/rows.ts"
import { indexRound } from "./indexer.ts"
import { listOfToken, pksUnder } from "./postings.ts"
import { type Pks, pkTable } from "./segments.ts"

/** The events of any of these authors that have all of these tokens. */
export interface Wanted {
  readonly tokens: ReadonlyArray<number>
  /** A query. */
  readonly authors: Fragment
}

/** Events of one task that may match, newest first. A task can have several leads. */
export type Lead = Arr.NonEmptyReadonlyArray<number>

export const newestLeadFirst = (a: Lead, b: Lead): number => b[0] - a[0]

/** What is left of the leads once only the events that pass are kept. */
export const narrowed = (leads: ReadonlyArray<Pks>, passes: (pk: number) => boolean): Array<Lead> =>
  leads.map((pks): Pks => pks.filter(passes)).filter(Arr.isNonEmptyReadonlyArray)

/** More would cost more to read than they could rule out. */
const MOST_TOKENS = 32
/** A stretch is measured by the size of its segments. The first is short, since a common word needs no more. */
const STRETCH = { first: 8e6, later: 128e6 }
const MOST_EVENTS_AT_ONCE = 8192

const listRows = rowsOf(
  Schema.Struct({
    floor: Schema.Number,
    token: Schema.Number,
    list: Schema.NullOr(Schema.Uint8ArrayFromSelf),
    behind: Schema.NullOr(UserId),
  }),
)

interface Stretch {
  readonly leads: ReadonlyArray<Lead>
  /** The stretch holds the pks above this. */
  readonly floor: number
}

/** Goes down from `top`, but not below `bottom`. One statement reads it, so no merge can hide any event. */
const readStretch: (
  sql: SqlClient,
  wanted: Wanted,
  range: { readonly bottom: number; readonly top: number; readonly length: number },
) => Effect.Effect<Stretch, SqlError> = Effect.fnUntraced(function* (sql, wanted, range) {
  const { bottom, top, length } = range
  const tokens = wanted.tokens.slice(0, MOST_TOKENS)
  const rows = yield* listRows(
    prepared(
      sql`
      WITH theirs AS MATERIALIZED (
        SELECT id, owner, size, buckets, last_pk FROM search_segments
        WHERE owner IN (${wanted.authors}) AND last_pk > ${bottom} AND first_pk <= ${top}
      ), stretch AS MATERIALIZED (
        SELECT coalesce(max(last_pk), ${bottom}) AS floor
        FROM (SELECT last_pk, sum(size) OVER (ORDER BY last_pk DESC) AS covered FROM theirs WHERE last_pk < ${top}) ends
        WHERE covered > ${length}
      )
      SELECT floor, c.value AS token, ${listOfToken(sql)} AS list, CASE WHEN s.buckets = 0 THEN s.owner END AS behind
      FROM stretch LEFT JOIN theirs s ON s.last_pk > floor CROSS JOIN ${pkTable(sql, tokens)}`.withoutTransform,
    ),
  )
  const owners = new Set(rows.flatMap(({ behind }) => behind ?? []))
  if (owners.size > 0) {
    // The pause lets other requests have their turn, as SQLite works on this thread.
    for (const owner of owners) yield* Effect.zipRight(indexRound(sql, owner), Effect.sleep(1))
    return yield* readStretch(sql, wanted, range)
  }
  const floor = rows[0]?.floor ?? bottom
  const [first = [], ...rest] = tokens.map((token) =>
    rows.flatMap((row) => (row.token === token && row.list ? pksUnder(token, row.list, floor, top) : [])),
  )
  const others = rest.map((tasks) => new Set(Arr.flatten(tasks)))
  const leads = narrowed(first, (pk) => others.every((pks) => pks.has(pk)))
  return { leads: leads.sort(newestLeadFirst), floor }
})

/**
 * Gives the way to take up to `most` further leads above `bottom` and up to `top`, newest first, until there are none.
 * It reads on only while it has fewer than `needed`. What still waits is indexed on the way, so a search misses nothing
 * that was stored before it began.
 */
export const proposals = (
  sql: SqlClient,
  wanted: Wanted,
  bottom: number,
  top: number,
): ((needed: number, most: number) => Effect.Effect<ReadonlyArray<Lead>, SqlError>) => {
  let unread = { bottom, top, length: STRETCH.first }
  let ready: ReadonlyArray<Lead> = []
  return Effect.fnUntraced(function* (needed, most) {
    while (ready.length < needed && unread.top > bottom) {
      const { leads, floor } = yield* readStretch(sql, wanted, unread)
      ready = ready.concat(leads)
      unread = { bottom, top: floor, length: STRETCH.later }
    }
    let events = 0
    const taken = Arr.takeWhile(ready.slice(0, most), ({ length }) => (events += length) - length < MOST_EVENTS_AT_ONCE)
    ready = ready.slice(taken.length)
    return taken
  })
}
