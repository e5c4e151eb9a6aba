/** All that differs between the engines' inverted indexes: FTS5 on SQLite, GIN on PostgreSQL. */
import type { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import type { Fragment, Statement } from "@effect/sql/Statement"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { TaskId, UserId } from "../../domain/recordIds.ts"
import { tokenOf } from "../../domain/search.ts"
import { firstRowOf, rowsOf } from "../../sql/rows.ts"

type Numbers = ReadonlyArray<number>

/** The events of any of these authors that have all of these tokens. */
export interface Wanted {
  readonly tokens: Numbers
  readonly authors: ReadonlyArray<UserId>
}

export interface TokenStore {
  /** Runs a statement that returns events' `pk`s, queues those as one batch, and says how many they were. */
  readonly enqueue: (owner: UserId, storing: Statement<object>) => Effect.Effect<number, SqlError>
  /** Ends a SELECT whose rows no other replica may take as well. */
  readonly claiming: Fragment
  /** Makes `remove` of the owner's tasks, and this transaction, wait for each other. */
  readonly holdOffRemovals: (owner: UserId) => Effect.Effect<void, SqlError>
  readonly put: (
    owner: UserId,
    events: ReadonlyArray<{ readonly pk: number; readonly tokens: Numbers }>,
  ) => Effect.Effect<void, SqlError>
  readonly remove: (task: TaskId) => Effect.Effect<void, SqlError>
  /** Tidies up after a run of `put`s. */
  readonly settle: Effect.Effect<void, SqlError>
  /** The highest pks below `before`, at most `limit`. None means that there are no more. */
  readonly newest: (wanted: Wanted, before: number, limit: number) => Effect.Effect<Numbers, SqlError>
  /** Whether the event `e` has all the tokens. */
  readonly has: (tokens: Numbers) => Fragment
  /** A table `c`, whose column `value` holds the pks. */
  readonly table: (pks: Numbers) => Fragment
}

/** Thousands of pks cross the driver far faster as one value than as rows. */
export const PkList: Schema.Schema<Numbers, string> = Schema.transform(
  Schema.String,
  Schema.declare((pks): pks is Numbers => Array.isArray(pks) && pks.every(Number.isInteger)),
  { decode: (list) => list.split(",").map(Number), encode: (pks) => pks.join() },
)

const listRow = firstRowOf(Schema.Struct({ pks: Schema.NullOr(PkList) }))
const pkRow = firstRowOf(Schema.Struct({ pk: Schema.NullOr(Schema.Number) }))

const pkRows = rowsOf(Schema.Struct({ pk: Schema.Number }))
const sizeRow = firstRowOf(Schema.Struct({ size: Schema.Number }))

const authorToken = (author: UserId): number => tokenOf(`author ${author}`)

/** As `join()`, which is far slower with so many different numbers. */
const listed = (tokens: Numbers): string => JSON.stringify(tokens).slice(1, -1)

const sqlite = (sql: SqlClient): TokenStore => ({
  enqueue: Effect.fnUntraced(function* (owner, storing) {
    const pks = (yield* pkRows(storing.withoutTransform)).map(({ pk }) => pk)
    yield* sql`INSERT INTO search_queue (owner, size, pks) VALUES (${owner}, ${pks.length}, ${pks.join()})`
    return pks.length
  }),
  // SQLite has one writer at a time already.
  claiming: sql``,
  holdOffRemovals: () => Effect.void,
  settle: Effect.void,
  put: (owner, events) =>
    Effect.asVoid(sql`
      INSERT OR REPLACE INTO search_tokens (rowid, tokens) SELECT value ->> 0, value ->> 1
      FROM json_each(${JSON.stringify(events.map(({ pk, tokens }) => [pk, listed([authorToken(owner), ...tokens])]))})`),
  remove: (task) =>
    Effect.asVoid(sql`DELETE FROM search_tokens WHERE rowid IN (SELECT pk FROM events WHERE task = ${task})`),
  newest: ({ tokens, authors }, before, limit) =>
    // FTS5 seeks to a bound only if that is an integer, and the driver binds numbers as reals.
    listRow(sql`
      SELECT group_concat(rowid) AS pks FROM (
        SELECT rowid FROM search_tokens
        WHERE search_tokens MATCH ${`${tokens.join(" AND ")} AND (${authors.map(authorToken).join(" OR ")})`}
          AND rowid < CAST(${before} AS INTEGER)
        ORDER BY rowid DESC LIMIT ${limit})`).pipe(Effect.map((row) => row?.pks ?? [])),
  has: (tokens) =>
    sql`EXISTS (SELECT 1 FROM search_tokens WHERE search_tokens MATCH ${tokens.join(" AND ")} AND rowid = e.pk)`,
  table: (pks) => sql`json_each(${JSON.stringify(pks)}) c`,
})

/**
 * GIN gives its matches in no order, so a common word would cost as much as the whole record. Each event therefore has
 * a token for its block of pks, and a search looks at the nearest blocks first.
 */
const BLOCK = 2048
const BLOCKS_TRIED = [2, 16, 96]
const blockOf = (pk: number): number => Math.floor(pk / BLOCK)
/** Negative, as no other token is. */
const blockToken = (block: number): number => -1 - block

const postgres = (sql: SqlClient): TokenStore => {
  const integers = (values: Numbers): Fragment => sql`${`{${values.join()}}`}::integer[]`
  return {
    enqueue: (owner, storing) =>
      sizeRow(sql`
        WITH stored AS (${storing})
        INSERT INTO search_queue (owner, size, pks) SELECT ${owner}, count(*), string_agg(pk::text, ',') FROM stored
        RETURNING size`).pipe(Effect.map((row) => row?.size ?? 0)),
    claiming: sql`FOR UPDATE SKIP LOCKED`,
    holdOffRemovals: (owner) => Effect.asVoid(sql`SELECT pg_advisory_xact_lock_shared(hashtextextended(${owner}, 0))`),
    put: (owner, events) => {
      const rows = events.map(({ pk, tokens }) => ({
        pk,
        tokens: `{${listed([authorToken(owner), blockToken(blockOf(pk)), ...tokens])}}`,
      }))
      return Effect.asVoid(sql`INSERT INTO search_tokens ${sql.insert(rows)} ON CONFLICT DO NOTHING`)
    },
    remove: Effect.fnUntraced(function* (task) {
      yield* sql`SELECT pg_advisory_xact_lock(hashtextextended(owner, 0)) FROM tasks WHERE id = ${task}`
      yield* sql`DELETE FROM search_tokens WHERE pk = ANY (ARRAY(SELECT pk FROM events WHERE task = ${task}))`
    }),
    // GIN gathers new entries in a list, which every search has to read through.
    settle: Effect.asVoid(sql`SELECT gin_clean_pending_list('search_tokens_by_token')`),
    newest: Effect.fnUntraced(function* ({ tokens, authors }, before, limit) {
      const top = (yield* pkRow(sql`SELECT max(pk) AS pk FROM search_tokens WHERE pk < ${before}`))?.pk ?? undefined
      if (top === undefined) return []
      const nearest = BLOCKS_TRIED.filter((count) => count <= blockOf(top)).map(
        (count) => sql`AND tokens && ${integers(Arr.makeBy(count, (back) => blockToken(blockOf(top) - back)))}`,
      )
      for (const blocks of [...nearest, sql``]) {
        // `+ 0` keeps the planner from walking the primary key, which for a rare word reads every row.
        const row = yield* listRow(sql`
          SELECT string_agg(pk::text, ',') AS pks FROM (
            SELECT pk FROM search_tokens
            WHERE tokens @> ${integers(tokens)} AND tokens && ${integers(authors.map(authorToken))} ${blocks}
              AND pk + 0 <= ${top}
            ORDER BY pk + 0 DESC LIMIT ${limit}) newest`)
        if (row?.pks) return row.pks
      }
      return []
    }),
    has: (tokens) => sql`(SELECT tokens @> ${integers(tokens)} FROM search_tokens WHERE pk = e.pk)`,
    table: (pks) => sql`unnest(${`{${pks.join()}}`}::bigint[]) c (value)`,
  }
}

export const tokenStore = (sql: SqlClient): TokenStore =>
  sql.onDialectOrElse({ pg: () => postgres(sql), orElse: () => sqlite(sql) })
