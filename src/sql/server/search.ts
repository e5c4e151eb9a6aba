import * as SqlClient from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import { type Migration, statements } from "../migrate.ts"

/** `search_queue` has a row for each stored batch that is not indexed yet, `search_tokens` one for each event that is. */
export const search: Migration = Effect.flatMap(SqlClient.SqlClient, (sql) =>
  sql.onDialectOrElse({
    pg: () =>
      statements(
        `CREATE TABLE search_queue (id BIGSERIAL PRIMARY KEY, owner TEXT NOT NULL, size INTEGER NOT NULL, pks TEXT NOT NULL)`,
        `CREATE TABLE search_tokens (pk BIGINT PRIMARY KEY, tokens INTEGER[] NOT NULL)`,
        // Hashes do not compress, and statistics on them would only slow the planner and keep deleted tokens.
        `ALTER TABLE search_tokens ALTER tokens SET STORAGE EXTERNAL, ALTER tokens SET STATISTICS 0`,
        `CREATE INDEX search_tokens_by_token ON search_tokens USING gin (tokens)`,
      ),
    orElse: () =>
      statements(
        `CREATE TABLE search_queue (id INTEGER PRIMARY KEY, owner TEXT NOT NULL, size INTEGER NOT NULL, pks TEXT NOT NULL)`,
        `CREATE VIRTUAL TABLE search_tokens USING fts5 (
          tokens, content = '', contentless_delete = 1, detail = none, tokenize = 'ascii'
        )`,
      ),
  }),
)
