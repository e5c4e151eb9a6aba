import Sqlite from "better-sqlite3"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { DatabaseUnreadable, rootReason } from "./errors.ts"
import { createPrivately } from "./sqlite.ts"

/**
 * Takes an exclusive lock for the life of the scope, or answers false when another process has it. Node has no file
 * locks, but SQLite does, and the system frees them however their holder ends.
 */
export const tryLock = (file: string): Effect.Effect<boolean, DatabaseUnreadable, Scope.Scope> =>
  Effect.acquireRelease(
    Effect.try(() => {
      createPrivately(file)
      return new Sqlite(file, { timeout: 100 })
    }),
    (database) => Effect.sync(() => database.close()),
  ).pipe(
    Effect.flatMap((database) => Effect.try(() => database.exec("BEGIN EXCLUSIVE"))),
    Effect.as(true),
    Effect.catchAll(({ cause }) =>
      cause instanceof Sqlite.SqliteError && cause.code === "SQLITE_BUSY"
        ? Effect.succeed(false)
        : new DatabaseUnreadable({ database: file, reason: rootReason(cause) }),
    ),
  )
