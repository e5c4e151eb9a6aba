/** Which of the journal's events an import takes, and what it leaves out. */
import type { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import type { Fragment } from "@effect/sql/Statement"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { ProjectId, TeamId } from "../../domain/recordIds.ts"
import { rowsOf } from "../../sql/rows.ts"
import type { Account } from "../Accounts.ts"
import { exclusionsInTables } from "../capture/policyInTables.ts"

export interface ImportScope {
  /** Null is every project. */
  readonly projects: ReadonlyArray<ProjectId> | null
  /** Only turns that began then or later, in milliseconds. */
  readonly since: number
  /** Null is private. */
  readonly team: TeamId | null
}

/** Why the server, or the team, does not have all of the scope. `notBackfilled` counts tasks, and the others events. */
export const Gap = Schema.Literal(
  "rejected",
  "deleted",
  "excluded",
  "otherAccount",
  "later",
  "cut",
  "neverRecorded",
  "notBackfilled",
)
export type Gap = typeof Gap.Type

export type Gaps = Readonly<Partial<Record<Gap, number>>>

interface Conditions {
  /** A FROM and a WHERE, of events `e` and their tasks `t`. Another account's tasks are in no scope. */
  readonly inScope: Fragment
  /** The server lacks the event, or the team may. What is pending goes by itself. */
  readonly wanted: Fragment
  /** The gap that the event is left out as, or null. */
  readonly barred: Fragment
}

const conditionsOf = (sql: SqlClient, account: Account, scope: ImportScope): Effect.Effect<Conditions, SqlError> =>
  Effect.map(exclusionsInTables(sql), ({ projects: excluded }) => ({
    // In the order of the journal, so that each batch begins where the last one ended and nothing is sorted.
    inScope: sql`
      FROM events e NOT INDEXED CROSS JOIN tasks t ON t.id = e.task
      WHERE coalesce(t.account, ${account.id}) = ${account.id} AND e.turn_order >= ${scope.since}
        AND ${scope.projects === null ? sql`1` : sql.in("t.project", scope.projects)}`,
    wanted: scope.team === null ? sql`e.status NOT IN ('pending', 'acked')` : sql`e.status <> 'pending'`,
    barred: sql`CASE
      WHEN t.deleted THEN 'deleted'
      WHEN t.excluded OR ${sql.in("t.project", excluded)} THEN 'excluded'
      WHEN e.reason = 'otherAccount' THEN 'otherAccount' END`,
  }))

/** The events that may be imported now, as `readBatch` takes them. */
export const importable = (sql: SqlClient, account: Account, scope: ImportScope): Effect.Effect<Fragment, SqlError> =>
  Effect.map(
    conditionsOf(sql, account, scope),
    ({ inScope, wanted, barred }) => sql`${inScope} AND ${wanted} AND ${barred} IS NULL`,
  )

const gapRows = rowsOf(Schema.Struct({ gap: Gap, count: Schema.Number }))

/** What is missing beside the manifest, and from it. */
export const gapsOf: (sql: SqlClient, account: Account, scope: ImportScope) => Effect.Effect<Gaps, SqlError> =
  Effect.fn("gapsOf")(function* (sql, account, scope) {
    const { inScope, wanted, barred } = yield* conditionsOf(sql, account, scope)
    const unfrozen = sql`e.source_seq NOT IN (SELECT source_seq FROM manifest)`
    const rows = yield* gapRows(sql`
      SELECT coalesce(${barred}, 'later') AS gap, count(*) AS count ${inScope} AND ${wanted} AND ${unfrozen} GROUP BY 1
      UNION ALL SELECT 'rejected', count(*) FROM manifest WHERE result NOT IN ('accepted', 'duplicate')
      UNION ALL SELECT 'cut', count(*) ${inScope} AND e.cut AND ${barred} IS NULL
      UNION ALL SELECT 'neverRecorded', coalesce(sum(count), 0) FROM spool_losses
      UNION ALL SELECT 'notBackfilled', count(DISTINCT t.id) ${inScope} AND ${barred} IS NULL
        AND t.local_reason = 'notNew' AND NOT t.backfilled`)
    return Object.fromEntries(rows.flatMap(({ gap, count }) => (count > 0 ? [[gap, count]] : [])))
  })
