/** Writes the audit trail, always in the transaction of the change that it tells of. */
import * as SqlClient from "@effect/sql/SqlClient"
import * as Arr from "effect/Array"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { ProjectId, TaskId, TeamId, UserId } from "../../domain/recordIds.ts"
import type { Role } from "../../domain/teamRules.ts"
import type { AuditAction } from "../../protocol/shares.ts"
import { firstRowOf } from "../../sql/rows.ts"
import type { Query } from "./scopes.ts"

export interface Entry {
  readonly action: AuditAction
  readonly actor: UserId
  readonly team: TeamId
  /** Whose share or membership it is about. Their scope must be locked. */
  readonly subject?: UserId
  readonly task?: TaskId
  readonly project?: ProjectId
  readonly role?: Role
  readonly eventCount?: number
}

const BLANK = { subject: null, task: null, project: null, role: null }

export const audit: (entries: ReadonlyArray<Entry>) => Query<void> = Effect.fnUntraced(function* (entries) {
  const sql = yield* SqlClient.SqlClient
  const at = yield* Clock.currentTimeMillis
  const rows = entries.map(({ eventCount = null, ...entry }) => ({ ...BLANK, ...entry, at, event_count: eventCount }))
  for (const chunk of Arr.chunksOf(rows, 1000)) yield* sql`INSERT INTO audit ${sql.insert(chunk)}`
})

const pkRow = firstRowOf(Schema.Struct({ pk: Schema.NullOr(Schema.Number) }))

/** Rises whenever one of the user's shares or memberships begins or ends. */
export const sharingVersion = (user: UserId): Query<number> =>
  Effect.flatMap(SqlClient.SqlClient, (sql) =>
    pkRow(sql`SELECT max(pk) AS pk FROM audit WHERE subject = ${user}`),
  ).pipe(Effect.map((row) => row?.pk ?? 0))
