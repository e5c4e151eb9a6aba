/**
 * One page of a search. The index proposes events, the reader's `Visibility` filters them, and `snippetOf` judges.
 *
 * A task's place is that of its newest matching event. Later pages ignore events above the first page's first hit, so a
 * task that gets a new match meanwhile is neither repeated nor skipped.
 */
import type { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import type { Fragment } from "@effect/sql/Statement"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { TaskId, UserId } from "../../domain/recordIds.ts"
import { type Search, searchTokens, type Snippet, snippetOf } from "../../domain/search.ts"
import { prepared } from "../../sql/prepared.ts"
import { rowsOf } from "../../sql/rows.ts"
import type { Visibility } from "../repo/Visibility.ts"
import { proposals } from "./proposals.ts"
import { PkList, pkTable } from "./segments.ts"

export interface FindOptions {
  /** A condition on the listing `l`. */
  readonly where: Fragment
  readonly limit: number
  /** The `next` of the page before. */
  readonly after: string | undefined
}

export interface Found {
  readonly hits: ReadonlyArray<{ readonly task: TaskId; readonly snippet: Snippet }>
  readonly next: string | undefined
}

interface Hit {
  readonly task: TaskId
  readonly pk: number
  readonly snippet: Snippet
}

const Candidates = Schema.Struct({ task: TaskId, pks: PkList })
type Candidates = typeof Candidates.Type

const FIRST_CANDIDATES = 512
const MOST_CANDIDATES = 8192
const TEXTS_AT_ONCE = 64

const candidateRows = rowsOf(Candidates)
const textRows = rowsOf(Schema.Struct({ task: TaskId, pk: Schema.Number, text: Schema.String }))
const memberRows = rowsOf(Schema.Struct({ member: UserId }))

const newestFirst = (a: { readonly pk: number }, b: { readonly pk: number }): number => b.pk - a.pk

export const find: (
  sql: SqlClient,
  view: Visibility,
  search: Search,
  options: FindOptions,
) => Effect.Effect<Found, SqlError> = Effect.fnUntraced(function* (sql, view, search, { where, limit, after }) {
  const [top, lastShown] = after?.split("-").map(Number) ?? []
  const byTask = sql`l.task, string_agg(CAST(e.pk AS TEXT), ',') AS pks`
  const visible = (pks: ReadonlyArray<number>): Fragment =>
    sql`${pkTable(sql, pks)} CROSS JOIN ${view.events} WHERE e.pk = c.value AND (${where})`

  /** The newest `count` tasks that truly match, each with its newest matching event. It reads as few texts as it can. */
  const judge = Effect.fnUntraced(function* (tasks: ReadonlyArray<Candidates>, count: number) {
    let waiting = tasks.flatMap(({ task, pks }) => pks.map((pk) => ({ task, pk }))).sort(newestFirst)
    const hits = new Map<TaskId, Hit>()
    const best = (): ReadonlyArray<Hit> => [...hits.values()].sort(newestFirst).slice(0, count)
    // The first candidate of a task nearly always matches, so more of each are read only after a miss.
    for (let perTask = 1; waiting.length > 0;) {
      const room = perTask === 1 ? Math.min(Math.max(1, count - hits.size), TEXTS_AT_ONCE) : TEXTS_AT_ONCE
      const taken = new Map<TaskId, number>()
      const pks = new Set<number>()
      for (const { task, pk } of waiting) {
        taken.set(task, (taken.get(task) ?? 0) + 1)
        if ((taken.get(task) ?? 0) <= perTask && pks.add(pk).size === room) break
      }
      const texts = yield* textRows(prepared(sql`SELECT l.task, e.pk, e.text FROM ${visible([...pks])}`))
      for (const { task, pk, text } of texts.toSorted(newestFirst)) {
        if (hits.has(task)) continue
        const snippet = snippetOf(text, search)
        if (snippet === undefined) perTask++
        else hits.set(task, { task, pk, snippet })
      }
      const floor = best()[count - 1]?.pk ?? 0
      waiting = waiting.filter(({ task, pk }) => pk > floor && !pks.has(pk) && !hits.has(task))
    }
    return best()
  })

  // This only spares work: what the reader may see is for `view` to say.
  const authors =
    view.team === undefined
      ? [view.reader]
      : (yield* memberRows(prepared(sql`SELECT member FROM memberships WHERE team = ${view.team}`))).map(
          ({ member }) => member,
        )
  const wanted = { tokens: searchTokens(search), authors }

  const proposedBefore = new Set<number>()
  if (top !== undefined && lastShown !== undefined) {
    const next = proposals(sql, wanted, lastShown - 1, top)
    for (let pks; (pks = yield* next(MOST_CANDIDATES)).length > 0;) for (const pk of pks) proposedBefore.add(pk)
  }
  const shownBefore = Effect.fnUntraced(function* (tasks: ReadonlyArray<TaskId>) {
    if (proposedBefore.size === 0 || tasks.length === 0) return []
    const earlier = yield* candidateRows(
      view.selectEvents(
        byTask,
        sql`WHERE l.task IN ${sql.in(tasks)} AND e.pk + 0 BETWEEN ${lastShown} AND ${top} GROUP BY l.task`,
      ),
    )
    const proposed = earlier.map(({ task, pks }) => ({ task, pks: pks.filter((pk) => proposedBefore.has(pk)) }))
    return yield* judge(proposed, proposed.length)
  })

  const hits: Array<Hit> = []
  const settled = new Set<TaskId>()
  const unsettled = ({ task }: Candidates): boolean => !settled.has(task)
  const next = proposals(sql, wanted, 0, lastShown === undefined ? Number.MAX_SAFE_INTEGER : lastShown - 1)
  // One hit more than the page holds tells whether there is a next page.
  for (let size = FIRST_CANDIDATES; hits.length <= limit; size = Math.min(size * 2, MOST_CANDIDATES)) {
    const pks = yield* next(size)
    if (pks.length === 0) break
    const tasks = (yield* candidateRows(prepared(sql`SELECT ${byTask} FROM ${visible(pks)} GROUP BY l.task`))).filter(
      unsettled,
    )
    for (const { task } of yield* shownBefore(tasks.map(({ task }) => task))) settled.add(task)
    for (const hit of yield* judge(tasks.filter(unsettled), limit + 1 - hits.length)) {
      settled.add(hit.task)
      hits.push(hit)
    }
    // SQLite answers on this thread, and other requests must get their turn during a long search.
    if (size === MOST_CANDIDATES) yield* Effect.sleep(1)
  }
  return {
    hits: hits.slice(0, limit).map(({ task, snippet }) => ({ task, snippet })),
    next: hits.length > limit ? `${top ?? hits[0]?.pk}-${hits[limit - 1]?.pk}` : undefined,
  }
})
