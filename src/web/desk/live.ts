/** The tab's one event stream. A browser has few connections to a server, so the thread on screen shares it. */
import { skipToken, useQuery } from "@tanstack/react-query"
import * as Schema from "effect/Schema"
import { useEffect } from "react"
import type { TurnId } from "../../domain/ids.ts"
import { LiveEvents, type Mishap, type OpenRequest, type Progress } from "../../protocol/desk/conversation.ts"
import { BusyThreads } from "../../protocol/desk/threads.ts"
import { useEvents } from "../kit/useEvents.ts"
import { queries, refresh, STORED, token } from "./api.ts"

export interface Live extends Progress {
  /** Codex's latest message. It outlasts its turn, so that it stays on screen until the history has it. */
  readonly message: { readonly turn: TurnId; readonly text: string } | null
  readonly request: OpenRequest | null
  readonly mishaps: ReadonlyArray<Mishap>
}

const QUIET: Live = { turn: null, activity: null, waiting: false, message: null, request: null, mishaps: [] }

export const historyKey = (handle: string): ReadonlyArray<string> => ["history", handle]

export const useLive = (handle: string): Live =>
  useQuery<Live>({ queryKey: ["live", handle], queryFn: skipToken }).data ?? QUIET

export const useBusyThreads = (): BusyThreads =>
  useQuery<BusyThreads>({ queryKey: ["busy"], queryFn: skipToken }).data ?? {}

const read = <A, I>(schema: Schema.Schema<A, I>, data: string): A => Schema.decodeSync(Schema.parseJson(schema))(data)

const lookAgain = (): void => void refresh([STORED])

export const useHostEvents = (handle: string | undefined): { readonly offline: boolean } => {
  const update = (change: (live: Live) => Partial<Live>): void =>
    void queries.setQueryData<Live>(["live", handle], (live = QUIET) => ({ ...live, ...change(live) }))
  useEffect(() => () => queries.removeQueries({ queryKey: ["live", handle] }), [handle])
  const thread = handle === undefined ? "" : `&thread=${encodeURIComponent(handle)}`
  return useEvents(thread, () => `/api/events?token=${token()}${thread}`, {
    changed: lookAgain,
    error: lookAgain,
    busy: (data) => void queries.setQueryData(["busy"], read(BusyThreads, data)),
    progress: (data) => {
      update(() => read(LiveEvents.progress, data))
      void refresh(historyKey(handle ?? ""))
    },
    text: (data) => {
      const { turn, keep, add } = read(LiveEvents.text, data)
      update(({ message }) => ({ message: { turn, text: (message?.text.slice(0, keep) ?? "") + add } }))
    },
    request: (data) => update(() => ({ request: read(LiveEvents.request, data) })),
    mishaps: (data) => update(() => ({ mishaps: read(LiveEvents.mishaps, data) })),
  })
}
