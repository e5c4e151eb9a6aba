import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"

type Query<E> = Effect.Effect<ReadonlyArray<unknown>, E>

/** Decodes a query's rows. A row that does not fit means the query and its schema disagree, which is a bug. */
export const rowsOf = <A, I>(
  row: Schema.Schema<A, I>,
): (<E>(query: Query<E>) => Effect.Effect<ReadonlyArray<A>, E>) => {
  const decode = Schema.decodeUnknownSync(Schema.Array(row))
  return (query) => Effect.map(query, (rows) => decode(rows))
}

export const firstRowOf = <A, I>(
  row: Schema.Schema<A, I>,
): ((query: Query<SqlError>) => Effect.Effect<A | undefined, SqlError>) => {
  const rows = rowsOf(row)
  return (query) => Effect.map(rows(query), ([first]) => first)
}

/** SQLite has no booleans. */
export const Flag: Schema.Schema<boolean, number> = Schema.transform(Schema.Number, Schema.Boolean, {
  decode: (stored) => stored !== 0,
  encode: Number,
})
