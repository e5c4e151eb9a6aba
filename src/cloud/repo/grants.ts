/** Looks up the routes and grants that a write depends on. */
import * as SqlClient from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type DeviceId, ProjectId, RouteId, TaskId, TeamId, type UserId } from "../../domain/recordIds.ts"
import { Flag, rowsOf } from "../../sql/rows.ts"
import { lockScopes, type Query } from "./scopes.ts"

export const LiveRoute = Schema.Struct({
  id: RouteId,
  project: ProjectId,
  team: TeamId,
  teamName: Schema.String,
  current: Flag,
})
export type LiveRoute = typeof LiveRoute.Type

export const Grant = Schema.Struct({
  task: TaskId,
  team: TeamId,
  epoch: Schema.Number,
  route: Schema.NullOr(RouteId),
  state: Schema.Literal("live", "ended", "hidden"),
})
export type Grant = typeof Grant.Type

const routeRows = rowsOf(LiveRoute)
const grantRows = rowsOf(Grant)
const teamRows = rowsOf(Schema.Struct({ team: TeamId }))

/** A route that was replaced by another still carries its own tasks. It dies with the membership it was made under. */
export const liveRoutes = (owner: UserId, device: DeviceId): Query<ReadonlyArray<LiveRoute>> =>
  Effect.flatMap(SqlClient.SqlClient, (sql) =>
    routeRows(sql`
      SELECT r.id, r.project, r.team, teams.name AS team_name,
        CASE r.state WHEN 'current' THEN 1 ELSE 0 END AS current
      FROM routes r
      JOIN memberships m ON m.team = r.team AND m.member = r.owner AND m.epoch = r.membership_epoch
      JOIN teams ON teams.id = r.team
      WHERE r.owner = ${owner} AND r.device = ${device} AND r.state <> 'ended' ORDER BY r.id`),
  )

export const grantsOf = (tasks: ReadonlyArray<TaskId>): Query<ReadonlyArray<Grant>> =>
  Effect.flatMap(SqlClient.SqlClient, (sql) =>
    grantRows(sql`SELECT task, team, epoch, route, state FROM grants WHERE task IN ${sql.in(tasks)}`),
  )

/** Locks all of the author's teams. They are taken together to keep the order of locks. */
export const lockTeamsOf: (author: UserId) => Query<void> = Effect.fnUntraced(function* (author) {
  const sql = yield* SqlClient.SqlClient
  const teams = yield* teamRows(sql`SELECT team FROM memberships WHERE member = ${author} AND role IS NOT NULL`)
  yield* lockScopes(teams.map(({ team }) => team))
})
