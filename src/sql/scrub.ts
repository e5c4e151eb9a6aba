import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import { statements } from "./migrate.ts"
import { standing } from "./standing.ts"

/**
 * Rewrites a server's SQLite file if anything was deleted from it. `secure_delete` would not do: it leaves the copies
 * that a row left behind when it moved between pages.
 */
export const scrub: Effect.Effect<void, SqlError, SqlClient.SqlClient> = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient
  if ((yield* sql`SELECT 1 FROM server WHERE unscrubbed = 1`).length === 0) return
  yield* Effect.logInfo("Clearing deleted text from the database file.")
  // The new file would otherwise be built in memory.
  yield* statements("PRAGMA temp_store = FILE", "VACUUM")
  // A reader in another process can keep the log from being emptied, and then the next stop tries again.
  const busy = yield* sql`PRAGMA wal_checkpoint(TRUNCATE)`.values
  if (busy[0]?.[0] === 0 && (yield* standing) === "live") yield* sql`UPDATE server SET unscrubbed = 0`
})
