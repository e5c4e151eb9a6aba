/** Teams and who is in them. A membership changes under its member's lock and then the team's. */
import * as SqlClient from "@effect/sql/SqlClient"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { randomId } from "../../domain/digest.ts"
import { TeamId, UserId } from "../../domain/recordIds.ts"
import { type Deed, keepsAnOwner, LEAST_ROLE, may, removalOf, Role, TEAM_LIMITS } from "../../domain/teamRules.ts"
import { LastOwner, LimitReached, NotFound, RoleRequired, StaleVersion } from "../../protocol/errors.ts"
import { Team, TeamName, type Versioned } from "../../protocol/teams.ts"
import { rowsOf } from "../../sql/rows.ts"
import { audit } from "./audit.ts"
import { endShares } from "./endShares.ts"
import { advance, lockScopes, type Query } from "./scopes.ts"

export type TeamRefusal = NotFound | RoleRequired | StaleVersion | LastOwner

/** Who acts, on which team, and on which version of it. */
export interface Act extends Versioned {
  readonly actor: UserId
  readonly team: TeamId
}

const teamRows = rowsOf(Team)
const nameRows = rowsOf(TeamName)
const Membership = Schema.Struct({ id: UserId, role: Role })
const memberRows = rowsOf(Membership)

export const teamsOf = (user: UserId): Query<ReadonlyArray<Team>> =>
  Effect.flatMap(SqlClient.SqlClient, (sql) =>
    teamRows(sql`
      SELECT id, name, role, version,
        (SELECT count(*) FROM memberships m WHERE m.team = id AND m.role IS NOT NULL) AS member_count
      FROM memberships JOIN teams ON id = team WHERE member = ${user} AND role IS NOT NULL ORDER BY created_at, id`),
  )

/** The teams that have members who can sign in, and no owner among them. */
export const ownerlessTeams: Query<ReadonlyArray<TeamName>> = Effect.flatMap(SqlClient.SqlClient, (sql) =>
  nameRows(sql`
    SELECT t.id, t.name FROM teams t JOIN memberships m ON m.team = t.id JOIN users u ON u.id = m.member
    WHERE m.role IS NOT NULL AND u.disabled = 0
    GROUP BY t.id, t.name HAVING count(*) FILTER (WHERE m.role = 'owner') = 0 ORDER BY t.name, t.id`),
)

const membersOf = (team: TeamId): Query<ReadonlyArray<typeof Membership.Type>> =>
  Effect.flatMap(SqlClient.SqlClient, (sql) =>
    memberRows(sql`SELECT member AS id, role FROM memberships WHERE team = ${team} AND role IS NOT NULL`),
  )

export const requireRole = (role: Role, deed: Deed): Effect.Effect<void, RoleRequired> =>
  may(role, deed) ? Effect.void : new RoleRequired({ role: LEAST_ROLE[deed] })

/** The team as one of its members sees it. To anyone else it does not exist. */
export const ownTeam = (user: UserId, team: TeamId): Query<Team, NotFound> =>
  Effect.flatMap(teamsOf(user), (teams) => {
    const found = teams.find(({ id }) => id === team)
    return found ? Effect.succeed(found) : new NotFound({ what: "team" })
  })

/** Locks the team, and then checks that the actor may do the deed. */
export const lockTeamFor: (act: Act, deed?: Deed) => Query<Team, NotFound | RoleRequired | StaleVersion> =
  Effect.fnUntraced(function* ({ actor, team, version }, deed) {
    // An outsider must not be able to hold a lock, least of all a user's, out of order.
    yield* ownTeam(actor, team)
    yield* lockScopes([team])
    const found = yield* ownTeam(actor, team)
    if (deed !== undefined) yield* requireRole(found.role, deed)
    return version === undefined || version === found.version ? found : yield* new StaleVersion()
  })

/** No role means no longer a member. Invites die with their maker's right to invite, or a removal could be undone. */
const storeRole: (team: TeamId, member: UserId, role: Role | null) => Query<void> = Effect.fnUntraced(
  function* (team, member, role) {
    const sql = yield* SqlClient.SqlClient
    yield* sql`
      INSERT INTO memberships (team, member, role, epoch) VALUES (${team}, ${member}, ${role}, 1)
      ON CONFLICT (team, member) DO UPDATE SET role = excluded.role, epoch = memberships.epoch + ${Number(role === null)}`
    yield* sql`UPDATE teams SET version = version + 1 WHERE id = ${team}`
    if (role === null || !may(role, "invite")) {
      yield* sql`UPDATE invites SET state = 'revoked' WHERE team = ${team} AND inviter = ${member} AND state = 'open'`
    }
    // Wakes the team's streams, which then check their readers' access.
    yield* advance(team, 1)
  },
)

