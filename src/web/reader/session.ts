/**
 * All that was read lives in one cache in memory. When the session changes, the cache is emptied, which aborts its
 * requests, and the screen is built anew, so that a late answer has nowhere to go.
 */
import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query"
import { useSyncExternalStore } from "react"
import { flushSync } from "react-dom"
import { NotSignedIn } from "../../protocol/errors.ts"

/** Nothing is read or shown while the server is being told of a sign-out, or while the page is put away. */
type Phase = "open" | "signingOut" | "away"

let visit: { readonly number: number; readonly phase: Phase } = { number: 0, phase: "open" }
const listeners = new Set<() => void>()

export const startOver = (phase: Phase = "open"): void => {
  queries.clear()
  visit = { number: visit.number + 1, phase }
  flushSync(() => listeners.forEach((listener) => listener()))
}

const onError = (error: unknown): void => void (error instanceof NotSignedIn && startOver())

export const queries: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError }),
  mutationCache: new MutationCache({ onError }),
  defaultOptions: {
    queries: { staleTime: Infinity, retry: false, networkMode: "always" },
    mutations: { networkMode: "always", gcTime: 0 },
  },
})

const subscribe = (listener: () => void) => (listeners.add(listener), () => listeners.delete(listener))

export const useVisit = (): typeof visit => useSyncExternalStore(subscribe, () => visit)

/** The browser's tabs share one cookie. */
const tabs = new BroadcastChannel("session")
tabs.addEventListener("message", ({ data }) => startOver(data === "signingOut" ? data : "open"))

export const startOverEverywhere = (phase: "open" | "signingOut" = "open"): void => {
  // oxlint-disable-next-line unicorn/require-post-message-target-origin -- a channel has no target
  tabs.postMessage(phase)
  startOver(phase)
}

// The back-forward cache keeps a page as it was left.
addEventListener("pagehide", () => startOver("away"))
addEventListener("pageshow", ({ persisted }) => persisted && startOver())
