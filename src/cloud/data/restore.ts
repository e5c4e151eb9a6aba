/** A backup knows nothing of what was taken back after it was made, so a restore ends all that gives access. */
import * as SqlClient from "@effect/sql/SqlClient"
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
import { isFile, nameOf, upToDate } from "../../sql/ServerDatabase.ts"
import { draft, isInUse, moveAside, publish, timeStamp, writing } from "../../sql/snapshot.ts"
import { markLive } from "../../sql/standing.ts"
import { suspendShares } from "../repo/endShares.ts"
import { lockScopes, type Query } from "../repo/scopes.ts"
import { DatabaseInUse, type DataJob, UsePostgresTools } from "./errors.ts"
import { requireServerDatabase } from "./existing.ts"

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
  /** These are as the backup has them, and only a person can know which of them had been removed since. */
  readonly users: ReadonlyArray<string>
  readonly members: ReadonlyArray<typeof Member.Type>
  readonly devices: ReadonlyArray<typeof Device.Type>
}

const userRows = rowsOf(Schema.Struct({ id: UserId, name: Schema.String }))

const endAccess: Query<Restored> = Effect.gen(function* () {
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
    users: users.map(({ name }) => name),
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

const inOneTransaction = Effect.fnUntraced(function* <A>(database: string, work: Query<A>) {
  yield* requireServerDatabase(database)
  yield* refuseInUse(database)
  const sql = yield* upToDate(database)
  return yield* Effect.provideService(sql.withTransaction(work), SqlClient.SqlClient, sql)
}, Effect.scoped)

/** For a database that already holds a backup, put there by pg_restore or any other means. */
export const restoreInPlace = (database: string): DataJob<Restored> => inOneTransaction(database, endAccess)

/** For a database that has missed nothing. It may be served as it is. */
export const acceptAsLatest = (database: string): DataJob<void> => inOneTransaction(database, markLive)

/** Puts a backup in a SQLite database's place, once it is safe to serve. `replaced` is where the old file went. */
export const restoreFrom: (
  backup: string,
  database: string,
) => DataJob<Restored & { readonly replaced: string | null }> = Effect.fn("restoreFrom")(function* (backup, database) {
  if (!isFile(database)) return yield* new UsePostgresTools({ job: "restore", database: nameOf(database) })
  yield* requireServerDatabase(backup)
  yield* writing(database, () => mkdirSync(dirname(database), { recursive: true, mode: 0o700 }))
  const partial = yield* draft(backup, database)
  const restored = yield* restoreInPlace(partial)
  yield* refuseInUse(database)
  const aside = `${database}.replaced-${timeStamp(yield* Clock.currentTimeMillis)}`
  const replaced = existsSync(database) ? aside : null
  yield* Effect.uninterruptible(Effect.zipRight(moveAside(database, aside), publish(partial, database)))
  return { ...restored, replaced }
}, Effect.scoped)
