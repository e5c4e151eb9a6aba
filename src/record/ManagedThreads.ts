import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Handle } from "../domain/ids.ts"

/** What the record needs to know of assistants and their threads. */
export class ManagedThreads extends Context.Tag("ally/ManagedThreads")<
  ManagedThreads,
  {
    /** The Codex home in which Ally made the thread, empty. Nothing for one that was attached, or has no handle. */
    readonly madeIn: (codexId: string) => Effect.Effect<string | undefined, SqlError>
    /** By Codex's id, for those of these threads that have one. */
    readonly handles: (codexIds: ReadonlyArray<string>) => Effect.Effect<ReadonlyMap<string, Handle>, SqlError>
    /** Every assistant's Codex home. */
    readonly homes: Effect.Effect<ReadonlyArray<string>, SqlError>
  }
>() {}
