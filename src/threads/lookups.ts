/** What the record asks about threads, straight from the tables, so that reading it loads no thread service. */
import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Handle } from "../domain/ids.ts"
import { rowsOf } from "../sql/rows.ts"

export interface Lookups {
  readonly madeIn: (codexId: string) => Effect.Effect<string | undefined, SqlError>
  readonly handles: (codexIds: ReadonlyArray<string>) => Effect.Effect<ReadonlyMap<string, Handle>, SqlError>
  readonly homes: Effect.Effect<ReadonlyArray<string>, SqlError>
}

const handleRows = rowsOf(Schema.Struct({ id: Schema.String, handle: Handle }))
const homeRows = rowsOf(Schema.Struct({ home: Schema.String }))

export const lookups: Effect.Effect<Lookups, never, SqlClient.SqlClient> = Effect.map(SqlClient.SqlClient, (sql) => ({
  madeIn: (codexId) =>
    homeRows(sql`
      SELECT codex_home AS home FROM threads JOIN assistants ON name = assistant
      WHERE id = ${codexId} AND NOT attached`).pipe(Effect.map(([row]) => row?.home)),
  handles: (codexIds) =>
    handleRows(sql`SELECT id, handle FROM threads WHERE ${sql.in("id", codexIds)}`).pipe(
      Effect.map((rows) => new Map(rows.map(({ id, handle }) => [id, handle]))),
    ),
  homes: homeRows(sql`SELECT codex_home AS home FROM assistants ORDER BY name`).pipe(
    Effect.map((rows) => rows.map(({ home }) => home)),
  ),
}))
