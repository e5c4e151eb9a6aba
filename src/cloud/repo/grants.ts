/** Routes and grants, and every way in which they end. Ending is for good: only a newly confirmed plan shares again. */
import * as SqlClient from "@effect/sql/SqlClient"
import type { Fragment } from "@effect/sql/Statement"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type DeviceId, ProjectId, RouteId, TaskId, TeamId, type UserId } from "../../domain/recordIds.ts"
import { Flag, rowsOf } from "../../sql/rows.ts"
import { amendListings, removeListings } from "./listings.ts"
import { lockScopes, type Query } from "./scopes.ts"

export const LiveRoute = Schema.Struct({
  id: RouteId,
  project: ProjectId,
  team: TeamId,
  teamName: Schema.String,
  membershipEpoch: Schema.Number,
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
      SELECT r.id, r.project, r.team, teams.name AS team_name, r.membership_epoch,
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

/** Takes the live grants that fit `where` away from a locked team. */
export const endGrants: (team: TeamId, where: Fragment, state: "ended" | "hidden") => Query<void> = Effect.fnUntraced(
  function* (team, where, state) {
    const sql = yield* SqlClient.SqlClient
    const live = sql`team = ${team} AND state = 'live' AND ${where}`
    yield* removeListings(team, sql`task IN (SELECT task FROM grants WHERE ${live})`)
    yield* sql`UPDATE grants SET state = ${state} WHERE ${live}`
  },
)

/** Ends the shares of the author's tasks that fit `where`, and refuses what is still on its way under them. */
export const unshareTasks: (author: UserId, where: Fragment) => Query<void> = Effect.fnUntraced(
  function* (author, where) {
    const sql = yield* SqlClient.SqlClient
    const owned = sql`owner = ${author} AND ${where}`
    const granted = sql`author = ${author} AND task IN (SELECT id FROM tasks WHERE ${owned})`
    yield* lockTeamsOf(author)
    const heads = sql`SELECT head FROM tasks JOIN grants ON task = id AND state = 'live' WHERE ${owned}`
    yield* amendListings(author, sql`task IN (${heads})`)
    for (const { team } of yield* teamRows(sql`SELECT DISTINCT team FROM grants WHERE state = 'live' AND ${granted}`)) {
      yield* endGrants(team, granted, "ended")
    }
    yield* sql`UPDATE tasks SET unshared = 1 WHERE ${owned}`
  },
)

/** Ends a project's routes and every share of its tasks; with no project, all of the author's. */
export const unshareProject: (author: UserId, project: ProjectId | undefined) => Query<void> = Effect.fnUntraced(
  function* (author, project) {
    const sql = yield* SqlClient.SqlClient
    const inProject = project === undefined ? sql`1 = 1` : sql`project = ${project}`
    yield* sql`UPDATE routes SET state = 'ended' WHERE owner = ${author} AND ${inProject}`
    yield* unshareTasks(author, sql`${inProject} AND id IN (SELECT task FROM grants WHERE author = ${author})`)
  },
)
