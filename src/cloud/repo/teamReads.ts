/** Reads about sharing itself. Like those of the record, they reach the database through a `Visibility` alone. */
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { TaskId, TeamId, UserId } from "../../domain/recordIds.ts"
import type { RoleRequired } from "../../protocol/errors.ts"
import type { PageQuery } from "../../protocol/reads.ts"
import { AuditEntry, type AuditPage, ProjectShare, type Shares } from "../../protocol/shares.ts"
import { Member, type TeamName } from "../../protocol/teams.ts"
import { Flag, rowsOf } from "../../sql/rows.ts"
import type { Cursors } from "./cursors.ts"
import { StoredSummary } from "./listings.ts"
import type { ReadError } from "./reads.ts"
import type { Visibility } from "./Visibility.ts"

const ENTRIES_PER_PAGE = 50

const teamColumns = { teamId: TeamId, teamName: Schema.String }

const withTeam = <A extends { readonly teamId: TeamId; readonly teamName: string }>({
  teamId,
  teamName,
  ...row
}: A): Omit<A, "teamId" | "teamName"> & { readonly team: TeamName } => ({
  ...row,
  team: { id: teamId, name: teamName },
})

const memberRows = rowsOf(Member.omit("taskCount"))
const countRows = rowsOf(Schema.Struct({ author: UserId, tasks: Schema.Number }))

export const readMembers: (view: Visibility) => Effect.Effect<ReadonlyArray<Member>, SqlError> = Effect.fnUntraced(
  function* (view) {
    const { part } = view
    const rows = yield* countRows(view.selectListings(part`l.author, count(*) AS tasks`, part`GROUP BY l.author`))
    const counts = new Map(rows.map(({ author, tasks }) => [author, tasks]))
    const members = yield* memberRows(view.selectMembers(part`u.id, u.name, u.display_name, m.role`))
    return members.map((member) => ({ ...member, taskCount: counts.get(member.id) ?? 0 }))
  },
)

const routeRows = rowsOf(Schema.Struct({ ...ProjectShare.omit("team").fields, ...teamColumns, takesNewTasks: Flag }))
const grantRows = rowsOf(
  Schema.Struct({ task: TaskId, summary: StoredSummary, hidden: Flag, sharedEvents: Schema.Number, ...teamColumns }),
)

/** For the reader's own view. */
export const readShares: (view: Visibility) => Effect.Effect<Shares, SqlError> = Effect.fnUntraced(function* (view) {
  const { part } = view
  const routes = yield* routeRows(
    view.selectOwnRoutes(
      part`r.project, p.alias, d.name AS device, teams.id AS team_id, teams.name AS team_name,
        max(CASE WHEN r.state = 'current' AND d.state <> 'revoked' THEN 1 ELSE 0 END) AS takes_new_tasks,
        count(g.task) AS task_count`,
      part`JOIN teams ON teams.id = r.team JOIN devices d ON d.id = r.device
        JOIN projects p ON p.owner = r.owner AND p.id = r.project LEFT JOIN grants g ON g.route = r.id AND g.state = 'live'
        GROUP BY r.project, p.alias, d.id, d.name, teams.id, teams.name ORDER BY min(r.created_at)`,
    ),
  )
  const grants = yield* grantRows(
    view.selectListings(
      part`l.task, l.summary, teams.id AS team_id, teams.name AS team_name, CASE g.state WHEN 'hidden' THEN 1 ELSE 0 END AS hidden,
        count(e.pk) AS shared_events`,
      part`JOIN tasks part ON part.head = l.task JOIN grants g ON g.task = part.id JOIN teams ON teams.id = g.team
        JOIN memberships m ON m.team = g.team AND m.member = g.author AND m.role IS NOT NULL
        LEFT JOIN events e ON e.task = g.task AND e.grant_epoch = g.epoch AND g.state = 'live'
        WHERE g.author = ${view.reader} AND (g.state = 'hidden' OR g.state = 'live' AND g.route IS NULL)
        GROUP BY l.task, l.summary, l.activity_seq, teams.id, teams.name, g.state ORDER BY l.activity_seq DESC`,
    ),
  )
  return {
    projects: routes.filter(({ takesNewTasks, taskCount }) => takesNewTasks || taskCount > 0).map(withTeam),
    tasks: grants.map(({ summary, ...grant }) => ({
      ...withTeam(grant),
      title: summary.first.line,
      eventCount: summary.eventCount,
    })),
  }
})

const entryRows = rowsOf(
  Schema.Struct({ ...AuditEntry.omit("team").fields, ...teamColumns, pk: Schema.Number, at: Schema.Number }),
)

export const readAudit: (
  view: Visibility,
  cursors: Cursors,
  query: PageQuery,
) => Effect.Effect<AuditPage, ReadError | RoleRequired> = Effect.fnUntraced(function* (view, cursors, query) {
  const { part } = view
  const { cursor, limit = ENTRIES_PER_PAGE } = query
  const pages = cursors(view, ["audit"], Schema.Number)
  const before = cursor === undefined ? Number.MAX_SAFE_INTEGER : yield* pages.open(cursor)
  // An alias may have changed since its share ended, so only its owner is told it.
  const rows = yield* entryRows(
    view.selectAudit(
      part`a.pk, a.at, a.action, a.task, a.project, a.role, a.event_count, a.team AS team_id,
      (SELECT name FROM teams WHERE id = a.team) AS team_name,
      (SELECT display_name FROM users WHERE id = a.actor) AS actor,
      (SELECT display_name FROM users WHERE id = a.subject) AS subject,
      (SELECT alias FROM projects WHERE owner = ${view.reader} AND owner = a.subject AND id = a.project) AS project_alias`,
      part`AND a.pk < ${before} ORDER BY a.pk DESC LIMIT ${limit + 1}`,
    ),
  )
  const last = rows.length > limit ? rows[limit - 1] : undefined
  return {
    entries: rows.slice(0, limit).map((row) => ({ ...withTeam(row), at: new Date(row.at).toISOString() })),
    next: last ? pages.seal(last.pk) : null,
  }
})
