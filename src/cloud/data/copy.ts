/**
 * Moves a record from SQLite to PostgreSQL. The source first stops taking writes, so all that it ever acknowledged is
 * in the copy, and a device whose upload fails keeps it for the new server. The target gets everything or nothing.
 */
import * as SqlClient from "@effect/sql/SqlClient"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { UserId } from "../../domain/recordIds.ts"
import { DatabaseNotLive } from "../../sql/errors.ts"
import { rowsOf } from "../../sql/rows.ts"
import { connect, isPostgres, nameOf, upToDate } from "../ServerDatabase.ts"
import { markLive, markMoved, recordTables, standing, tableNames } from "../../sql/standing.ts"
import * as SearchIndex from "../SearchIndex.ts"
import { copyTable } from "./copyTable.ts"
import { type DataJob, TargetNotEmpty, UsePostgresTools } from "./errors.ts"
import { requireServerDatabase } from "./existing.ts"

const EVENTS_PER_BATCH = 100

const eventRows = rowsOf(Schema.Struct({ pk: Schema.Number, owner: UserId }))

const on = (sql: SqlClient.SqlClient) => Effect.provideService(SqlClient.SqlClient, sql)

/** Ally's own tables count as empty while they have no rows, as after `migrate` or a copy that failed. */
const openTarget = Effect.fnUntraced(function* (url: string) {
  const tables = yield* on(yield* connect(url))(tableNames)
  const foreign = tables.includes("scopes") ? undefined : tables.find((name) => name !== "effect_sql_migrations")
  if (foreign !== undefined) return yield* new TargetNotEmpty({ database: nameOf(url), table: foreign })
  const target = yield* upToDate(url)
  yield* refuseRows(target, url)
  return target
})

const refuseRows = Effect.fnUntraced(function* (target: SqlClient.SqlClient, url: string) {
  for (const table of yield* on(target)(recordTables)) {
    if (table !== "server" && (yield* target`SELECT 1 FROM ${target(table)} LIMIT 1`).length > 0)
      return yield* new TargetNotEmpty({ database: nameOf(url), table })
  }
})

const queueForSearch = Effect.fnUntraced(function* (
  target: SqlClient.SqlClient,
  index: SearchIndex.SearchIndex["Type"],
) {
  for (let after: number | undefined = 0; after !== undefined;) {
    const events: ReadonlyArray<{ pk: number; owner: UserId }> = yield* eventRows(target`
      SELECT pk, (SELECT owner FROM tasks WHERE id = task) AS owner FROM events
      WHERE pk > ${after} ORDER BY pk LIMIT ${EVENTS_PER_BATCH}`)
    for (const own of Object.values(Arr.groupBy(events, ({ owner }) => owner))) {
      yield* index.enqueue(
        own[0].owner,
        target`SELECT pk, bytes FROM events WHERE pk IN ${target.in(own.map(({ pk }) => pk))}`,
      )
    }
    after = events.at(-1)?.pk
  }
})

/** Gives the number of rows in each table, once the copy is verified and searchable. */
export const copyToPostgres: (from: string, to: string) => DataJob<Readonly<Record<string, number>>> = Effect.fn(
  "copyToPostgres",
)(function* (from, to) {
  if (isPostgres(from)) return yield* new UsePostgresTools({ job: "copy", database: nameOf(from) })
  yield* requireServerDatabase(from)
  const source = yield* upToDate(from)
  const before = yield* on(source)(standing)
  if (before === "backup") return yield* new DatabaseNotLive({ database: from, standing: before })
  const target = yield* openTarget(to)
  const index = yield* on(target)(SearchIndex.make)
  const tables = yield* on(source)(recordTables)

  const fill = Effect.gen(function* () {
    yield* target`LOCK TABLE ${target.csv(tables.map((table) => target`${target(table)}`))} IN EXCLUSIVE MODE`
    yield* refuseRows(target, to)
    yield* target`DELETE FROM server`
    const counts = yield* Effect.forEach(tables, (table) => copyTable(source, target, table))
    yield* queueForSearch(target, index)
    return Object.fromEntries(Arr.zip(tables, counts))
  })

  // Once the commit has been sent it may have happened, so only a failure before it opens the source again.
  let committing = false
  const rows = yield* on(source)(source.withTransaction(markMoved)).pipe(
    Effect.zipRight(target.withTransaction(Effect.tap(fill, () => void (committing = true)))),
    Effect.onError(() =>
      committing || before === "moved"
        ? Effect.void
        : Effect.ignoreLogged(on(source)(source.withTransaction(markLive))),
    ),
  )
  yield* index.wake
  yield* Effect.repeat(target`SELECT 1 FROM search_segments WHERE buckets = 0 LIMIT 1`, {
    while: (queued) => queued.length > 0,
    schedule: Schedule.spaced("100 millis"),
  })
  return rows
}, Effect.scoped)
