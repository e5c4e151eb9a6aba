import * as Reactivity from "@effect/experimental/Reactivity"
import * as PgClient from "@effect/sql-pg/PgClient"
import type * as SqlClient from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { snakeToCamel } from "effect/String"
import { hash } from "node:crypto"
import { Client, type ClientBase, Pool, types } from "pg"
import { DatabaseUnreadable, NO_SSLMODE, rootReason } from "./errors.ts"
import { PREPARED_MARK } from "./prepared.ts"
import { reportingFailedCommits } from "./transactions.ts"

// The types of count() and sum(), which the driver would leave as strings.
const wideNumbers: ReadonlyArray<number> = [types.builtins.INT8, types.builtins.NUMERIC]

/** The driver prepares a statement that has a name, and the stock client has no way to give one. */
const nameMarkedStatements = (client: ClientBase): void => {
  client.query = new Proxy(client.query, {
    apply: (query, _, [text, ...rest]: ReadonlyArray<unknown>) => {
      const marked = typeof text === "string" && text.startsWith(PREPARED_MARK)
      return Reflect.apply(query, client, [marked ? { text, name: hash("sha256", text, "base64") } : text, ...rest])
    },
  })
}

/**
 * Every query is written to follow an index, and a plan must stay good while its tables grow from nothing. A scan that
 * cannot be avoided would then look dear enough to compile. At the default cost of a page, which is a spinning disk's,
 * a new table would be read and sorted whole rather than in the order of its index.
 */
const PLANNING = "SET enable_seqscan = off; SET jit = off; SET random_page_cost = 1.1"

/** The stock client's own pool has no option for pipelining, which `together` needs. */
const makePool = (url: string): Pool =>
  new Pool({
    connectionString: url,
    application_name: "ally",
    connectionTimeoutMillis: 10_000,
    pipeline: true,
    onConnect: (client) => client.query(PLANNING),
    types: {
      getTypeParser: (type, format) => (wideNumbers.includes(type) ? Number : types.getTypeParser(type, format)),
    },
  })
    .on("connect", nameMarkedStatements)
    // The pool drops an idle connection that breaks, and would end the process if nobody listened.
    .on("error", () => {})

/** The driver's default is no TLS, which would send every prompt over the network in the clear. */
const requireTlsChoice = (url: string, isLoopback: (host: string) => boolean): void => {
  const { host, ssl } = new Client(url)
  const chosen = ssl || /[?&]sslmode=/.test(url) || process.env["PGSSLMODE"]
  const isSocketFolder = host.startsWith("/")
  if (!chosen && !isSocketFolder && !isLoopback(host)) throw new Error(NO_SSLMODE)
}

/** `name` stands for the database in errors, since `url` may hold a password. */
export const openPostgres = (
  url: string,
  name: string,
  isLoopback: (host: string) => boolean,
): Effect.Effect<SqlClient.SqlClient, DatabaseUnreadable, Scope.Scope> =>
  PgClient.fromPool({
    acquire: Effect.acquireRelease(
      Effect.sync(() => {
        requireTlsChoice(url, isLoopback)
        return makePool(url)
      }),
      (pool) => Effect.promise(() => pool.end()).pipe(Effect.interruptible, Effect.timeoutOption("1 second")),
    ),
    transformResultNames: snakeToCamel,
    transformJson: false,
  }).pipe(
    Effect.tap((sql) => sql`SELECT 1`),
    Effect.map(reportingFailedCommits),
    Effect.provide(Reactivity.layer),
    Effect.catchAllDefect(Effect.fail),
    Effect.mapError((error) => new DatabaseUnreadable({ database: name, reason: rootReason(error) })),
  )
