/** What the operator does to an account. It works on the database, so it holds on every replica. */
import * as SqlClient from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import type { Redacted } from "effect/Redacted"
import * as Schema from "effect/Schema"
import { TeamId, UserId } from "../domain/recordIds.ts"
import { foldTyped } from "../domain/text.ts"
import { firstRowOf, Flag, rowsOf } from "../sql/rows.ts"
import { forgetGuesses } from "./guessLimit.ts"
import { audit } from "./repo/audit.ts"
import { suspendShares } from "./repo/endShares.ts"
import { lockTeamsOf } from "./repo/grants.ts"
import { inScope, type Query } from "./repo/scopes.ts"
import { hashIfFit, type UnfitPassword } from "./SignIn.ts"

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

const accountRows = rowsOf(Account)
const namedRow = firstRowOf(Account.pick("id", "name", "disabled"))
const teamRows = rowsOf(Schema.Struct({ team: TeamId }))

export const listUsers: Query<ReadonlyArray<Account>> = Effect.flatMap(SqlClient.SqlClient, (sql) =>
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

export const resetPassword: (name: string, password: Redacted) => Query<Outcome, UnknownUser | UnfitPassword> =
  Effect.fn("resetPassword")(function* (typed, password) {
    const sql = yield* SqlClient.SqlClient
    const { id, name, disabled } = yield* userNamed(typed)
    const passwordHash = yield* hashIfFit(password)
    const ended = yield* inScope(id, () =>
      Effect.zipRight(sql`UPDATE users SET password_hash = ${passwordHash} WHERE id = ${id}`, shutOut(id)),
    )
    // Someone who forgot a password has usually spent their guesses.
    yield* forgetGuesses(name)
    return { name, disabled, ...ended }
  })

/** Shares end too, since their author could no longer take them back. */
export const disableUser: (name: string) => Query<Outcome, UnknownUser> = Effect.fn("disableUser")(function* (typed) {
  const sql = yield* SqlClient.SqlClient
  const { id, name } = yield* userNamed(typed)
  const ended = yield* inScope(id, () =>
    sql`UPDATE users SET disabled = 1 WHERE id = ${id}`.pipe(
      Effect.zipRight(suspendShares(id)),
      Effect.zipRight(shutOut(id)),
    ),
  )
  return { name, disabled: true, ...ended }
})

export const enableUser: (name: string) => Query<string, UnknownUser> = Effect.fn("enableUser")(function* (typed) {
  const sql = yield* SqlClient.SqlClient
  const { id, name, disabled } = yield* userNamed(typed)
  // An invite whose request was in flight at the disabling must not come to life now.
  if (disabled)
    yield* inScope(id, () => Effect.zipRight(shutOut(id), sql`UPDATE users SET disabled = 0 WHERE id = ${id}`))
  yield* forgetGuesses(name)
  return name
})