export const addMember: (team: TeamId, user: UserId, role: Role) => Query<Team, NotFound | LimitReached> =
  Effect.fnUntraced(function* (team, user, role) {
    const { teamsPerUser, membersPerTeam } = TEAM_LIMITS
    if ((yield* teamsOf(user)).length >= teamsPerUser) return yield* new LimitReached({ limit: "teamsPerUser" })
    if ((yield* membersOf(team)).length >= membersPerTeam) return yield* new LimitReached({ limit: "membersPerTeam" })
    yield* storeRole(team, user, role)
    yield* audit([{ action: role === "owner" ? "created" : "joined", actor: user, subject: user, team }])
    return yield* ownTeam(user, team)
  })

export const createTeam: (user: UserId, name: string) => Query<Team, NotFound | LimitReached> = Effect.fnUntraced(
  function* (user, name) {
    const sql = yield* SqlClient.SqlClient
    const id = TeamId.make(randomId())
    yield* sql`INSERT INTO teams (id, name, created_at) VALUES (${id}, ${name}, ${yield* Clock.currentTimeMillis})`
    yield* sql`INSERT INTO scopes (id) VALUES (${id})`
    return yield* addMember(id, user, "owner")
  },
)

const endMembership: (act: Act, member: UserId) => Query<void> = Effect.fnUntraced(function* ({ actor, team }, member) {
  const inTeam = (yield* SqlClient.SqlClient)`team = ${team}`
  yield* endShares({ action: "lapsed", actor, subject: member }, { routes: inTeam, grants: inTeam })
  yield* storeRole(team, member, null)
})

const roleOf = (team: TeamId, member: UserId): Query<Role, NotFound> =>
  Effect.flatMap(membersOf(team), (members) => {
    const found = members.find(({ id }) => id === member)
    return found ? Effect.succeed(found.role) : new NotFound({ what: "member" })
  })

const requireAnotherOwner = (team: TeamId, member: UserId): Query<void, LastOwner> =>
  Effect.flatMap(membersOf(team), (members) => (keepsAnOwner(members, member) ? Effect.void : new LastOwner()))

export const changeRole: (act: Act, member: UserId, role: Role) => Query<void, TeamRefusal> = Effect.fnUntraced(
  function* (act, member, role) {
    yield* lockTeamFor(act, "changeRole")
    if ((yield* roleOf(act.team, member)) === role) return
    yield* requireAnotherOwner(act.team, member)
    yield* storeRole(act.team, member, role)
    yield* audit([{ action: "roleChanged", actor: act.actor, subject: member, team: act.team, role }])
  },
)

/** Anyone may remove themselves, which is leaving. */
export const removeMember: (act: Act, member: UserId) => Query<void, TeamRefusal> = Effect.fnUntraced(
  function* (act, member) {
    const leaves = member === act.actor
    const { role } = yield* lockTeamFor(act, leaves ? undefined : "removeMember")
    const theirs = yield* roleOf(act.team, member)
    if (!leaves) yield* requireRole(role, removalOf(theirs))
    yield* requireAnotherOwner(act.team, member)
    yield* endMembership(act, member)
    yield* audit([{ action: leaves ? "left" : "removed", actor: act.actor, subject: member, team: act.team }])
  },
)

/** It takes every member's lock, so call it in a transaction that holds none. */
export const dissolve: (act: Act) => Query<void, TeamRefusal> = Effect.fnUntraced(function* (act) {
  const { role, version } = yield* ownTeam(act.actor, act.team)
  yield* requireRole(role, "dissolve")
  if ((act.version ?? version) !== version) return yield* new StaleVersion()
  const members = yield* membersOf(act.team)
  yield* lockScopes(members.map(({ id }) => id))
  // Someone who joined meanwhile is not locked, and has raised the version.
  yield* lockTeamFor({ ...act, version }, "dissolve")
  for (const { id } of members) yield* endMembership(act, id)
  yield* audit(members.map(({ id }) => ({ action: "dissolved", actor: act.actor, subject: id, team: act.team })))
})
