import * as SqlClient from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import { snakeToCamel } from "effect/String"
import { isLoopback } from "../domain/serverAddress.ts"
import { DatabaseNotLive, type DatabaseTooNew, DatabaseUnreadable, rootReason } from "../sql/errors.ts"
import { migrate, type Migrations } from "../sql/migrate.ts"
import { records } from "../sql/server/records.ts"
import { search } from "../sql/server/search.ts"
import { teams } from "../sql/server/teams.ts"
import { upkeep } from "../sql/server/upkeep.ts"
import { openSqlite } from "../sql/sqlite.ts"
import { standing } from "../sql/standing.ts"

const migrations: Migrations = { "1_records": records, "2_search": search, "3_teams": teams, "4_upkeep": upkeep }

export const isPostgres = (url: string): boolean => /^postgres(ql)?:\/\//i.test(url)

/** A mistyped URL or a `key=value` connection string must not become the name of a new file. */
export const isFile = (url: string): boolean => !/:\/\/|^postgres(ql)?:|(^|\s)(host|password|dbname)=/i.test(url)

/** What errors and logs call a database. A URL may hold a password before its host or in its query. */
export const nameOf = (url: string): string => {
  if (isFile(url)) return url
  const parsed = URL.canParse(url) ? new URL(url) : undefined
  // An `@` after the host means that an unescaped password was read as the host and path.
  const understood = parsed?.host && !`${parsed.pathname}${parsed.search}${parsed.hash}`.includes("@")
  return understood ? `${parsed.protocol}//${parsed.host}${parsed.pathname}` : "the database's URL"
}

/** On both engines, result names are camelCase and counts are numbers. */
export const connect = (url: string): Effect.Effect<SqlClient.SqlClient, DatabaseUnreadable, Scope.Scope> => {
  // A busy server rewrites the same index pages again and again, which a longer log copies into the file only once.
  if (isFile(url))
    return Effect.tap(openSqlite(url, snakeToCamel), (sql) => Effect.orDie(sql`PRAGMA wal_autocheckpoint = 8000`))
  if (!isPostgres(url))
    return new DatabaseUnreadable({ database: nameOf(url), reason: "not a file or a postgres:// URL" })
  return Effect.flatMap(
    Effect.promise(() => import("../sql/postgres.ts")),
    ({ openPostgres }) => openPostgres(url, nameOf(url), isLoopback),
  )
}

type OpenError = DatabaseUnreadable | DatabaseTooNew

/** Migrates, and gives the versions before and after. */
export const upgrade = (url: string): Effect.Effect<{ readonly from: number; readonly to: number }, OpenError> =>
  migrate(nameOf(url), migrations).pipe(
    Effect.map((from) => ({ from, to: Object.keys(migrations).length })),
    Effect.provideServiceEffect(SqlClient.SqlClient, connect(url)),
    Effect.scoped,
  )

/** A migrated database, even one that may not be served. */
export const upToDate = (url: string): Effect.Effect<SqlClient.SqlClient, OpenError, Scope.Scope> =>
  Effect.tap(connect(url), (sql) => Effect.provideService(migrate(nameOf(url), migrations), SqlClient.SqlClient, sql))

/** A SQLite file or a `postgres://` URL, brought up to date and fit to be served. */
export const layer = (url: string): Layer.Layer<SqlClient.SqlClient, OpenError | DatabaseNotLive> =>
  Layer.scoped(
    SqlClient.SqlClient,
    Effect.gen(function* () {
      const [sql, database] = [yield* upToDate(url), nameOf(url)]
      const unreadable = Effect.mapError((error) => new DatabaseUnreadable({ database, reason: rootReason(error) }))
      const found = yield* unreadable(Effect.provideService(standing, SqlClient.SqlClient, sql))
      if (found !== "live") return yield* new DatabaseNotLive({ database, standing: found })
      // On a database that is only readable, a server would look well and refuse every upload.
      yield* unreadable(sql`UPDATE effect_sql_migrations SET name = name WHERE 1 = 0`)
      return sql
    }),
  )
