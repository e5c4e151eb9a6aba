import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import type { Statement } from "@effect/sql/Statement"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"

type Part = Effect.Effect<unknown, unknown, unknown>

/**
 * Runs parts of one transaction that do not depend on each other. PostgreSQL is sent each statement without waiting
 * for the answer to the last, since the wait costs more than a small statement does.
 */
export function together<Parts extends ReadonlyArray<Part>>(
  ...parts: Parts
): Effect.Effect<
  { readonly [Index in keyof Parts]: Effect.Effect.Success<Parts[Index]> },
  Effect.Effect.Error<Parts[number]>,
  Effect.Effect.Context<Parts[number]> | SqlClient.SqlClient
>
export function together(...parts: ReadonlyArray<Part>): Part {
  const all = Effect.flatMap(SqlClient.SqlClient, (sql) =>
    Effect.all(parts, { concurrency: sql.onDialectOrElse({ pg: () => parts.length, orElse: () => 1 }) }),
  )
  // Interrupting a part cancels whatever the connection is doing by then, which could be the ROLLBACK.
  return Effect.uninterruptible(all)
}

/**
 * Runs writes to different tables, none of which reads another's, and gives what the last returns. PostgreSQL gets
 * them as one statement.
 */
export const writeAll = (
  sql: SqlClient.SqlClient,
  writes: Arr.NonEmptyReadonlyArray<Statement<unknown>>,
): Effect.Effect<ReadonlyArray<unknown>, SqlError> => {
  const [others, last] = Arr.unappend(writes)
  if (others.length === 0) return last
  return sql.onDialectOrElse({
    pg: () => sql`WITH ${sql.csv(others.map((write, at) => sql`${sql.literal(`w${at}`)} AS (${write})`))} ${last}`,
    orElse: () => Effect.zipRight(Effect.all(others, { discard: true }), last),
  })
}
