import * as SqlClient from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { Handle } from "../domain/ids.ts"
import { ManagedThreads } from "../record/ManagedThreads.ts"
import { firstRowOf, Flag, rowsOf } from "../sql/rows.ts"

const threadRow = firstRowOf(Schema.Struct({ handle: Handle, attached: Flag, home: Schema.String }))
const homeRows = rowsOf(Schema.Struct({ home: Schema.String }))

/** Straight from the tables, so that reading the record loads no thread service. */
export const layer: Layer.Layer<ManagedThreads, never, SqlClient.SqlClient> = Layer.effect(
  ManagedThreads,
  Effect.map(SqlClient.SqlClient, (sql) => ({
    find: (codexId) =>
      threadRow(sql`
        SELECT handle, attached, codex_home AS home FROM threads JOIN assistants ON name = assistant
        WHERE id = ${codexId}`).pipe(
        Effect.map((row) => row && { handle: row.handle, madeIn: row.attached ? undefined : row.home }),
      ),
    homes: homeRows(sql`SELECT codex_home AS home FROM assistants ORDER BY name`).pipe(
      Effect.map((rows) => rows.map(({ home }) => home)),
    ),
  })),
)
