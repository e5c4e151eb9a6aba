import * as SqlClient from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import { type Migration, statements } from "../migrate.ts"

const tables = (serial: string, blob: string): Migration =>
  statements(
    // Some events of one owner. With no buckets, they are waiting to be indexed.
    `CREATE TABLE search_segments (
      id ${serial} PRIMARY KEY,
      owner TEXT NOT NULL,
      size BIGINT NOT NULL,
      first_pk BIGINT NOT NULL,
      last_pk BIGINT NOT NULL,
      buckets INTEGER NOT NULL DEFAULT 0,
      pks TEXT NOT NULL
    )`,
    `CREATE INDEX search_segments_by_owner ON search_segments (owner, last_pk)`,
    `CREATE INDEX search_segments_waiting ON search_segments (id) WHERE buckets = 0`,
    `CREATE TABLE search_buckets (
      segment BIGINT,
      bucket INTEGER,
      places TEXT NOT NULL,
      postings ${blob} NOT NULL,
      PRIMARY KEY (segment, bucket)
    )`,
  )

export const search: Migration = Effect.flatMap(SqlClient.SqlClient, (sql) =>
  sql.onDialectOrElse({
    pg: () =>
      Effect.zipRight(
        tables("BIGSERIAL", "BYTEA"),
        // Hashes do not compress, a bucket is quickest to read from its row, and statistics would keep deleted tokens.
        statements(
          `ALTER TABLE search_buckets ALTER postings SET STORAGE EXTERNAL, ALTER postings SET STATISTICS 0,
            SET (toast_tuple_target = 8160)`,
          // A search reads dozens of texts. This keeps each in its row while it fits a page, and still compresses it.
          `ALTER TABLE events ALTER text SET STORAGE MAIN`,
        ),
      ),
    orElse: () => tables("INTEGER", "BLOB"),
  }),
)
