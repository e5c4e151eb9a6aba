import * as Effect from "effect/Effect"

/** Logs which failure it was and nothing of its content, which may be someone's text. */
export const logFailure = <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<void, never, R> =>
  work.pipe(
    Effect.asVoid,
    Effect.catchAll((error) => Effect.logWarning(`failed: ${error instanceof Error ? error.name : "unknown"}`)),
    Effect.catchAllDefect((defect) =>
      Effect.logError(
        "defect",
        defect instanceof Error
          ? [defect.name, defect.stack?.replace(defect.message, "").match(/^ +at .*/gm)]
          : "unknown",
      ),
    ),
  )
