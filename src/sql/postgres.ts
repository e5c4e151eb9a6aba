import * as Reactivity from "@effect/experimental/Reactivity"
import * as PgClient from "@effect/sql-pg/PgClient"
import type * as SqlClient from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import type * as Scope from "effect/Scope"
import { snakeToCamel } from "effect/String"
import { types } from "pg"
import { DatabaseUnreadable, rootReason } from "./errors.ts"
import { reportingFailedCommits } from "./transactions.ts"

// The types of count() and sum(), which the driver would leave as strings.
const wideNumbers: ReadonlyArray<number> = [types.builtins.INT8, types.builtins.NUMERIC]

/** `name` stands for the database in errors, since `url` may hold a password. */
export const openPostgres = (
  url: string,
  name: string,
): Effect.Effect<SqlClient.SqlClient, DatabaseUnreadable, Scope.Scope> =>
  PgClient.make({
    url: Redacted.make(url),
    applicationName: "ally",
    connectTimeout: "10 seconds",
    transformResultNames: snakeToCamel,
    transformJson: false,
    types: {
      getTypeParser: (type, format) => (wideNumbers.includes(type) ? Number : types.getTypeParser(type, format)),
    },
  }).pipe(
    Effect.map(reportingFailedCommits),
    Effect.provide(Reactivity.layer),
    Effect.catchAllDefect(Effect.fail),
    Effect.mapError((error) => new DatabaseUnreadable({ database: name, reason: rootReason(error) })),
  )
