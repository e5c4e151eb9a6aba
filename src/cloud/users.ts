/** What the operator does to an account. It works on the database, so it holds on every replica. */
import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import type { Redacted } from "effect/Redacted"
import * as Schema from "effect/Schema"
import { TeamId, UserId } from "../domain/recordIds.ts"
import { foldTyped } from "../domain/text.ts"
import type { User } from "../protocol/accounts.ts"
import type { TeamName } from "../protocol/teams.ts"
import type { DatabaseNotLive, DatabaseTooNew, DatabaseUnreadable } from "../sql/errors.ts"
import { firstRowOf, Flag, rowsOf } from "../sql/rows.ts"
import type { NoServerDatabase } from "./data/errors.ts"
import { requireServerDatabase } from "./data/existing.ts"
import { forgetGuesses } from "./guessLimit.ts"
import { audit } from "./repo/audit.ts"
import { suspendShares } from "./repo/endShares.ts"
import { lockTeamsOf } from "./repo/grants.ts"
import { ownerlessTeams, teamsOf } from "./repo/members.ts"
import { inScope, type Query } from "./repo/scopes.ts"
import * as ServerDatabase from "./ServerDatabase.ts"
import * as SignIn from "./SignIn.ts"

export class UnknownUser extends Schema.TaggedError<UnknownUser>()("UnknownUser", { user: Schema.String }) {}

const Account = Schema.Struct({
  id: UserId,
  name: Schema.String,
  disabled: Flag,
  usedBytes: Schema.Number,
  sessions: Schema.Number,
  lastSyncAt: Schema.NullOr(Schema.Number),
})
export type Account = typeof Account.Type

/** The account as it is afterwards, and how many sessions and invites ended. */
export interface Outcome {
  readonly name: string
  readonly disabled: boolean
  readonly endedSessions: number
  readonly revokedInvites: number
}

/** Nobody can change the roles in such a team, or dissolve it. */
export interface Ownerless {
  readonly ownerlessTeams: ReadonlyArray<TeamName>
}

const accountRows = rowsOf(Account)
const namedRow = firstRowOf(Account.pick("id", "name", "disabled"))
const teamRows = rowsOf(Schema.Struct({ team: TeamId }))

const listUsers: Query<ReadonlyArray<Account>> = Effect.flatMap(SqlClient.SqlClient, (sql) =>
  accountRows(sql`
    SELECT u.id, name, disabled, used_bytes, (SELECT count(*) FROM sessions WHERE owner = u.id) AS sessions,
      (SELECT max(last_seen_at) FROM devices WHERE owner = u.id) AS last_sync_at
    FROM users u JOIN scopes s ON s.id = u.id ORDER BY name`),
)

const userNamed = Effect.fnUntraced(function* (typed: string) {
  const sql = yield* SqlClient.SqlClient
  const name = foldTyped(typed)
  const found = yield* namedRow(sql`SELECT id, name, disabled FROM users WHERE name = ${name}`)
  return found ?? (yield* new UnknownUser({ user: name }))
})

/** Whoever had the account may have kept an invite as a way back in, or be about to confirm a plan. */
const shutOut = Effect.fnUntraced(function* (user: UserId) {
  const sql = yield* SqlClient.SqlClient
  yield* lockTeamsOf(user)
  yield* sql`DELETE FROM plans WHERE owner = ${user}`
  const sessions = yield* sql`DELETE FROM sessions WHERE owner = ${user} RETURNING owner`
  const invites = yield* teamRows(sql`
    UPDATE invites SET state = 'revoked' WHERE inviter = ${user} AND state = 'open' RETURNING team`)
  yield* audit(invites.map(({ team }) => ({ action: "inviteRevoked", actor: user, team })))
  return { endedSessions: sessions.length, revokedInvites: invites.length }
})

const resetPassword: (name: string, password: Redacted) => Query<Outcome, UnknownUser | SignIn.UnfitPassword> =
  Effect.fn("resetPassword")(function* (typed, password) {
    const sql = yield* SqlClient.SqlClient
    const { id, name, disabled } = yield* userNamed(typed)
    const passwordHash = yield* SignIn.hashIfFit(password)
    const ended = yield* inScope(id, () =>
      Effect.zipRight(sql`UPDATE users SET password_hash = ${passwordHash} WHERE id = ${id}`, shutOut(id)),
    )
    // Someone who forgot a password has usually spent their guesses.
    yield* forgetGuesses(name)
    return { name, disabled, ...ended }
  })

/** Shares end too, since their author could no longer take them back. */
const disableUser: (name: string) => Query<Outcome & Ownerless, UnknownUser> = Effect.fn("disableUser")(
  function* (typed) {
    const sql = yield* SqlClient.SqlClient
    const { id, name } = yield* userNamed(typed)
    const ended = yield* inScope(id, () =>
      sql`UPDATE users SET disabled = 1 WHERE id = ${id}`.pipe(
        Effect.zipRight(suspendShares(id)),
        Effect.zipRight(shutOut(id)),
      ),
    )
    const owned = (yield* teamsOf(id)).flatMap((team) => (team.role === "owner" ? team.id : []))
    const left = (yield* ownerlessTeams).filter((team) => owned.includes(team.id))
    return { name, disabled: true, ...ended, ownerlessTeams: left }
  },
)

const enableUser: (name: string) => Query<string, UnknownUser> = Effect.fn("enableUser")(function* (typed) {
  const sql = yield* SqlClient.SqlClient
  const { id, name, disabled } = yield* userNamed(typed)
  // An invite whose request was in flight at the disabling must not come to life now.
  if (disabled)
    yield* inScope(id, () => Effect.zipRight(shutOut(id), sql`UPDATE users SET disabled = 0 WHERE id = ${id}`))
  yield* forgetGuesses(name)
  return name
})

type DatabaseError = DatabaseUnreadable | DatabaseTooNew | DatabaseNotLive | SqlError

type OnExisting<A, E = never> = Effect.Effect<A, E | NoServerDatabase | DatabaseError>

export interface UserActions {
  readonly add: (name: string, password: Redacted) => Effect.Effect<User, SignIn.AddUserError | DatabaseError>
  readonly list: OnExisting<{ readonly users: ReadonlyArray<Account> } & Ownerless>
  readonly resetPassword: (name: string, password: Redacted) => OnExisting<Outcome, UnknownUser | SignIn.UnfitPassword>
  readonly disable: (name: string) => OnExisting<Outcome & Ownerless, UnknownUser>
  readonly enable: (name: string) => OnExisting<string, UnknownUser>
}

/** Each action opens the database for itself. Only adding a user may make one. */
export const usersIn = (database: string): UserActions => {
  const onDatabase = Effect.provide(ServerDatabase.layer(database))
  const onExisting = <A, E>(work: Query<A, E>) => Effect.zipRight(requireServerDatabase(database), onDatabase(work))
  return {
    add: (name, password) => onDatabase(Effect.flatMap(SignIn.make, ({ addUser }) => addUser(name, password))),
    list: onExisting(Effect.all({ users: listUsers, ownerlessTeams })),
    resetPassword: (name, password) => onExisting(resetPassword(name, password)),
    disable: (name) => onExisting(disableUser(name)),
    enable: (name) => onExisting(enableUser(name)),
  }
}
