import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { hash, randomBytes } from "node:crypto"
import { isPassword, isUserName, PASSWORD_LENGTH } from "../domain/credentials.ts"
import { randomId } from "../domain/digest.ts"
import { UserId } from "../domain/recordIds.ts"
import { foldTyped } from "../domain/text.ts"
import { type Credentials, type PasswordChange, type Session, User } from "../protocol/accounts.ts"
import { NotSignedIn, type RateLimited, WrongCredentials } from "../protocol/errors.ts"
import type { Caller } from "../protocol/SyncApi.ts"
import { prepared } from "../sql/prepared.ts"
import { firstRowOf } from "../sql/rows.ts"
import { returnGuess, takeGuess } from "./guessLimit.ts"
import { hashPassword, passwordFits } from "./passwords.ts"
import { inScope } from "./repo/scopes.ts"

export class InvalidUserName extends Schema.TaggedError<InvalidUserName>()("InvalidUserName", {}) {}

export class UserExists extends Schema.TaggedError<UserExists>()("UserExists", { user: Schema.String }) {}

export class UnfitPassword extends Schema.TaggedError<UnfitPassword>()("UnfitPassword", {
  shortest: Schema.Number,
  longest: Schema.Number,
}) {}

export type AddUserError = InvalidUserName | UserExists | UnfitPassword | SqlError
type Refusal = WrongCredentials | RateLimited | SqlError
type Profile = Effect.Effect<User & { readonly usedBytes: number }, NotSignedIn | SqlError>

/** Users and their sessions. Only hashes of passwords and tokens are stored. */
export class SignIn extends Context.Tag("ally/SignIn")<
  SignIn,
  {
    /** For the operator or an invite: there is no open sign-up. If `admit` fails, no user is made. */
    readonly addUser: <E = never>(
      name: string,
      password: Redacted.Redacted,
      admit?: (user: User) => Effect.Effect<unknown, E>,
    ) => Effect.Effect<User, AddUserError | E>
    /** Starts a session. An unknown or disabled name gets the same answer as a wrong password, after the same work. */
    readonly signIn: (credentials: Credentials, address: string) => Effect.Effect<Omit<Session, "serverId">, Refusal>
    /** Whose session the token is, at this moment. */
    readonly authenticate: (token: Redacted.Redacted) => Effect.Effect<Caller["Type"], NotSignedIn | SqlError>
    /** Fails once the session has ended. */
    readonly confirm: (caller: Caller["Type"]) => Effect.Effect<void, NotSignedIn | SqlError>
    readonly signOut: (caller: Caller["Type"]) => Effect.Effect<void, SqlError>
    /** Also ends every session of the account but the caller's. */
    readonly changePassword: (
      caller: Caller["Type"],
      change: PasswordChange,
      address: string,
    ) => Effect.Effect<void, Refusal | UnfitPassword | NotSignedIn>
    readonly me: (user: UserId) => Profile
    /** Changes what others see. The name to sign in with stays. */
    readonly rename: (user: UserId, displayName: string) => Profile
  }
>() {}

export const hashIfFit = (password: Redacted.Redacted): Effect.Effect<string, UnfitPassword> =>
  isPassword(Redacted.value(password)) ? hashPassword(password) : new UnfitPassword(PASSWORD_LENGTH)

const sessionOf = (token: Redacted.Redacted): string => hash("sha256", Redacted.value(token))

const UserRow = Schema.Struct({ ...User.fields, passwordHash: Schema.String })
const userRow = firstRowOf(UserRow)
const profileRow = firstRowOf(Schema.Struct({ ...User.fields, usedBytes: Schema.Number }))
const ownerRow = firstRowOf(Schema.Struct({ owner: UserId, usedAt: Schema.Number }))

/** Often enough to tell a session that is in use from one to prune. */
const NOTE_USE_EVERY_MILLIS = 24 * 60 * 60 * 1000

