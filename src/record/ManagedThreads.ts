import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Handle } from "../domain/ids.ts"

export interface ManagedThread {
  readonly handle: Handle
  /** The Codex home in which Ally made the thread, empty. Nothing for one that was attached. */
  readonly madeIn: string | undefined
}

/** What the record needs to know of assistants and their threads. */
export class ManagedThreads extends Context.Tag("ally/ManagedThreads")<
  ManagedThreads,
  {
    /** Nothing for a thread without a handle. */
    readonly find: (codexId: string) => Effect.Effect<ManagedThread | undefined, SqlError>
    /** Every assistant's Codex home. */
    readonly homes: Effect.Effect<ReadonlyArray<string>, SqlError>
  }
>() {}
