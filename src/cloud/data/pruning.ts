/** Bookkeeping that is of no more use. Each step takes one small batch, and says whether it found anything. */
import * as SqlClient from "@effect/sql/SqlClient"
import type { Fragment } from "@effect/sql/Statement"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { firstRowOf, rowsOf } from "../../sql/rows.ts"
import { inScope, type Query } from "../repo/scopes.ts"

const BATCH = 500

/** Plans and invites outlast their expiry, so that whoever tries one is told why it no longer works. */
const DAYS = { removal: 30, plan: 1, invite: 30, lease: 1, unusedSession: 365 }

export const daysBefore = (now: number, days: number): number => now - days * 24 * 60 * 60 * 1000

const scopeRow = firstRowOf(Schema.Struct({ scope: Schema.String }))
const seqRows = rowsOf(Schema.Struct({ changeSeq: Schema.Number }))

/** A feed holds one row for each task, so only its removals pile up. */
const pruneFeed: (cutoff: number) => Query<boolean> = Effect.fnUntraced(function* (cutoff) {
  const sql = yield* SqlClient.SqlClient
  const old = sql`summary IS NULL AND active_at < ${cutoff}`
  const scope = (yield* scopeRow(sql`SELECT scope FROM listings WHERE ${old} LIMIT 1`))?.scope
  if (scope === undefined) return false
  yield* inScope(scope, () =>
    Effect.gen(function* () {
      const pruned = yield* seqRows(sql`
        DELETE FROM listings WHERE scope = ${scope}
          AND task IN (SELECT task FROM listings WHERE scope = ${scope} AND ${old} LIMIT ${BATCH}) RETURNING change_seq`)
      const last = Math.max(0, ...pruned.map(({ changeSeq }) => changeSeq))
      yield* sql`UPDATE scopes SET pruned_seq = ${last} WHERE id = ${scope} AND pruned_seq < ${last}`
    }),
  )
  return true
})

export const pruningSteps = (sql: SqlClient.SqlClient, now: number): ReadonlyArray<Query<boolean>> => {
  // It waits for no row, and so cannot deadlock with a write or with another replica.
  const unlocked = sql.onDialectOrElse({ pg: () => sql`FOR UPDATE SKIP LOCKED`, orElse: () => sql`` })
  const some = (table: string, key: string, where: Fragment): Fragment =>
    sql`WHERE ${sql(key)} IN (SELECT ${sql(key)} FROM ${sql(table)} WHERE ${where} LIMIT ${BATCH} ${unlocked}) RETURNING 1`
  const before = (kind: keyof typeof DAYS): Fragment => sql`< ${daysBefore(now, DAYS[kind])}`
  const statements = [
    sql`DELETE FROM plans ${some("plans", "id", sql`expires_at ${before("plan")}`)}`,
    sql`DELETE FROM imports ${some("imports", "id", sql`expires_at ${before("plan")}`)}`,
    sql`DELETE FROM invites ${some("invites", "id", sql`expires_at ${before("invite")}`)}`,
    sql`DELETE FROM sessions ${some("sessions", "token_hash", sql`coalesce(used_at, created_at) ${before("unusedSession")}`)}`,
    sql`UPDATE devices SET lease_holder = NULL, lease_until = 0
      ${some("devices", "id", sql`lease_holder IS NOT NULL AND lease_until ${before("lease")}`)}`,
  ]
  return [...statements.map(Effect.map((rows) => rows.length > 0)), pruneFeed(daysBefore(now, DAYS.removal))]
}
