import * as SqlClient from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"

/**
 * Runs parts of one transaction that do not depend on each other. PostgreSQL is sent each statement without waiting
 * for the answer to the last, since the wait costs more than a small statement does.
 */
export const together = <const Parts extends ReadonlyArray<Effect.Effect<unknown, unknown, unknown>>>(
  ...parts: Parts
) =>
  Effect.flatMap(SqlClient.SqlClient, (sql) =>
    Effect.all(parts, { concurrency: sql.onDialectOrElse({ pg: () => parts.length, orElse: () => 1 }) }),
  ).pipe(
    // Interrupting a part cancels whatever the connection is doing by then, which could be the ROLLBACK.
    Effect.uninterruptible,
  )
