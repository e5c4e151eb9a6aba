import * as Effect from "effect/Effect"
import { steadyMillis } from "../domain/steadyTime.ts"
import { RateLimited } from "../protocol/errors.ts"

export interface RateLimit {
  /** Spends one of the key's turns, or says when the next one comes. A refusal costs nothing. */
  readonly take: (key: string) => Effect.Effect<void, RateLimited>
}

const SWEEP_EVERY_MS = 60_000

/** Each key has `burst` turns and regains one every `everyMs`. It is counted in this process alone. */
export const makeRateLimit = (burst: number, everyMs: number): Effect.Effect<RateLimit> =>
  Effect.sync(() => {
    // When each key has all its turns again. After that it need not be remembered.
    const fullAt = new Map<string, number>()
    let sweptAt = 0

    const take = (key: string): Effect.Effect<void, RateLimited> =>
      Effect.flatMap(steadyMillis, (now) => {
        if (now - sweptAt > SWEEP_EVERY_MS) {
          for (const [known, time] of fullAt) if (time <= now) fullAt.delete(known)
          sweptAt = now
        }
        const owed = Math.max((fullAt.get(key) ?? now) - now, 0) + everyMs
        if (owed > burst * everyMs) return new RateLimited({ retryAfterMs: Math.ceil(owed - burst * everyMs) })
        fullAt.set(key, now + owed)
        return Effect.void
      })

    return { take }
  })
