import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import { CollectorId, DeviceId, UserId } from "../domain/recordIds.ts"
import { Halt } from "../domain/stamping.ts"
import { haltOnEnrolling, haltOnLeaving, SyncFailure } from "../domain/syncState.ts"
import type { Session } from "../protocol/accounts.ts"
import { Flag, rowsOf } from "../sql/rows.ts"
import { Spool, type SpoolUnusable } from "./Spool.ts"

export class SignedOut extends Schema.TaggedError<SignedOut>()("SignedOut", {}) {}

const Account = Schema.Struct({
  id: Schema.Number,
  url: Schema.String,
  serverId: Schema.String,
  userId: UserId,
  name: Schema.String,
  /** Null once signed out. */
  token: Schema.NullOr(Schema.Redacted(Schema.String)),
  active: Flag,
  /** Null until sync is enabled. */
  device: Schema.NullOr(DeviceId),
  deviceName: Schema.NullOr(Schema.String),
  deviceEpoch: Schema.Number,
  halt: Schema.NullOr(Halt),
  position: Schema.NullOr(Schema.parseJson(Schema.Struct({ device: Schema.Number, account: Schema.Number }))),
  /** The server's, as of the last check-in. */
  retentionDays: Schema.NullOr(Schema.Number),
  lastUploadAt: Schema.NullOr(Schema.Number),
  lastError: Schema.NullOr(Schema.parseJson(SyncFailure)),
})
export type Account = typeof Account.Type

const Identity = Schema.Struct({ id: CollectorId, secret: Schema.Redacted(Schema.String) })

type ChangeError = SpoolUnusable | SqlError

/** The accounts that this machine has signed in to. One is active, and only its tasks are captured for upload. */
export class Accounts extends Context.Tag("ally/Accounts")<
  Accounts,
  {
    /** Signed in or not, oldest first. */
    readonly all: Effect.Effect<ReadonlyArray<Account>, SqlError>
    /** The active account, if it is signed in. */
    readonly current: Effect.Effect<Account, SignedOut | SqlError>
    /** The same account, as it is now. */
    readonly reread: (account: Account) => Effect.Effect<Account, SqlError>
    /** This collector's id, and the secret that proves it. */
    readonly collector: Effect.Effect<typeof Identity.Type, SqlError>
    /** Keeps the session and makes its account the active one. */
    readonly signIn: (url: string, session: Session) => Effect.Effect<Account, ChangeError>
    /** Makes it the active one. The account that was uploads nothing more until it is resumed. */
    readonly activate: (account: Account) => Effect.Effect<void, ChangeError>
    /** Forgets the token. The account's tasks and queue stay its own. */
    readonly signOut: (account: Account) => Effect.Effect<void, ChangeError>
    /** Notes the device that this collector is in the account. */
    readonly enrol: (account: Account, device: DeviceId, name: string) => Effect.Effect<void, ChangeError>
    /** Changes why the account does not upload, together with whatever `also` writes. */
    readonly halt: (
      account: Account,
      next: (halt: Halt | null) => Halt,
      also: Effect.Effect<void, SqlError>,
    ) => Effect.Effect<void, ChangeError>
    /** Notes why the last sync stopped short, or that it did not. */
    readonly noteFailure: (account: Account, failure: SyncFailure | null) => Effect.Effect<void, SqlError>
  }
>() {}

const accountRows = rowsOf(Account)
const identityRows = rowsOf(Identity)

/** For a row that is never deleted. */
const theOne = <A>([row]: ReadonlyArray<A>): Effect.Effect<A> =>
  row === undefined ? Effect.dieMessage("A row that is never deleted is missing") : Effect.succeed(row)

export const make: Effect.Effect<Accounts["Type"], never, SqlClient.SqlClient | Spool> = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient
  const { changePolicy } = yield* Spool

  const columns = sql`id, url, server_id AS serverId, user_id AS userId, name, token, active, device,
    device_name AS deviceName, device_epoch AS deviceEpoch, halt, position, last_upload_at AS lastUploadAt,
    last_error AS lastError, retention_days AS retentionDays`

  const all = accountRows(sql`SELECT ${columns} FROM accounts ORDER BY id`)

  const current = Effect.flatMap(all, (accounts) => {
    const account = accounts.find(({ active, token }) => active && token !== null)
    return account ? Effect.succeed(account) : new SignedOut()
  })

  const reread = ({ id }: Account): Effect.Effect<Account, SqlError> =>
    Effect.flatMap(accountRows(sql`SELECT ${columns} FROM accounts WHERE id = ${id}`), theOne)

  const collector = Effect.flatMap(identityRows(sql`SELECT id, secret FROM collector`), theOne)

  const leave = ({ id, halt }: Account): Effect.Effect<unknown, SqlError> =>
    sql`UPDATE accounts SET halt = ${haltOnLeaving(halt)} WHERE id = ${id} AND device NOT NULL`

  const makeActive = Effect.fnUntraced(function* ({ id }: Account) {
    for (const other of yield* all) if (other.active && other.id !== id) yield* leave(other)
    yield* sql`UPDATE accounts SET active = 0 WHERE active`
    yield* sql`UPDATE accounts SET active = 1 WHERE id = ${id}`
  })

  const signIn = Effect.fn("Accounts.signIn")(function* (url: string, { token, user, serverId }: Session) {
    const row = { url, server_id: serverId, user_id: user.id, name: user.name, token: Redacted.value(token) }
    const rows = yield* accountRows(sql`
      INSERT INTO accounts ${sql.insert(row)} ON CONFLICT (server_id, user_id)
      DO UPDATE SET url = excluded.url, name = excluded.name, token = excluded.token, last_error = NULL
      RETURNING ${columns}`)
    const account = yield* theOne(rows)
    // The server that was at this address has been replaced, and its tokens are not for this one.
    yield* sql`UPDATE accounts SET token = NULL WHERE url = ${url} AND server_id <> ${serverId}`
    yield* makeActive(account)
    return yield* reread(account)
  }, changePolicy)

  const activate = Effect.fn("Accounts.activate")((account: Account) => changePolicy(makeActive(account)))

  const signOut = Effect.fn("Accounts.signOut")(function* (account: Account) {
    yield* leave(yield* reread(account))
    yield* sql`UPDATE accounts SET token = NULL WHERE id = ${account.id}`
  }, changePolicy)

  const enrol = Effect.fn("Accounts.enrol")(function* (account: Account, device: DeviceId, name: string) {
    const before = yield* reread(account)
    const isNew = before.device !== device
    yield* sql`
      UPDATE accounts SET device = ${device}, device_name = ${name}, halt = ${haltOnEnrolling(before.halt, isNew)}
      ${isNew ? sql`, device_epoch = 0, position = NULL` : sql``} WHERE id = ${account.id}`
  }, changePolicy)

  const halt: Accounts["Type"]["halt"] = Effect.fn("Accounts.halt")(function* (account, next, also) {
    yield* sql`UPDATE accounts SET halt = ${next((yield* reread(account)).halt)} WHERE id = ${account.id}`
    yield* also
  }, changePolicy)

  const noteFailure = Effect.fn("Accounts.noteFailure")(function* ({ id }: Account, failure: SyncFailure | null) {
    const stored = failure && JSON.stringify(failure)
    yield* sql`UPDATE accounts SET last_error = ${stored} WHERE id = ${id} AND last_error IS NOT ${stored}`
  })

  return { all, current, reread, collector, signIn, activate, signOut, enrol, halt, noteFailure }
})

export const layer: Layer.Layer<Accounts, never, SqlClient.SqlClient | Spool> = Layer.effect(Accounts, make)
