/**
 * The locks and counters that order all writes, on any number of replicas.
 *
 * - A write first locks its author's scope, then the teams it touches in the order of their ids, and only then reads
 *   what it depends on. So once a revocation has committed, every later write sees it.
 * - An author's devices, tasks, events and routes change under the author's lock. A team's memberships, grants and
 *   listings change under the team's.
 * - A counter is raised under its lock, so a feed is in commit order, which a sequence would not give.
 */
import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import type { Statement } from "@effect/sql/Statement"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { oneOf, prepared } from "../../sql/prepared.ts"
import { rowsOf } from "../../sql/rows.ts"

export type Query<A, E = never> = Effect.Effect<A, E | SqlError, SqlClient.SqlClient>

const ScopeRow = Schema.Struct({ id: Schema.String, seq: Schema.Number, usedBytes: Schema.Number })
export type ScopeRow = typeof ScopeRow.Type

const scopeRows = rowsOf(ScopeRow)

export const lockScopes = (ids: Iterable<string>): Query<ReadonlyArray<ScopeRow>> =>
  Effect.flatMap(SqlClient.SqlClient, (sql) => {
    const wanted = [...new Set(ids)]
    // SQLite has one writer at a time already.
    const lock = sql.onDialectOrElse({ pg: () => sql`FOR UPDATE`, orElse: () => sql`` })
    return wanted.length === 0
      ? Effect.succeed([])
      : scopeRows(
          prepared(sql`SELECT id, seq, used_bytes FROM scopes WHERE id ${oneOf(sql, wanted)} ORDER BY id ${lock}`),
        )
  })

/** Runs `work` in a transaction that holds the scope's lock. */
export const inScope = <A, E, R>(
  id: string,
  work: (scope: ScopeRow) => Effect.Effect<A, E, R>,
): Effect.Effect<A, E | SqlError, R | SqlClient.SqlClient> =>
  Effect.flatMap(SqlClient.SqlClient, (sql) =>
    sql.withTransaction(Effect.flatMap(lockScopes([id]), ([scope = { id, seq: 0, usedBytes: 0 }]) => work(scope))),
  )

export const scopeUpdate = (
  sql: SqlClient.SqlClient,
  id: string,
  count: number,
  addedBytes: number,
): Statement<unknown> => sql`
  UPDATE scopes SET seq = seq + ${count}, used_bytes = used_bytes + ${addedBytes} WHERE id = ${id}
  RETURNING id, seq, used_bytes`

/** Takes `count` numbers from a locked scope's counter, and gives the last. */
export const advance = (id: string, count: number, addedBytes = 0): Query<number> =>
  Effect.flatMap(SqlClient.SqlClient, (sql) => scopeRows(scopeUpdate(sql, id, count, addedBytes))).pipe(
    Effect.map(([scope]) => scope?.seq ?? 0),
  )
