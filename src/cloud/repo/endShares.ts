/**
 * Every way in which a share ends. Each runs under its author's lock, and is for good: only a newly confirmed plan
 * shares again. The audit trail names a project's share once, and not each task that it covered.
 */
import * as SqlClient from "@effect/sql/SqlClient"
import type { Fragment } from "@effect/sql/Statement"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ProjectId, RouteId, TaskId, TeamId, type UserId } from "../../domain/recordIds.ts"
import type { ShareEnding } from "../../protocol/shares.ts"
import { rowsOf } from "../../sql/rows.ts"
import { audit } from "./audit.ts"
import { lockTeamsOf } from "./grants.ts"
import { amendListings, removeListings } from "./listings.ts"
import type { Query } from "./scopes.ts"

export interface Ending {
  readonly action: ShareEnding
  readonly actor: UserId
  /** The author. */
  readonly subject: UserId
}

const grantRows = rowsOf(Schema.Struct({ task: TaskId, team: TeamId, route: Schema.NullOr(RouteId) }))
const routeRows = rowsOf(Schema.Struct({ id: RouteId, project: ProjectId, team: TeamId }))

/** Ends the author's routes and live grants that fit. Their teams must be locked. */
export const endShares: (ending: Ending, where: { routes?: Fragment; grants: Fragment }) => Query<void> =
  Effect.fnUntraced(function* (ending, where) {
    const sql = yield* SqlClient.SqlClient
    const { subject: author, action } = ending
    // Whatever is being taken back, an import that is under way might share it next.
    yield* sql`DELETE FROM imports WHERE owner = ${author} AND team IS NOT NULL`
    const routes =
      where.routes === undefined
        ? []
        : yield* routeRows(sql`
            UPDATE routes SET state = 'ended' WHERE owner = ${author} AND state <> 'ended' AND ${where.routes}
            RETURNING id, project, team`)
    const live = sql`author = ${author} AND state = 'live' AND ${where.grants}`
    const granted = sql`(SELECT task FROM grants WHERE ${live})`
    const grants = yield* grantRows(sql`SELECT task, team, route FROM grants WHERE ${live}`)

    yield* amendListings(author, sql`task IN (SELECT head FROM tasks WHERE id IN ${granted})`)
    for (const team of new Set(grants.map((grant) => grant.team))) yield* removeListings(team, sql`task IN ${granted}`)
    yield* sql`UPDATE grants SET state = ${action === "hidden" ? "hidden" : "ended"} WHERE ${live}`

    const ended = new Set(routes.map(({ id }) => id))
    const named = grants.filter(({ route }) => route === null || !ended.has(route))
    yield* audit([
      ...routes.map(({ project, team }) => ({ ...ending, project, team })),
      ...named.map(({ task, team }) => ({ ...ending, task, team })),
    ])
  })

/** Ends the shares of the author's tasks, and refuses what is still on its way under them. */
export const unshareTasks: (author: UserId, tasks: ReadonlyArray<TaskId>, action: ShareEnding) => Query<void> =
  Effect.fnUntraced(function* (author, tasks, action) {
    const sql = yield* SqlClient.SqlClient
    yield* lockTeamsOf(author)
    yield* endShares({ action, actor: author, subject: author }, { grants: sql.in("task", tasks) })
    yield* sql`UPDATE tasks SET unshared = 1 WHERE ${sql.in("id", tasks)}`
  })

/** Ends the routes of a project and of those linked with it, and every share of their tasks. */
export const unshareProject: (author: UserId, project: ProjectId) => Query<void> = Effect.fnUntraced(
  function* (author, project) {
    const sql = yield* SqlClient.SqlClient
    const routes = sql`project IN (
      SELECT part.id FROM projects p JOIN projects part USING (owner, head) WHERE owner = ${author} AND p.id = ${project})`
    const own = sql`owner = ${author} AND ${routes}`
    // The owner sees a linked task under the project of its head.
    const linked = sql`head IN (SELECT id FROM tasks WHERE ${own})`
    // A task that another device stored first has that device's project, and is known here only by its grant.
    const grants = sql`(task IN (SELECT id FROM tasks WHERE ${own} UNION SELECT id FROM tasks WHERE ${linked})
      OR ${routes} OR route IN (SELECT id FROM routes WHERE ${own}))`
    yield* lockTeamsOf(author)
    yield* endShares({ action: "revoked", actor: author, subject: author }, { routes, grants })
    // A linked task's own route may live on, so its device must be told.
    yield* sql`UPDATE tasks SET unshared = 1 WHERE ${linked} AND id <> head AND NOT ${routes}`
  },
)

/** A restore may have undone a revocation, so nothing stays shared until its author confirms again. */
export const suspendShares: (author: UserId) => Query<void> = Effect.fnUntraced(function* (author) {
  const all = (yield* SqlClient.SqlClient)`1 = 1`
  yield* lockTeamsOf(author)
  yield* endShares({ action: "suspended", actor: author, subject: author }, { routes: all, grants: all })
})
