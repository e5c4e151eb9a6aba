import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"

const CELLS = 30

const draw = (line: string): Effect.Effect<void> =>
  Effect.sync(() => void (process.stderr.isTTY && process.stderr.write(`\r\u001b[K${line}`)))

/** A bar on stderr, if that is a terminal, until the scope closes. Gives the way to move it. */
export const progressBar = (
  total: number,
  noun: string,
): Effect.Effect<(done: number) => Effect.Effect<void>, never, Scope.Scope> =>
  Effect.as(
    Effect.addFinalizer(() => draw("")),
    (done: number) => {
      const filled = Math.floor((CELLS * done) / Math.max(1, total))
      return draw(`${"█".repeat(filled).padEnd(CELLS, "░")} ${done} of ${total} ${noun}`)
    },
  )