export const make: Effect.Effect<SignIn["Type"], never, SqlClient.SqlClient> = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient
  const withSql = Effect.provideService(SqlClient.SqlClient, sql)

  const userNamed = (name: string): ReturnType<typeof userRow> =>
    userRow(sql`SELECT id, name, display_name, password_hash FROM users WHERE name = ${name} AND disabled = 0`)

  const checkPassword = Effect.fn("SignIn.checkPassword")(function* ({ name, password }: Credentials, address: string) {
    const found = yield* userNamed(name)
    // Counted before the hash, or guesses sent together would all get through.
    yield* withSql(takeGuess(name, address))
    if (!(yield* passwordFits(password, found?.passwordHash)) || !found) return yield* new WrongCredentials()
    yield* withSql(returnGuess(name, address))
    return found
  })

  /** A hash takes long enough for the password to change meanwhile, so what rests on it looks again under the lock. */
  const ifPasswordUnchanged = (
    checked: typeof UserRow.Type,
    work: Effect.Effect<unknown, SqlError>,
  ): Effect.Effect<void, WrongCredentials | SqlError> =>
    inScope(checked.id, () =>
      Effect.gen(function* () {
        if ((yield* userNamed(checked.name))?.passwordHash !== checked.passwordHash)
          return yield* new WrongCredentials()
        yield* work
      }),
    ).pipe(withSql)

  const addUser = Effect.fn("SignIn.addUser")(function* <E>(
    typed: string,
    password: Redacted.Redacted,
    admit?: (user: User) => Effect.Effect<unknown, E>,
  ) {
    const user = { id: UserId.make(randomId()), name: foldTyped(typed), displayName: typed.normalize("NFKC").trim() }
    if (!isUserName(typed)) return yield* new InvalidUserName()
    const passwordHash = yield* hashIfFit(password)
    const now = yield* Clock.currentTimeMillis
    yield* Effect.gen(function* () {
      const added = yield* sql`
        INSERT INTO users (id, name, display_name, password_hash, created_at)
        VALUES (${user.id}, ${user.name}, ${user.displayName}, ${passwordHash}, ${now})
        ON CONFLICT (name) DO NOTHING RETURNING id`
      if (added.length === 0) return yield* new UserExists({ user: user.name })
      yield* sql`INSERT INTO scopes (id) VALUES (${user.id})`
      if (admit) yield* admit(user)
    }).pipe(sql.withTransaction)
    return user
  })

  const signIn = Effect.fn("SignIn.signIn")(function* ({ name, password }: Credentials, address: string) {
    const token = Redacted.make(randomBytes(32).toString("base64url"))
    const now = yield* Clock.currentTimeMillis
    const checked = yield* checkPassword({ name: foldTyped(name), password }, address)
    yield* ifPasswordUnchanged(
      checked,
      sql`INSERT INTO sessions (token_hash, owner, created_at) VALUES (${sessionOf(token)}, ${checked.id}, ${now})`,
    )
    return { token, user: Struct.omit(checked, "passwordHash") }
  })

  const callerOf = Effect.fn("SignIn.callerOf")(function* (session: string) {
    const row = yield* ownerRow(
      prepared(sql`SELECT owner, coalesce(used_at, created_at) AS used_at FROM sessions WHERE token_hash = ${session}`),
    )
    const now = yield* Clock.currentTimeMillis
    if (row && now - row.usedAt > NOTE_USE_EVERY_MILLIS) {
      // Reading goes on while the database takes no writes.
      yield* Effect.ignore(sql`UPDATE sessions SET used_at = ${now} WHERE token_hash = ${session}`)
    }
    return row ? { user: row.owner, session } : yield* new NotSignedIn()
  })

  const signOut = Effect.fn("SignIn.signOut")(function* ({ session }: Caller["Type"]) {
    yield* sql`DELETE FROM sessions WHERE token_hash = ${session}`
  })

  const me = Effect.fn("SignIn.me")(function* (user: UserId) {
    const row = yield* profileRow(sql`
      SELECT id, name, display_name, used_bytes FROM users JOIN scopes USING (id) WHERE id = ${user}`)
    return row ?? (yield* new NotSignedIn())
  })

  const changePassword = Effect.fn("SignIn.changePassword")(function* (
    { user, session }: Caller["Type"],
    { current, next }: PasswordChange,
    address: string,
  ) {
    const { name } = yield* me(user)
    const checked = yield* checkPassword({ name, password: current }, address)
    const passwordHash = yield* hashIfFit(next)
    yield* ifPasswordUnchanged(
      checked,
      Effect.zipRight(
        sql`UPDATE users SET password_hash = ${passwordHash} WHERE id = ${user}`,
        sql`DELETE FROM sessions WHERE owner = ${user} AND token_hash <> ${session}`,
      ),
    )
  })

  const rename = Effect.fn("SignIn.rename")(function* (user: UserId, displayName: string) {
    yield* sql`UPDATE users SET display_name = ${displayName} WHERE id = ${user}`
    return yield* me(user)
  })

  return {
    addUser,
    signIn,
    authenticate: (token) => callerOf(sessionOf(token)),
    confirm: ({ session }) => Effect.asVoid(callerOf(session)),
    signOut,
    changePassword,
    me,
    rename,
  }
})

export const layer: Layer.Layer<SignIn, never, SqlClient.SqlClient> = Layer.effect(SignIn, make)
