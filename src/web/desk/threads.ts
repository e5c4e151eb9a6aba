import { skipToken, useQuery, type UseQueryResult } from "@tanstack/react-query"
import { navigate } from "wouter/use-browser-location"
import type { Thread } from "../../domain/thread.ts"
import { Refused } from "../../protocol/desk/errors.ts"
import type { ThreadListing } from "../../protocol/desk/threads.ts"
import { run } from "../kit/client.ts"
import { api, queries, STORED } from "./api.ts"

export const useThreads = (assistant: string): UseQueryResult<ThreadListing> =>
  useQuery({
    queryKey: [STORED, "threads", assistant],
    queryFn: ({ signal }) => run(api.threads.list({ path: { assistant } }), signal),
  })

export const useThread = (handle: string | undefined): UseQueryResult<Thread> =>
  useQuery({
    queryKey: [STORED, "thread", handle],
    queryFn: handle === undefined ? skipToken : ({ signal }) => run(api.threads.get({ path: { handle } }), signal),
  })

/** Shows what an action answered, ahead of the host's hint. */
export const remember = (thread: Thread): void => void queries.setQueryData([STORED, "thread", thread.handle], thread)

export const open = (thread: Thread): void => {
  remember(thread)
  navigate(`/threads/${thread.handle}`)
}

export const isRefusal = (error: unknown, code: string): boolean => error instanceof Refused && error.code === code
