/** Follows leads to the newest tasks that truly match. It reads as few texts as it can, and only visible ones. */
import type { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import type { Fragment } from "@effect/sql/Statement"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { TaskId } from "../../domain/recordIds.ts"
import { type Search, type Snippet, snippetOf } from "../../domain/search.ts"
import { LongText, longText } from "../../sql/longText.ts"
import { prepared } from "../../sql/prepared.ts"
import { rowsOf } from "../../sql/rows.ts"
import type { Visibility } from "../repo/Visibility.ts"
import { type Lead, narrowed, newestLeadFirst } from "./proposals.ts"
import { PkList, type Pks, pkTable } from "./segments.ts"

/** A task, at its newest matching event. */
export interface Hit {
  readonly task: TaskId
  readonly pk: number
  readonly snippet: Snippet
}

/** Visible events of one task, newest first. */
export interface Candidates {
  readonly task: TaskId
  readonly pks: Pks
}

export interface Judge {
  /** What the reader may see of the leads. It reads no text. */
  readonly sift: (leads: ReadonlyArray<Lead>) => Effect.Effect<ReadonlyArray<Candidates>, SqlError>
  /** What the reader may see of these tasks between two pks. */
  readonly within: (
    tasks: ReadonlyArray<TaskId>,
    low: number,
    high: number,
  ) => Effect.Effect<ReadonlyArray<Candidates>, SqlError>
  /** The newest `count` hits among those that are known and those that the leads give. */
  readonly follow: (
    leads: ReadonlyArray<Pks>,
    count: number,
    known: ReadonlyArray<Hit>,
  ) => Effect.Effect<ReadonlyArray<Hit>, SqlError>
}

const TEXTS_AT_ONCE = 128

const candidateRows = rowsOf(Schema.Struct({ task: TaskId, pks: PkList }))
const textRows = rowsOf(Schema.Struct({ task: TaskId, pk: Schema.Number, text: LongText }))

const descending = (a: number, b: number): number => b - a
const newestFirst = (a: { readonly pk: number }, b: { readonly pk: number }): number => b.pk - a.pk

/** `where` is a condition on the listing `l`. */
export const makeJudge = (sql: SqlClient, view: Visibility, search: Search, where: Fragment): Judge => {
  const visible = (pks: Pks): Fragment =>
    sql`${pkTable(sql, pks)} CROSS JOIN ${view.events} WHERE e.pk = c.value AND (${where})`

  const byTask = (events: Fragment): Effect.Effect<ReadonlyArray<Candidates>, SqlError> =>
    Effect.map(
      candidateRows(sql`SELECT l.task, string_agg(CAST(e.pk AS TEXT), ',') AS pks FROM ${events} GROUP BY l.task`),
      (rows) => rows.map(({ task, pks }) => ({ task, pks: pks.toSorted(descending) })),
    )

  const sift: Judge["sift"] = (leads) => prepared(byTask(visible(Arr.flatten(leads))))

  const within: Judge["within"] = (tasks, low, high) =>
    byTask(sql`${view.events} WHERE l.task IN ${sql.in(tasks)} AND e.pk + 0 BETWEEN ${low} AND ${high}`)

  const follow: Judge["follow"] = Effect.fnUntraced(function* (leads, count, known) {
    const hits = new Map(known.map((hit) => [hit.task, hit]))
    const best = (): ReadonlyArray<Hit> => [...hits.values()].sort(newestFirst).slice(0, count)
    const stillOpen = (all: ReadonlyArray<Pks>, read?: ReadonlySet<number>): ReadonlyArray<Lead> => {
      const bar = best()[count - 1]?.pk ?? 0
      return narrowed(all, (pk) => pk > bar && !read?.has(pk)).sort(newestLeadFirst)
    }

    let open = stillOpen(leads)
    // A lead's first event nearly always matches, so more are read at once only after a miss.
    for (let depth = 1; open.length > 0; depth = Math.min(2 * depth, TEXTS_AT_ONCE)) {
      const room = Math.min(Math.max(1, count - hits.size) * depth, TEXTS_AT_ONCE)
      const firsts = open.slice(0, room).flatMap((pks) => pks.slice(0, depth))
      const asked = new Set(firsts.sort(descending).slice(0, room))
      const texts = yield* textRows(
        prepared(
          sql`SELECT l.task, e.pk, ${longText(sql, "e.text")} AS text FROM ${visible([...asked])}`.withoutTransform,
        ),
      )
      // The events from which their lead need not be followed further.
      const ends = new Set<number>()
      for (const { task, pk, text } of texts.toSorted(newestFirst)) {
        if ((hits.get(task)?.pk ?? 0) < pk) {
          const snippet = snippetOf(text, search)
          if (snippet === undefined) continue
          hits.set(task, { task, pk, snippet })
        }
        ends.add(pk)
      }
      open = stillOpen(
        open.filter((pks) => !pks.slice(0, depth).some((pk) => ends.has(pk))),
        asked,
      )
      // Where one event is hidden there are often thousands, too many to ask for in this way.
      if (texts.length < asked.size && open.length > 0) open = stillOpen((yield* sift(open)).map(({ pks }) => pks))
    }
    return best()
  })

  return { sift, within, follow }
}
