/** What a confirmed plan does to begin a share, and an admin's hiding of one. Each runs under the author's lock. */
import * as SqlClient from "@effect/sql/SqlClient"
import * as Arr from "effect/Array"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { randomId } from "../../domain/digest.ts"
import { DeviceId, ProjectId, TaskId, TeamId, type UserId } from "../../domain/recordIds.ts"
import { PlanRefused, ShareRefused } from "../../protocol/errors.ts"
import { firstRowOf, rowsOf } from "../../sql/rows.ts"
import { audit } from "./audit.ts"
import { endShares } from "./endShares.ts"
import { grantsOf, lockTeamsOf } from "./grants.ts"
import { amendListings } from "./listings.ts"
import { type Act, lockTeamFor, type TeamRefusal } from "./members.ts"
import { relist } from "./relist.ts"
import { advance, type Query } from "./scopes.ts"

export const RouteAction = Schema.Struct({
  kind: Schema.Literal("project"),
  team: TeamId,
  device: DeviceId,
  project: ProjectId,
  alias: Schema.String,
})

/** The frozen list. A task that its owner has linked has several parts. */
export const TurnsAction = Schema.Struct({
  kind: Schema.Literal("turns"),
  team: TeamId,
  parts: Schema.Array(Schema.Struct({ task: TaskId, events: Schema.Array(Schema.Number) })),
})

/** What a team is told of where a task comes from. */
const Labels = Schema.Struct({ device: DeviceId, project: ProjectId, branch: Schema.NullOr(Schema.String) })

interface Part {
  readonly task: TaskId
  readonly events: ReadonlyArray<number>
  /** Without them, the task's own. */
  readonly labels?: typeof Labels.Type
}

const routeRows = rowsOf(Schema.Struct({ team: TeamId }))
const taskRow = firstRowOf(Schema.Struct({ head: TaskId, ...Labels.fields }))
const epochRow = firstRowOf(Schema.Struct({ epoch: Schema.Number }))

/** Before a device shares a project. One that has joined anew takes the place of the device that it was. */
export const claimProject = (owner: UserId, device: DeviceId, project: ProjectId, alias: string): Query<unknown> =>
  Effect.flatMap(
    SqlClient.SqlClient,
    (sql) => sql`
      INSERT INTO projects ${sql.insert({ owner, id: project, head: project, device, alias })}
      ON CONFLICT (owner, id) DO UPDATE SET device = excluded.device`,
  )

/** An earlier route to another team keeps its tasks, and takes no new ones. */
export const routeProject: (owner: UserId, action: typeof RouteAction.Type) => Query<void> = Effect.fnUntraced(
  function* (owner, { team, device, project, alias }) {
    const sql = yield* SqlClient.SqlClient
    const current = sql`owner = ${owner} AND device = ${device} AND project = ${project} AND state = 'current'`
    if ((yield* sql`SELECT 1 FROM routes WHERE ${current} AND team = ${team}`).length > 0) return
    const replaced = yield* routeRows(sql`UPDATE routes SET state = 'replaced' WHERE ${current} RETURNING team`)
    yield* claimProject(owner, device, project, alias)
    yield* sql`
      INSERT INTO routes (id, owner, device, project, team, membership_epoch, state, created_at)
      VALUES (${randomId()}, ${owner}, ${device}, ${project}, ${team},
        (SELECT epoch FROM memberships WHERE team = ${team} AND member = ${owner}), 'current', ${yield* Clock.currentTimeMillis})`
    yield* advance(owner, 1)
    const entry = { actor: owner, subject: owner, project }
    yield* audit([
      ...replaced.map((route) => ({ ...entry, ...route, action: "rerouted" as const })),
      { ...entry, team, action: "shared" },
    ])
  },
)

/** A task goes to one team ever, and what an admin hid its author cannot put back. */
export const checkShareable: (tasks: ReadonlyArray<TaskId>, team: TeamId) => Query<void, ShareRefused> =
  Effect.fnUntraced(function* (tasks, team) {
    for (const grant of yield* grantsOf(tasks)) {
      if (grant.team !== team) return yield* new ShareRefused({ reason: "otherTeam" })
      if (grant.state === "hidden") return yield* new ShareRefused({ reason: "hidden" })
    }
  })

/** Adds the events to a live grant. After one that ended, a new epoch shows these events and none from before. */
export const shareTurns: (
  author: UserId,
  turns: { readonly team: TeamId; readonly parts: ReadonlyArray<Part> },
) => Query<void, ShareRefused | PlanRefused> = Effect.fnUntraced(function* (author, { team, parts }) {
  const sql = yield* SqlClient.SqlClient
  yield* lockTeamsOf(author)
  for (const { task, events, labels } of parts) {
    yield* checkShareable([task], team)
    const stored = yield* taskRow(
      sql`SELECT head, device, project, branch FROM tasks WHERE id = ${task} AND deleted_seq IS NULL`,
    )
    if (stored === undefined) return yield* new PlanRefused({ reason: "stale" })
    const { device, project, branch } = labels ?? stored
    const grant = yield* epochRow(sql`
        INSERT INTO grants ${sql.insert({ task, author, team, epoch: 1, state: "live", device, project, branch })}
        ON CONFLICT (task) DO UPDATE SET state = 'live',
          device = excluded.device, project = excluded.project, branch = excluded.branch,
          epoch = CASE grants.state WHEN 'live' THEN grants.epoch ELSE grants.epoch + 1 END,
          route = CASE grants.state WHEN 'live' THEN grants.route END
        RETURNING epoch`)
    // No route adds to a grant that it did not make, and the device must learn that, or its events would be refused.
    yield* sql`UPDATE tasks SET unshared = 1 WHERE id = (SELECT task FROM grants WHERE task = ${task} AND route IS NULL)`
    const shown = sql`grant_epoch = ${grant?.epoch}`
    for (const pks of Arr.chunksOf(events, 1000)) {
      yield* sql`UPDATE events SET ${shown} WHERE task = ${task} AND pk IN ${sql.in(pks)}`
    }
    yield* relist(team, { task, author, project }, sql`task = ${task} AND ${shown}`)
    yield* amendListings(author, sql`task = ${stored.head}`)
    yield* audit([{ action: "shared", actor: author, subject: author, team, task, eventCount: events.length }])
  }
})

export const hideTask: (act: Act, author: UserId, task: TaskId) => Query<void, TeamRefusal> = Effect.fnUntraced(
  function* (act, author, task) {
    const grants = (yield* SqlClient.SqlClient)`task = ${task} AND team = ${act.team}`
    yield* lockTeamFor(act, "hide")
    yield* endShares({ action: "hidden", actor: act.actor, subject: author }, { grants })
  },
)
