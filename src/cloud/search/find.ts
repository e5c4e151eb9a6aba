/**
 * One page of a search. The index proposes events, the reader's `Visibility` filters them, and `snippetOf` judges.
 *
 * A task's place is that of its newest matching event. Later pages ignore events above the first page's first hit, so a
 * task that gets a new match meanwhile is neither repeated nor skipped.
 */
import type { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import type { Fragment } from "@effect/sql/Statement"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import type { TaskId } from "../../domain/recordIds.ts"
import { type Search, searchTokens } from "../../domain/search.ts"
import type { Visibility } from "../repo/Visibility.ts"
import { type Hit, type Judge, makeJudge } from "./judge.ts"
import { type Lead, proposals, type Wanted } from "./proposals.ts"
import type { Pks } from "./segments.ts"

export interface FindOptions {
  /** A condition on the listing `l`. */
  readonly where: Fragment
  readonly limit: number
  /** The `next` of the page before. */
  readonly after: string | undefined
}

export interface Found {
  readonly hits: ReadonlyArray<Hit>
  readonly next: string | undefined
}

const MOST_LEADS = 4096

type Filter = (leads: ReadonlyArray<Lead>) => Effect.Effect<ReadonlyArray<Pks>, SqlError>

/** Gives the way to drop the leads of the tasks that earlier pages showed, which are those with a match in this range. */
const withoutShown: (
  sql: SqlClient,
  wanted: Wanted,
  judge: Judge,
  low: number,
  high: number,
) => Effect.Effect<Filter, SqlError> = Effect.fnUntraced(function* (sql, wanted, judge, low, high) {
  const proposed = new Set<number>()
  const next = proposals(sql, wanted, low - 1, high)
  for (let leads; (leads = yield* next(1, MOST_LEADS)).length > 0;)
    for (const pk of Arr.flatten(leads)) proposed.add(pk)
  const shown = new Set<TaskId>()
  return Effect.fnUntraced(function* (leads) {
    const tasks = (yield* judge.sift(leads)).filter(({ task }) => !shown.has(task))
    if (tasks.length === 0) return []
    const earlier = yield* judge.within(
      tasks.map(({ task }) => task),
      low,
      high,
    )
    const theirLeads = earlier.map(({ pks }) => pks.filter((pk) => proposed.has(pk)))
    for (const { task } of yield* judge.follow(theirLeads, theirLeads.length, [])) shown.add(task)
    return tasks.filter(({ task }) => !shown.has(task)).map(({ pks }) => pks)
  })
})

export const find: (
  sql: SqlClient,
  view: Visibility,
  search: Search,
  options: FindOptions,
) => Effect.Effect<Found, SqlError> = Effect.fnUntraced(function* (sql, view, search, { where, limit, after }) {
  const [top, lastShown] = after?.split("-").map(Number) ?? []
  // This only spares work: what the reader may see is for `view` to say.
  const authors =
    view.team === undefined ? sql`${view.reader}` : sql`SELECT member FROM memberships WHERE team = ${view.team}`
  const wanted = { tokens: searchTokens(search), authors }
  const judge = makeJudge(sql, view, search, where)
  const unshown: Filter =
    top === undefined || lastShown === undefined
      ? Effect.succeed
      : yield* withoutShown(sql, wanted, judge, lastShown, top)

  const next = proposals(sql, wanted, 0, lastShown === undefined ? Number.MAX_SAFE_INTEGER : lastShown - 1)
  // One hit more than the page holds tells whether there is a next page.
  const count = limit + 1
  let hits: ReadonlyArray<Hit> = []
  for (let most = count; ; most = Math.min(2 * most, MOST_LEADS)) {
    // A full page can still change, as a lead's match may be older than the next lead's.
    const bar = hits[limit]?.pk ?? 0
    const leads = (yield* next(count - hits.length, most)).filter(([newest]) => newest > bar)
    if (leads.length === 0) break
    // SQLite answers on this thread, and other requests must get their turn during a long search.
    if (most > 8 * count) yield* Effect.sleep(1)
    hits = yield* judge.follow(yield* unshown(leads), count, hits)
  }
  return {
    hits: hits.slice(0, limit),
    next: hits.length > limit ? `${top ?? hits[0]?.pk}-${hits[limit - 1]?.pk}` : undefined,
  }
})
