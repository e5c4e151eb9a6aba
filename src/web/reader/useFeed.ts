/** Keeps one scope's screens current, and lets go of all that was read of it when it is left or lost. */
import { useQuery, type UseQueryResult } from "@tanstack/react-query"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { useEffect, useMemo } from "react"
import type { TaskId, TeamId } from "../../domain/recordIds.ts"
import { Changes } from "../../protocol/reads.ts"
import { isUnreachable, run } from "../kit/client.ts"
import { useEvents } from "../kit/useEvents.ts"
import { api, FACTS, refreshFacts, scopeKey } from "./api.ts"
import { catchUp, dropTasks, readAgain, RETRY_MILLIS } from "./pages.ts"
import { queries } from "./session.ts"

const decodeChanges = Schema.decodeSync(Schema.parseJson(Changes))

const follower = (team: TeamId | undefined, start: string) => {
  const scope = scopeKey(team)
  let [cursor, justOpened, changed, working] = [start, true, new Set<TaskId>(), Promise.resolve()]

  /** One round at a time, for all that has changed since the last. */
  const round = async (): Promise<void> => {
    const tasks = changed
    changed = new Set()
    if (tasks.size > 0)
      await Promise.all([catchUp(team, tasks), queries.invalidateQueries({ queryKey: [scope, FACTS] })])
  }

  const ended = (): void => {
    void queries.resetQueries({ queryKey: [scope] })
    void refreshFacts()
  }

  const changes = (data: string): void => {
    const page = decodeChanges(data)
    const gone = page.changes.filter(({ removed }) => removed).map(({ task }) => task)
    if (gone.length > 0) void dropTasks(team, new Set(gone))
    for (const { task } of page.changes) {
      changed.add(task)
      // While nobody listened, a share may have been revoked and made again with other turns.
      if (justOpened) void readAgain([scope, "task", task])
    }
    ;[cursor, justOpened, working] = [page.cursor, false, working.then(round)]
  }

  /** An event source does not say why it failed, so the same is asked again in a way that does. */
  const error = (): void =>
    void Effect.runPromise(
      api.reads.changes({ urlParams: { team, cursor } }).pipe(
        Effect.catchTag("NotSignedIn", "NotFound", "InvalidCursor", () => Effect.sync(ended)),
        Effect.ignore,
      ),
    )

  const open = (): void => {
    justOpened = true
    void queries.refetchQueries({ type: "active", predicate: ({ state }) => state.status === "error" })
  }

  const url = (): string => `/v1/stream?${new URLSearchParams({ cursor, ...(team && { team }) })}`
  return { url, on: { changes, ended, error, open } }
}

/** Read nothing of the scope before `start` has loaded, or a change in between would be missed. */
export const useFeed = (team: TeamId | undefined): { start: UseQueryResult<string>; offline: boolean } => {
  const scope = scopeKey(team)
  const start = useQuery({
    queryKey: [scope, "start"],
    queryFn: async ({ signal }) => (await run(api.reads.tasks({ urlParams: { team, limit: 1 } }), signal)).changes,
    refetchInterval: ({ state }) => isUnreachable(state.error) && RETRY_MILLIS,
  })
  useEffect(() => () => queries.removeQueries({ queryKey: [scope] }), [scope])
  const { url, on } = useMemo(() => follower(team, start.data ?? ""), [team, start.data])
  return { start, ...useEvents(start.data, url, on) }
}
