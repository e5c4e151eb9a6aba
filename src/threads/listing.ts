/** Apart from `ThreadActions`, so that `ally threads` loads nothing that talks to Codex. */
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import { indexedThreadIds } from "../codex/threadIndex.ts"
import type { Assistant } from "../domain/assistant.ts"
import type { Thread } from "../domain/thread.ts"
import { ThreadRegistry } from "./ThreadRegistry.ts"

export interface Listing {
  readonly threads: ReadonlyArray<Thread>
  /** How many threads in the assistant's workspaces have no handle yet. */
  readonly unattached: number
}

/** All that the assistant's owner may see, newest first; with `archived`, those too. */
export const listingOf: (
  assistant: Assistant,
  options?: { readonly archived?: boolean },
) => Effect.Effect<Listing, SqlError, ThreadRegistry> = Effect.fn("listingOf")(function* (assistant, options) {
  const registry = yield* ThreadRegistry
  const all = yield* registry.list(assistant.name)
  const begun = yield* indexedThreadIds(assistant.codexHome, assistant.workspaces)
  const unattached = (yield* registry.unmanaged(begun)).size
  return { threads: options?.archived ? all : all.filter((thread) => !thread.archived), unattached }
})
