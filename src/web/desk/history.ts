/** A thread's turns as far back as the reader has scrolled. Only the newest few are ever asked for again. */
import { useMutation, type UseMutationResult, useQuery, type UseQueryResult } from "@tanstack/react-query"
import { useEffect } from "react"
import type { Thread } from "../../domain/thread.ts"
import type { History } from "../../protocol/desk/conversation.ts"
import { run } from "../kit/client.ts"
import { api, queries, refresh } from "./api.ts"
import { historyKey } from "./live.ts"

const TURNS = { first: 20, newest: 2, older: 50 }

const page = (handle: string, limit: number, cursor?: string): Promise<History> =>
  run(api.conversation.history({ path: { handle }, urlParams: { limit, cursor } }))

const withNewest = async (handle: string): Promise<History> => {
  const known = () => queries.getQueryData<History>(historyKey(handle))
  for (const limit of known() ? [TURNS.newest, TURNS.first] : []) {
    const newest = await page(handle, limit)
    const { turns = [], older = null } = known() ?? {}
    const overlap = turns.findLastIndex(({ id }) => id === newest.turns[0]?.id)
    if (overlap >= 0) return { turns: [...turns.slice(0, overlap), ...newest.turns], older }
    if (newest.older === null || limit === TURNS.first) return newest
  }
  return page(handle, TURNS.first)
}

export const useHistory = ({ handle, lastActiveAt, owner }: Thread): UseQueryResult<History> => {
  useEffect(() => void refresh(historyKey(handle)), [handle, lastActiveAt])
  return useQuery({
    queryKey: historyKey(handle),
    queryFn: () => withNewest(handle),
    // Events come at once, but not for a turn that is over before the host follows it, or that runs outside Ally.
    refetchInterval: ({ state }) =>
      state.error || state.data?.turns.at(-1)?.status === "inProgress" ? 2000 : owner === "terminal" && 3000,
    // It would copy every turn whose place has changed.
    structuralSharing: false,
  })
}

export const useOlder = (handle: string): UseMutationResult<History, Error, string> =>
  useMutation({
    mutationFn: (cursor: string) => page(handle, TURNS.older, cursor),
    onSuccess: ({ turns, older }, cursor) =>
      queries.setQueryData<History>(historyKey(handle), (known) =>
        known?.older === cursor ? { turns: [...turns, ...known.turns], older } : known,
      ),
  })
