/** Feishu stamps messages by its own clock. What that clock reads is learnt from the `Date` of its responses. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { steadyMillis } from "../domain/steadyTime.ts"

export interface FeishuClock {
  /** Takes note of a response that has just come, to a request made at `askedAt` in steady time. */
  readonly learn: (date: string | undefined, askedAt: number) => Effect.Effect<void>
  /** False before the first response, and once this machine has slept or its clock has been set. */
  readonly isKnown: Effect.Effect<boolean>
  /** Milliseconds by which Feishu's clock is ahead of this machine's. */
  readonly lead: () => number
}

/** `Date` counts whole seconds. */
const RESOLUTION = 1000

export const makeFeishuClock = (): FeishuClock => {
  let lead = 0
  let knownAtGap = Infinity
  const gap = Effect.zipWith(Clock.currentTimeMillis, steadyMillis, (wall, steady) => wall - steady)

  const learn = Effect.fnUntraced(function* (date: string | undefined, askedAt: number) {
    const least = Date.parse(date ?? "") - (yield* Clock.currentTimeMillis)
    const most = least + RESOLUTION + (yield* steadyMillis) - askedAt
    // A lead that fits stays, so a right clock is taken as it is. Erring low refuses no message that came in time.
    if (lead < least || lead > most) lead = least
    knownAtGap = yield* gap
  })

  return { learn, isKnown: Effect.map(gap, (now) => Math.abs(now - knownAtGap) < RESOLUTION / 2), lead: () => lead }
}
