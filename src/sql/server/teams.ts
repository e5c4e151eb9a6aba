import * as SqlClient from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import { type Migration, statements } from "../migrate.ts"

export const teams: Migration = Effect.flatMap(SqlClient.SqlClient, (sql) =>
  statements(
    `ALTER TABLE teams ADD COLUMN version INTEGER NOT NULL DEFAULT 0`,
    `CREATE TABLE invites (
      id TEXT PRIMARY KEY,
      code_hash TEXT NOT NULL UNIQUE,
      team TEXT NOT NULL,
      inviter TEXT NOT NULL,
      state TEXT NOT NULL DEFAULT 'open',
      expires_at BIGINT NOT NULL
    )`,
    `CREATE INDEX invites_by_team ON invites (team, state)`,
    // `subject` is the user whose share or membership an entry is about.
    `CREATE TABLE audit (
      pk ${sql.onDialectOrElse({ pg: () => "BIGSERIAL", orElse: () => "INTEGER" })} PRIMARY KEY,
      at BIGINT NOT NULL,
      action TEXT NOT NULL,
      actor TEXT NOT NULL,
      subject TEXT,
      team TEXT NOT NULL,
      task TEXT,
      project TEXT,
      role TEXT,
      event_count INTEGER
    )`,
    `CREATE INDEX audit_by_team ON audit (team, pk)`,
    `CREATE INDEX audit_by_subject ON audit (subject, pk)`,
    `CREATE INDEX audit_by_actor ON audit (actor, pk)`,
    `CREATE INDEX grants_by_route ON grants (route, state)`,
  ),
)
