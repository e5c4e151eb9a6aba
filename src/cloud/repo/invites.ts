/** An invite admits one person, once, until it expires or is revoked. It changes under its team's lock. */
import * as SqlClient from "@effect/sql/SqlClient"
import type { Fragment } from "@effect/sql/Statement"
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import { digest, randomId } from "../../domain/digest.ts"
import { InviteId, TeamId, type UserId } from "../../domain/recordIds.ts"
import { TEAM_LIMITS, USUAL_INVITE_DAYS } from "../../domain/teamRules.ts"
import { foldTyped } from "../../domain/text.ts"
import { InviteRefused, LimitReached, NotFound } from "../../protocol/errors.ts"
import type { InvitePreview, NewInvite, Team } from "../../protocol/teams.ts"
import { rowsOf } from "../../sql/rows.ts"
import { audit } from "./audit.ts"
import { type Act, addMember, lockTeamFor, ownTeam, requireRole, type TeamRefusal, teamsOf } from "./members.ts"
import { lockScopes, type Query } from "./scopes.ts"

const inviteRows = rowsOf(
  Schema.Struct({
    id: InviteId,
    team: TeamId,
    teamName: Schema.String,
    invitedBy: Schema.String,
    state: Schema.Literal("open", "spent", "revoked"),
    expiresAt: Schema.Number,
  }),
)

const hashOf = (code: Redacted.Redacted): string => digest(`ally invite ${foldTyped(Redacted.value(code))}`)

type Stated = InvitePreview & { readonly state: "open" | "spent" | "revoked" | "expired" }

const invitesWhere: (where: Fragment) => Query<ReadonlyArray<Stated>> = Effect.fnUntraced(function* (where) {
  const sql = yield* SqlClient.SqlClient
  const now = yield* Clock.currentTimeMillis
  const rows = yield* inviteRows(sql`
    SELECT i.id, team, t.name AS team_name, display_name AS invited_by, expires_at,
      CASE WHEN state = 'open' AND u.disabled = 1 THEN 'revoked' ELSE state END AS state
    FROM invites i JOIN teams t ON t.id = team JOIN users u ON u.id = inviter WHERE ${where} ORDER BY expires_at, i.id`)
  return rows.map(({ team, teamName, state, expiresAt, ...invite }) => ({
    ...invite,
    team: { id: team, name: teamName },
    state: state === "open" && expiresAt <= now ? "expired" : state,
    expiresAt: new Date(expiresAt).toISOString(),
  }))
})

export const openInvites: (act: Act) => Query<ReadonlyArray<InvitePreview>, TeamRefusal> = Effect.fnUntraced(
  function* ({ actor, team }) {
    const sql = yield* SqlClient.SqlClient
    yield* requireRole((yield* ownTeam(actor, team)).role, "invite")
    return yield* invitesWhere(
      sql`team = ${team} AND state = 'open' AND expires_at > ${yield* Clock.currentTimeMillis}`,
    )
  },
)

export const previewInvite: (code: Redacted.Redacted) => Query<InvitePreview, InviteRefused> = Effect.fnUntraced(
  function* (code) {
    const [invite] = yield* invitesWhere((yield* SqlClient.SqlClient)`code_hash = ${hashOf(code)}`)
    return invite?.state === "open" ? invite : yield* new InviteRefused({ reason: invite?.state ?? "unknown" })
  },
)

export const invite: (act: Act, days?: number) => Query<NewInvite, TeamRefusal | LimitReached> = Effect.fnUntraced(
  function* (act, days = USUAL_INVITE_DAYS) {
    const sql = yield* SqlClient.SqlClient
    const { actor, team } = act
    yield* lockTeamFor(act, "invite")
    if ((yield* openInvites(act)).length >= TEAM_LIMITS.openInvites) {
      return yield* new LimitReached({ limit: "openInvites" })
    }
    const code = Redacted.make(randomId())
    const expiresAt = (yield* Clock.currentTimeMillis) + Duration.toMillis(Duration.days(days))
    const row = { id: randomId(), code_hash: hashOf(code), team, inviter: actor, expires_at: expiresAt }
    yield* sql`INSERT INTO invites ${sql.insert(row)}`
    yield* audit([{ action: "invited", actor, team }])
    return { ...(yield* Effect.catchTag(previewInvite(code), "InviteRefused", Effect.die)), code }
  },
)

export const revokeInvite: (act: Act, id: InviteId) => Query<void, TeamRefusal> = Effect.fnUntraced(
  function* (act, id) {
    const sql = yield* SqlClient.SqlClient
    yield* lockTeamFor(act, "invite")
    const revoked = yield* sql`
    UPDATE invites SET state = 'revoked' WHERE id = ${id} AND team = ${act.team} AND state = 'open' RETURNING id`
    if (revoked.length === 0) return yield* new NotFound({ what: "invite" })
    yield* audit([{ action: "inviteRevoked", actor: act.actor, team: act.team }])
  },
)

export const join: (user: UserId, code: Redacted.Redacted) => Query<Team, InviteRefused | LimitReached | NotFound> =
  Effect.fnUntraced(function* (user, code) {
    const sql = yield* SqlClient.SqlClient
    yield* lockScopes([(yield* previewInvite(code)).team.id])
    // Someone else may have spent it while this waited for the lock.
    const { id, team } = yield* previewInvite(code)
    if ((yield* teamsOf(user)).some((own) => own.id === team.id)) {
      return yield* new InviteRefused({ reason: "alreadyMember" })
    }
    yield* sql`UPDATE invites SET state = 'spent' WHERE id = ${id}`
    return yield* addMember(team.id, user, "member")
  })
