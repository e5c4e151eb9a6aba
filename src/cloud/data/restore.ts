/** A backup knows nothing of what was taken back after it was made, so a restore ends all that gives access. */
import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Arr from "effect/Array"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { randomBytes } from "node:crypto"
import { existsSync, mkdirSync } from "node:fs"
import { dirname } from "node:path"
import { UserId } from "../../domain/recordIds.ts"
import { Role } from "../../domain/teamRules.ts"
import { rowsOf } from "../../sql/rows.ts"
import { isFile, nameOf, upToDate } from "../ServerDatabase.ts"
import { draft, isInUse, moveAside, publish, timeStamp, writing } from "../../sql/snapshot.ts"
import { markLive } from "../../sql/standing.ts"
import { suspendShares } from "../repo/endShares.ts"
import { lockScopes } from "../repo/scopes.ts"
import * as SearchIndex from "../SearchIndex.ts"
import { DatabaseInUse, type DataJob, UsePostgresTools } from "./errors.ts"
import { requireServerDatabase } from "./existing.ts"
import { type Repeated, repeatWithdrawals, type Withdrawals, withdrawalsIn } from "./withdrawals.ts"

const Ended = Schema.Struct({
  grants: Schema.Number,
  routes: Schema.Number,
  sessions: Schema.Number,
  invites: Schema.Number,
})
const Member = Schema.Struct({ team: Schema.String, user: Schema.String, role: Role })
const Device = Schema.Struct({ user: Schema.String, name: Schema.String, state: Schema.String })

export interface Restored {
  readonly ended: typeof Ended.Type
  /** Null without a former database to read. */
  readonly repeated: Repeated | null
  /** Who has access now, for a person to check. */
  readonly users: ReadonlyArray<string>
  readonly members: ReadonlyArray<typeof Member.Type>
  readonly devices: ReadonlyArray<typeof Device.Type>
}

const userRows = rowsOf(Schema.Struct({ id: UserId, name: Schema.String }))

type Work<A> = Effect.Effect<A, SqlError, SqlClient.SqlClient | SearchIndex.SearchIndex>

const endAccess: (since: Withdrawals | null) => Work<Restored> = Effect.fnUntraced(function* (since) {
  const sql = yield* SqlClient.SqlClient
  yield* markLive
  const users = yield* userRows(sql`SELECT id, name FROM users ORDER BY name`)
  const ended = yield* rowsOf(Ended)(sql`
    SELECT (SELECT count(*) FROM grants WHERE state = 'live') AS grants,
      (SELECT count(*) FROM routes WHERE state <> 'ended') AS routes,
      (SELECT count(*) FROM sessions) AS sessions, (SELECT count(*) FROM invites WHERE state = 'open') AS invites`)
  for (const { id } of users) yield* Effect.zipRight(lockScopes([id]), suspendShares(id))
  yield* sql`DELETE FROM sessions`
  yield* sql`DELETE FROM plans`
  yield* sql`DELETE FROM imports`
  yield* sql`UPDATE invites SET state = 'revoked' WHERE state = 'open'`
  yield* sql`UPDATE devices SET lease_holder = NULL, lease_until = 0`
  // Feeds will use the lost numbers again, for other changes.
  yield* sql`UPDATE server SET cursor_key = ${randomBytes(32).toString("hex")}`
  return {
    ended: Arr.unsafeGet(ended, 0),
    repeated: since && (yield* repeatWithdrawals(since)),
    users: (yield* userRows(sql`SELECT id, name FROM users WHERE disabled = 0 ORDER BY name`)).map(({ name }) => name),
    members: yield* rowsOf(Member)(sql`
      SELECT t.name AS team, u.name AS "user", role FROM memberships JOIN teams t ON t.id = team JOIN users u ON u.id = member
      WHERE role IS NOT NULL ORDER BY t.name, t.id, u.name`),
    devices: yield* rowsOf(Device)(sql`
      SELECT u.name AS "user", d.name, d.state FROM devices d JOIN users u ON u.id = d.owner
      WHERE d.state <> 'revoked' ORDER BY u.name, d.name`),
  }
})

const refuseInUse = (database: string): Effect.Effect<void, DatabaseInUse> =>
  Effect.suspend(() => (isFile(database) && isInUse(database) ? new DatabaseInUse({ database }) : Effect.void))

const inOneTransaction = Effect.fnUntraced(function* <A>(database: string, work: Work<A>) {
  yield* requireServerDatabase(database)
  yield* refuseInUse(database)
  const sql = yield* upToDate(database)
  return yield* sql
    .withTransaction(work)
    .pipe(
      Effect.provideServiceEffect(SearchIndex.SearchIndex, SearchIndex.make),
      Effect.provideService(SqlClient.SqlClient, sql),
    )
}, Effect.scoped)

/** For a database that already holds a backup, put there by pg_restore or any other means. */
export const restoreInPlace: (database: string, former: string | undefined) => DataJob<Restored> = Effect.fn(
  "restoreInPlace",
)(function* (database, former) {
  const since = former === undefined ? null : yield* withdrawalsIn(former)
  return yield* inOneTransaction(database, endAccess(since))
})

/** For a database that has missed nothing. It may be served as it is. */
export const acceptAsLatest = (database: string): DataJob<void> => inOneTransaction(database, markLive)

/** Puts a backup in a SQLite database's place, once it is safe to serve. `replaced` is where the old file went. */
export const restoreFrom: (
  backup: string,
  database: string,
  former: string | undefined,
) => DataJob<Restored & { readonly replaced: string | null }> = Effect.fn("restoreFrom")(function* (
  backup,
  database,
  former,
) {
  if (!isFile(database)) return yield* new UsePostgresTools({ job: "restore", database: nameOf(database) })
  yield* requireServerDatabase(backup)
  yield* writing(database, () => mkdirSync(dirname(database), { recursive: true, mode: 0o700 }))
  // Before it is read, or a server could take a deletion afterwards.
  yield* refuseInUse(database)
  // Damage is the usual reason to restore.
  const since = yield* former === undefined
    ? Effect.orElseSucceed(withdrawalsIn(database), () => null)
    : withdrawalsIn(former)
  const partial = yield* draft(backup, database)
  const restored = yield* inOneTransaction(partial, endAccess(since))
  yield* refuseInUse(database)
  const aside = `${database}.replaced-${timeStamp(yield* Clock.currentTimeMillis)}`
  const replaced = existsSync(database) ? aside : null
  yield* Effect.uninterruptible(Effect.zipRight(moveAside(database, aside), publish(partial, database)))
  return { ...restored, replaced }
}, Effect.scoped)
