import * as Reactivity from "@effect/experimental/Reactivity"
import * as SqliteClient from "@effect/sql-sqlite-node/SqliteClient"
import * as SqlClient from "@effect/sql/SqlClient"
import * as Statement from "@effect/sql/Statement"
import * as Effect from "effect/Effect"
import * as ExecutionStrategy from "effect/ExecutionStrategy"
import * as Exit from "effect/Exit"
import * as Schedule from "effect/Schedule"
import * as Scope from "effect/Scope"
import { existsSync, mkdirSync, writeFileSync } from "node:fs"
import { dirname } from "node:path"
import { DatabaseUnreadable, rootReason } from "./errors.ts"
import { reportingFailedCommits } from "./transactions.ts"

const LOCKED = "database is locked"

/** SQLite gives its side files the mode of the database, so that is made private before it is opened. */
export const createPrivately = (file: string): void => {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 })
  // Closing a file drops this process's locks on it, so one that exists is left alone.
  if (!existsSync(file)) writeFileSync(file, "", { flag: "a", mode: 0o600 })
}

/** A client that is durable and safe beside other processes on the same file. */
export const openSqlite = (
  file: string,
  resultName?: (column: string) => string,
): Effect.Effect<SqlClient.SqlClient, DatabaseUnreadable, Scope.Scope> =>
  Effect.gen(function* () {
    createPrivately(file)
    const stock = yield* SqliteClient.make({ filename: file })
    yield* stock`PRAGMA synchronous = FULL`
    yield* stock`PRAGMA foreign_keys = ON`
    // What undoes a single failed statement would otherwise spill into a temporary file.
    yield* stock`PRAGMA temp_store = MEMORY`

    // A deferred transaction that reads and then writes fails at once when another process wrote in between.
    // BEGIN runs in the acquirer because a lock timeout in `beginTransaction` would be followed by a failing ROLLBACK.
    const immediate = Effect.gen(function* () {
      const reservation = yield* Scope.fork(yield* Effect.scope, ExecutionStrategy.sequential)
      const connection = yield* Scope.extend(stock.reserve, reservation)
      yield* connection.executeUnprepared("BEGIN IMMEDIATE", [], undefined).pipe(
        // SQLite waits 5 seconds and keeps no queue, so a process that works through a backlog can outlast that.
        Effect.retry({ while: (error) => rootReason(error) === LOCKED, schedule: Schedule.spaced(20), times: 5 }),
        Effect.onError(() => Scope.close(reservation, Exit.void)),
      )
      return connection
    })
    const client = yield* SqlClient.make({
      acquirer: stock.reserve,
      transactionAcquirer: immediate,
      beginTransaction: "SELECT 1",
      compiler: Statement.makeCompilerSqlite(),
      spanAttributes: [],
      transformRows: resultName && Statement.defaultTransforms(resultName, false).array,
    })
    return reportingFailedCommits(client)
  }).pipe(
    Effect.provide(Reactivity.layer),
    Effect.catchAllDefect(Effect.fail),
    Effect.mapError((error) => new DatabaseUnreadable({ database: file, reason: rootReason(error) })),
    // Switching a new file to WAL does not wait for another process that is doing the same.
    Effect.retry({ while: ({ reason }) => reason === LOCKED, schedule: Schedule.spaced(20), times: 5 }),
  )
