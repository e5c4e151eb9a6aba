/** Tasks and turns, read page by page, and brought up to date without reading all their pages again. */
import { type InfiniteData, type QueryKey, useInfiniteQuery, type UseQueryResult } from "@tanstack/react-query"
import type * as Effect from "effect/Effect"
import type { TaskId, TeamId } from "../../domain/recordIds.ts"
import type { EventPage, Task, TaskPage, TaskQuery } from "../../protocol/reads.ts"
import { run } from "../kit/client.ts"
import { moreOf, type Paging } from "../kit/paging.ts"
import { api, scopeKey } from "./api.ts"
import { queries } from "./session.ts"

type Cursor = string | undefined
type Pages<Page> = InfiniteData<Page, Cursor>

interface Paged<Page> extends Paging {
  readonly query: Pick<UseQueryResult<Pages<Page>>, "data" | "error" | "refetch">
}

const FIRST: Cursor = undefined
const PAGE_SIZE = 100
export const RETRY_MILLIS = 3000

/** A task turns stale by time alone, of which the feed says nothing. */
const STALE_CHECK_MILLIS = 5 * 60_000

interface Freshness<Page> {
  /** The feed keeps it current. Anything else is read again whenever it is shown. */
  readonly followed?: boolean
  readonly mayTurnStale?: (page: Page) => boolean
}

export const usePages = <Page extends { readonly next: string | null }, E>(
  queryKey: QueryKey,
  read: (page: { cursor: Cursor; limit: number }) => Effect.Effect<Page, E>,
  { followed = false, mayTurnStale = () => false }: Freshness<Page> = {},
): Paged<Page> => {
  const query = useInfiniteQuery<Page, Error, Pages<Page>, QueryKey, Cursor>({
    queryKey,
    queryFn: ({ pageParam, signal }) => run(read({ cursor: pageParam, limit: PAGE_SIZE }), signal),
    staleTime: followed ? Infinity : 0,
    initialPageParam: FIRST,
    getNextPageParam: ({ next }) => next,
    refetchInterval: ({ state }) =>
      state.error
        ? state.data !== undefined && RETRY_MILLIS
        : state.data?.pages.some(mayTurnStale) === true && STALE_CHECK_MILLIS,
  })
  return { query, loadMore: moreOf(query) }
}

const isWorking = ({ state }: Task): boolean => state === "working"

type Filter = TaskQuery & { readonly search?: string | undefined }

const readTasks = ({ search, ...urlParams }: Filter) =>
  search === undefined ? api.reads.tasks({ urlParams }) : api.reads.search({ payload: { ...urlParams, search } })

export const useTasks = (filter: Filter): Paged<TaskPage> =>
  usePages(
    [scopeKey(filter.team), "tasks", filter],
    (page) => readTasks({ ...filter, ...page }),
    // The search index runs behind the feed.
    { followed: filter.search === undefined, mayTurnStale: ({ tasks }) => tasks.some(isWorking) },
  )

export const useTask = (team: TeamId | undefined, task: TaskId): Paged<EventPage> =>
  usePages([scopeKey(team), "task", task], (page) => api.reads.task({ path: { task }, urlParams: { team, ...page } }), {
    followed: true,
    mayTurnStale: (page) => isWorking(page.task),
  })

/** An answer that is on its way may be from before the change, so it is dropped. */
export const readAgain = async (queryKey: QueryKey): Promise<void> => {
  await queries.cancelQueries({ queryKey })
  await queries.invalidateQueries({ queryKey })
}

/** Takes the shortcut's result only if nothing else has touched the query meanwhile. */
const patch = async <Page>(
  queryKey: QueryKey,
  shortcut: (held: Pages<Page>) => Promise<Pages<Page> | undefined>,
): Promise<void> => {
  const before = queries.getQueryState<Pages<Page>>(queryKey)
  const settled = before?.fetchStatus === "idle" && !before.isInvalidated && before.data
  const onScreen = queries.getQueryCache().find({ queryKey })?.isActive()
  const patched = settled && onScreen && (await shortcut(settled).catch(() => undefined))
  if (patched && queries.getQueryState(queryKey) === before) queries.setQueryData(queryKey, patched)
  else await readAgain(queryKey)
}

const without = (held: Pages<TaskPage>, gone: ReadonlySet<TaskId>): Pages<TaskPage> => ({
  ...held,
  pages: held.pages.map((page) => ({ ...page, tasks: page.tasks.filter(({ id }) => !gone.has(id)) })),
})

/** An active task moves to the front, so the first page is usually all that has changed. */
const withNewFront = (filter: Filter, changed: ReadonlySet<TaskId>) => async (held: Pages<TaskPage>) => {
  if (held.pages.length === 1 || filter.search !== undefined) return undefined
  const front = await run(readTasks({ ...filter, limit: PAGE_SIZE }))
  const { pages, pageParams } = without(held, new Set(front.tasks.map(({ id }) => id)))
  const isChanged = ({ id }: { id: TaskId }) => changed.has(id)
  if (front.tasks.every(isChanged) || pages.some(({ tasks }) => tasks.some(isChanged))) return undefined
  return {
    pageParams,
    pages: pages.map((page, at) => (at ? page : { ...page, tasks: front.tasks.concat(page.tasks) })),
  }
}

/** New events usually come at the end. The count tells when they did not. */
const withNewEnd = (team: TeamId | undefined, task: TaskId) => async (held: Pages<EventPage>) => {
  const last = held.pages.at(-1)
  if (!last?.tail || last.next !== null) return undefined
  const end = await run(api.reads.task({ path: { task }, urlParams: { team, cursor: last.tail } }))
  const count = held.pages.reduce((sum, { events }) => sum + events.length, end.events.length)
  if (end.events.length === 0 || count !== end.task.eventCount) return undefined
  return { ...held, pages: held.pages.with(-1, { ...end, events: last.events.concat(end.events) }) }
}

const listsOf = (team: TeamId | undefined) => queries.getQueryCache().findAll({ queryKey: [scopeKey(team), "tasks"] })

export const catchUp = (team: TeamId | undefined, changed: ReadonlySet<TaskId>): Promise<unknown> =>
  Promise.all([
    ...listsOf(team).map(({ queryKey }) => patch(queryKey, withNewFront(queryKey[2] ?? {}, changed))),
    ...Array.from(changed, (task) => patch([scopeKey(team), "task", task], withNewEnd(team, task))),
  ])

/** At once, without waiting for any answer. */
export const dropTasks = async (team: TeamId | undefined, gone: ReadonlySet<TaskId>): Promise<void> => {
  const scope = scopeKey(team)
  const lists = { queryKey: [scope, "tasks"] }
  for (const task of gone) void queries.resetQueries({ queryKey: [scope, "task", task] })
  await queries.cancelQueries(lists)
  queries.setQueriesData<Pages<TaskPage>>(lists, (held) => held && without(held, gone))
  await queries.invalidateQueries(lists)
}
