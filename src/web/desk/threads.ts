import { skipToken, useMutation, type UseMutationResult, useQuery, type UseQueryResult } from "@tanstack/react-query"
import { navigate } from "wouter/use-browser-location"
import type { Thread } from "../../domain/thread.ts"
import { Refused } from "../../protocol/desk/errors.ts"
import { withChanges } from "../../protocol/desk/threads.ts"
import { run } from "../kit/client.ts"
import { api, queries, STORED } from "./api.ts"

export interface Listing {
  readonly revision: number
  readonly threads: ReadonlyArray<Thread>
  readonly unattached: number
}

const upToDate = async (assistant: string, held: Listing | undefined, signal: AbortSignal): Promise<Listing> => {
  const answer = await run(api.threads.list({ path: { assistant }, urlParams: { since: held?.revision } }), signal)
  return { revision: answer.revision, threads: withChanges(held?.threads ?? [], answer), unattached: answer.unattached }
}

export const useThreads = (assistant: string): UseQueryResult<Listing> =>
  useQuery({
    queryKey: [STORED, "threads", assistant],
    queryFn: ({ queryKey, signal }) => upToDate(assistant, queries.getQueryData(queryKey), signal),
    // Rows that have not changed are the same objects already.
    structuralSharing: false,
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

export const useSetArchived = (handle: string): UseMutationResult<Thread, Error, boolean> =>
  useMutation({
    mutationFn: (archived: boolean) => run(api.threads.setArchived({ path: { handle }, payload: { archived } })),
    onSuccess: remember,
  })

export const handleOf = ({ handle }: Thread): string => handle

export const isRefusal = (error: unknown, code: string): boolean => error instanceof Refused && error.code === code
