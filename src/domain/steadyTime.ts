import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"

/** For spans within one process. Setting the clock does not move it, and it may stand still while the machine sleeps. */
export const steadyMillis: Effect.Effect<number> = Effect.map(Clock.currentTimeNanos, (nanos) =>
  Number(nanos / 1_000_000n),
)
