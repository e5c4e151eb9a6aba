/** For reading much text. Outside ASCII, decoding SQLite's bytes here is about twice as quick as its driver's way. */
import type { SqlClient } from "@effect/sql/SqlClient"
import type { Fragment } from "@effect/sql/Statement"
import * as Schema from "effect/Schema"
import { transcode } from "node:buffer"

/** Selects an expression so that `LongText` decodes it. PostgreSQL would send bytes as hex, which gains nothing. */
export const longText = (sql: SqlClient, expression: string): Fragment =>
  sql.literal(sql.onDialectOrElse({ pg: () => expression, orElse: () => `CAST(${expression} AS BLOB)` }))

export const LongText: Schema.Schema<string, string | Uint8Array> = Schema.transform(
  Schema.Union(Schema.String, Schema.Uint8ArrayFromSelf),
  Schema.String,
  {
    decode: (text) => (typeof text === "string" ? text : transcode(text, "utf8", "utf16le").toString("utf16le")),
    encode: (text) => text,
  },
)
