/** What the record asks about threads, straight from the tables, so that reading it loads no thread service. */
import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Handle } from "../domain/ids.ts"
import { firstRowOf, Flag, rowsOf } from "../sql/rows.ts"

export interface Lookups {
  readonly find: (
    codexId: string,
  ) => Effect.Effect<{ readonly handle: Handle; readonly madeIn: string | undefined } | undefined, SqlError>
  readonly homes: Effect.Effect<ReadonlyArray<string>, SqlError>
}

const threadRow = firstRowOf(Schema.Struct({ handle: Handle, attached: Flag, home: Schema.String }))
const homeRows = rowsOf(Schema.Struct({ home: Schema.String }))

export const lookups: Effect.Effect<Lookups, never, SqlClient.SqlClient> = Effect.map(SqlClient.SqlClient, (sql) => ({
  find: (codexId) =>
    threadRow(sql`
      SELECT handle, attached, codex_home AS home FROM threads JOIN assistants ON name = assistant
      WHERE id = ${codexId}`).pipe(
      Effect.map((row) => row && { handle: row.handle, madeIn: row.attached ? undefined : row.home }),
    ),
  homes: homeRows(sql`SELECT codex_home AS home FROM assistants ORDER BY name`).pipe(
    Effect.map((rows) => rows.map(({ home }) => home)),
  ),
}))
