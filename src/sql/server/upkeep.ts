import * as SqlClient from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import { type Migration, statements } from "../migrate.ts"
import { markLive } from "../standing.ts"

const noteDeletion = "WHEN (SELECT unscrubbed FROM server) = 0 BEGIN UPDATE server SET unscrubbed = 1; END"

export const upkeep: Migration = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient
  yield* statements(
    // The feed has forgotten removals up to this number.
    `ALTER TABLE scopes ADD COLUMN pruned_seq BIGINT NOT NULL DEFAULT 0`,
    `ALTER TABLE sessions ADD COLUMN used_at BIGINT`,
    // Whether a SQLite file may hold remains of deleted text.
    `ALTER TABLE server ADD COLUMN unscrubbed INTEGER NOT NULL DEFAULT 0`,
    `CREATE INDEX listings_removed ON listings (active_at) WHERE summary IS NULL`,
    `CREATE INDEX events_by_age ON events (received_at)`,
  )
  yield* sql.onDialectOrElse({
    pg: () => markLive,
    orElse: () =>
      statements(
        `CREATE TRIGGER event_deleted AFTER DELETE ON events ${noteDeletion}`,
        `CREATE TRIGGER task_deleted AFTER UPDATE OF deleted_seq ON tasks ${noteDeletion}`,
      ),
  })
})
