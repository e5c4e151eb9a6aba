import * as Migrator from "@effect/sql/Migrator"
import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import { DatabaseTooNew, DatabaseUnreadable, rootReason } from "./errors.ts"
import { firstRowOf } from "./rows.ts"

export type Migration = Effect.Effect<void, SqlError, SqlClient.SqlClient>

/** Keys are `<version>_<name>`, numbered from 1 without gaps. */
export type Migrations = Readonly<Record<string, Migration>>

export const statements = (...ddl: ReadonlyArray<string>): Migration =>
  Effect.flatMap(SqlClient.SqlClient, (sql) =>
    Effect.forEach(ddl, (statement) => sql.unsafe(statement).unprepared, { discard: true }),
  )

const versionRow = firstRowOf(Schema.Struct({ version: Schema.NullOr(Schema.Number) }))

export const storedVersion: Effect.Effect<number, SqlError, SqlClient.SqlClient> = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient
  const tables = yield* sql.onDialectOrElse({
    pg: () => sql`SELECT 1 WHERE to_regclass('effect_sql_migrations') IS NOT NULL`,
    orElse: () => sql`SELECT 1 FROM sqlite_master WHERE name = 'effect_sql_migrations'`,
  })
  if (tables.length === 0) return 0
  return (yield* versionRow(sql`SELECT max(migration_id) AS version FROM effect_sql_migrations`))?.version ?? 0
})

/** PostgreSQL fails one of two replicas that create the same table at once, so they take turns. */
const awaitTurn: Effect.Effect<void, SqlError, SqlClient.SqlClient | Scope.Scope> = Effect.gen(function* () {
  const connection = yield* (yield* SqlClient.SqlClient).reserve
  const call = (lock: string) => connection.executeRaw(`SELECT ${lock}(hashtext('ally migrations'))`, [])
  // A connection that cannot unlock is dead, which frees the lock too.
  yield* Effect.acquireRelease(call("pg_advisory_lock"), () => Effect.ignore(call("pg_advisory_unlock")))
})

/** Runs before a database that is not new is changed. Its scope lasts until the change is done. */
export type BeforeUpgrade = (
  version: number,
) => Effect.Effect<void, DatabaseUnreadable, SqlClient.SqlClient | Scope.Scope>

/**
 * Brings a database up to date, takes no write lock when it already is, and refuses one from a newer release. Gives the
 * version that it had.
 */
export const migrate = (
  database: string,
  migrations: Migrations,
  beforeUpgrade: BeforeUpgrade = () => Effect.void,
): Effect.Effect<number, DatabaseTooNew | DatabaseUnreadable, SqlClient.SqlClient> =>
  Effect.gen(function* () {
    const supported = Object.keys(migrations).length
    const version = yield* storedVersion
    if (version > supported) return yield* new DatabaseTooNew({ database, version, supported })
    if (version === supported) return version
    if (version > 0) yield* beforeUpgrade(version)
    yield* (yield* SqlClient.SqlClient).onDialectOrElse({ pg: () => awaitTurn, orElse: () => Effect.void })
    yield* Migrator.make({})({ loader: Migrator.fromRecord(migrations) })
    return version
  }).pipe(
    Effect.scoped,
    Effect.catchAllDefect(Effect.fail),
    Effect.mapError((error) =>
      error instanceof DatabaseTooNew || error instanceof DatabaseUnreadable
        ? error
        : new DatabaseUnreadable({ database, reason: rootReason(error) }),
    ),
  )
