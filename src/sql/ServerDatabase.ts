import * as SqlClient from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import { snakeToCamel } from "effect/String"
import { type DatabaseTooNew, DatabaseUnreadable } from "./errors.ts"
import { migrate, type Migrations } from "./migrate.ts"
import { records } from "./server/records.ts"
import { search } from "./server/search.ts"
import { teams } from "./server/teams.ts"
import { openSqlite } from "./sqlite.ts"

const migrations: Migrations = { "1_records": records, "2_search": search, "3_teams": teams }

const isPostgres = (url: string): boolean => /^postgres(ql)?:\/\//i.test(url)

/** A mistyped URL or a `key=value` connection string must not become the name of a new file. */
const isFile = (url: string): boolean => !/:\/\/|^postgres(ql)?:|(^|\s)(host|password|dbname)=/i.test(url)

/** What errors and logs call a database. A URL may hold a password before its host or in its query. */
export const nameOf = (url: string): string => {
  if (isFile(url)) return url
  const parsed = URL.canParse(url) ? new URL(url) : undefined
  // An `@` after the host means that an unescaped password was read as the host and path.
  const understood = parsed?.host && !`${parsed.pathname}${parsed.search}${parsed.hash}`.includes("@")
  return understood ? `${parsed.protocol}//${parsed.host}${parsed.pathname}` : "the database's URL"
}

const open = (url: string): Effect.Effect<SqlClient.SqlClient, DatabaseUnreadable, Scope.Scope> => {
  if (isFile(url)) return openSqlite(url, snakeToCamel)
  if (!isPostgres(url))
    return new DatabaseUnreadable({ database: nameOf(url), reason: "not a file or a postgres:// URL" })
  return Effect.flatMap(
    Effect.promise(() => import("./postgres.ts")),
    ({ openPostgres }) => openPostgres(url, nameOf(url)),
  )
}

/** A SQLite file or a `postgres://` URL, brought up to date. On both, result names are camelCase and counts are numbers. */
export const layer = (url: string): Layer.Layer<SqlClient.SqlClient, DatabaseUnreadable | DatabaseTooNew> =>
  Layer.scoped(
    SqlClient.SqlClient,
    Effect.tap(open(url), (sql) => Effect.provideService(migrate(nameOf(url), migrations), SqlClient.SqlClient, sql)),
  )
