/** Search in the journal, which has no index: it reads the text. */
import type { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { TaskId } from "../../domain/recordIds.ts"
import type { Snippet } from "../../domain/search.ts"
import { LongText, longText } from "../../sql/longText.ts"
import { rowsOf } from "../../sql/rows.ts"

/** Keeps the tasks that match, each with the snippet of its latest match. */
type Searcher = <Task extends { readonly id: TaskId }>(
  tasks: ReadonlyArray<Task>,
) => Effect.Effect<ReadonlyArray<Task & { readonly snippet: Snippet }>, SqlError>

const textRows = rowsOf(Schema.Struct({ task: TaskId, texts: LongText }))

export const searcher: (sql: SqlClient, typed: string) => Effect.Effect<Searcher> = Effect.fnUntraced(
  function* (sql, typed) {
    const { parseSearch, snippetOf } = yield* Effect.promise(() => import("../../domain/search.ts"))
    const search = parseSearch(typed)
    if (search === undefined) return () => Effect.succeed([])
    const firstMatch = (texts: ReadonlyArray<string>): Snippet | undefined =>
      texts.reduce<Snippet | undefined>((found, text) => found ?? snippetOf(text, search), undefined)
    // A row for each event would cost more than searching it. A stored text holds no NUL (`storable`).
    const joined = longText(sql, "group_concat(text, char(0) ORDER BY source_seq DESC)")

    return Effect.fnUntraced(function* (tasks) {
      const rows = yield* textRows(sql`
        SELECT task, ${joined} AS texts FROM events
        WHERE ${sql.in(
          "task",
          tasks.map(({ id }) => id),
        )} AND bytes > 0 GROUP BY task`)
      const snippets = new Map(rows.map(({ task, texts }) => [task, firstMatch(texts.split("\0"))]))
      return tasks.flatMap((task) => {
        const snippet = snippets.get(task.id)
        return snippet === undefined ? [] : { ...task, snippet }
      })
    })
  },
)
