/**
 * Whether a server's database may be served. A backup may have missed a revocation, and a database that was moved has
 * a successor, so each says what it is, and neither is served by mistake.
 */
import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { statements } from "./migrate.ts"
import { firstRowOf, rowsOf } from "./rows.ts"

type Query<A> = Effect.Effect<A, SqlError, SqlClient.SqlClient>

/** A SQLite file keeps its place in this list as its `user_version`. */
const STANDINGS = ["live", "backup", "moved"] as const
export type Standing = (typeof STANDINGS)[number]

export const markFile = (standing: Standing): string => `PRAGMA user_version = ${STANDINGS.indexOf(standing)}`

/** pg_dump carries a table's comment along, but neither of these. Replication and pg_upgrade keep all three. */
const BIRTHMARK = `(SELECT tableoid::text || ' ' || xmin::text FROM effect_sql_migrations WHERE migration_id = 1)`

const markRow = firstRowOf(Schema.Struct({ mark: Schema.Number }))
const nameRows = rowsOf(Schema.Struct({ name: Schema.String }))

export const standing: Query<Standing> = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient
  const row = yield* markRow(
    sql.onDialectOrElse({
      pg: () =>
        sql`SELECT (obj_description('server'::regclass, 'pg_class') IS DISTINCT FROM ${sql.literal(BIRTHMARK)})::int AS mark`,
      orElse: () => sql`SELECT user_version AS mark FROM pragma_user_version`,
    }),
  )
  return STANDINGS[row?.mark ?? 0] ?? "backup"
})

export const tableNames: Query<ReadonlyArray<string>> = Effect.flatMap(SqlClient.SqlClient, (sql) =>
  nameRows(
    sql.onDialectOrElse({
      pg: () => sql`SELECT tablename AS name FROM pg_tables WHERE schemaname = current_schema() ORDER BY 1`,
      orElse: () => sql`SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY 1`,
    }),
  ),
).pipe(Effect.map((rows) => rows.map(({ name }) => name)))

/** Every table, whenever it was added, but for the search index and the list of migrations, which can be made anew. */
export const recordTables: Query<ReadonlyArray<string>> = Effect.map(tableNames, (names) =>
  names.filter((name) => !name.startsWith("search_") && name !== "effect_sql_migrations"),
)

const WRITES = ["INSERT", "UPDATE", "DELETE"]

/** Makes every write to a SQLite file fail from the commit on, in a server that is already running too. */
export const markMoved: Query<void> = Effect.gen(function* () {
  const triggers = (yield* recordTables).flatMap((table) =>
    WRITES.map(
      (write) => `CREATE TRIGGER IF NOT EXISTS "moved ${table} ${write}" BEFORE ${write} ON "${table}"
        BEGIN SELECT RAISE(ABORT, 'the database has moved'); END`,
    ),
  )
  yield* statements(...triggers, markFile("moved"))
})

export const markLive: Query<void> = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient
  yield* sql.onDialectOrElse({
    pg: () => statements(`DO $$ BEGIN EXECUTE format('COMMENT ON TABLE server IS %L', ${BIRTHMARK}); END $$`),
    orElse: () =>
      Effect.flatMap(nameRows(sql`SELECT name FROM sqlite_master WHERE name GLOB 'moved *'`), (triggers) =>
        statements(...triggers.map(({ name }) => `DROP TRIGGER "${name}"`), markFile("live")),
      ),
  })
})
