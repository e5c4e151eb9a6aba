import type { FileSystem } from "@effect/platform/FileSystem"
import type { SqlClient } from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { CodexExecutable } from "../codex/CodexExecutable.ts"
import type { Assistant } from "../domain/assistant.ts"
import * as Recording from "../record/Recording.ts"
import * as Spool from "../record/Spool.ts"
import { Assistants } from "../threads/Assistants.ts"
import * as ManagedThreads from "./managedThreads.ts"

type Needs = SqlClient | CodexExecutable | FileSystem

/** `Assistants` whose new homes are offered to `Recording` before anyone can start a thread there. */
export const layer: Layer.Layer<Assistants, never, Assistants | Needs> = Layer.effect(
  Assistants,
  Effect.gen(function* () {
    const assistants = yield* Assistants
    const needs = yield* Effect.context<Needs>()
    const cover = (made: Assistant | undefined): Effect.Effect<void> =>
      Effect.flatMap(Recording.make, (recording) => (made ? recording.cover(made.codexHome) : Effect.void)).pipe(
        Effect.provide([Spool.layer, ManagedThreads.layer]),
        Effect.provide(needs),
        // The assistant exists by now, and works without its hooks.
        Effect.catchAll(({ _tag }) =>
          Effect.logWarning(`The new assistant is not recorded (${_tag}). Run: ally record enable`),
        ),
      )
    return Assistants.of({
      ...assistants,
      add: (input) => Effect.tap(assistants.add(input), cover),
      addFirst: (folder) => Effect.tap(assistants.addFirst(folder), cover),
    })
  }),
)
