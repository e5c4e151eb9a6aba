import * as Migrator from "@effect/sql/Migrator"
import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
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

const storedVersion: Effect.Effect<number, SqlError, SqlClient.SqlClient> = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient
  const tables = yield* sql`SELECT 1 FROM sqlite_master WHERE name = 'effect_sql_migrations'`
  if (tables.length === 0) return 0
  return (yield* versionRow(sql`SELECT max(migration_id) AS version FROM effect_sql_migrations`))?.version ?? 0
})

/** Brings a database up to date, takes no write lock when it already is, and refuses one from a newer release. */
export const migrate = (
  database: string,
  migrations: Migrations,
): Effect.Effect<void, DatabaseTooNew | DatabaseUnreadable, SqlClient.SqlClient> =>
  Effect.gen(function* () {
    const supported = Object.keys(migrations).length
    const version = yield* storedVersion
    if (version > supported) return yield* new DatabaseTooNew({ database, version, supported })
    if (version < supported) yield* Migrator.make({})({ loader: Migrator.fromRecord(migrations) })
  }).pipe(
    Effect.catchAllDefect(Effect.fail),
    Effect.mapError((error) =>
      error instanceof DatabaseTooNew ? error : new DatabaseUnreadable({ database, reason: rootReason(error) }),
    ),
  )
