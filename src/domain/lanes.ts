import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import type * as Scope from "effect/Scope"
import { logFailure } from "./logFailure.ts"

/** Work under one key runs one piece at a time, in the order it was handed in. Keys never wait for each other. */
export interface Lanes<Key> {
  /** Waits for the lane, runs `work` and gives its result. Not re-entrant. */
  readonly run: <A, E, R>(key: Key, work: Effect.Effect<A, E, R>) => Effect.Effect<A, E, R>
  /** Takes a place in the lane and returns at once. A failure is logged and the lane goes on. */
  readonly submit: <E, R>(key: Key, work: Effect.Effect<unknown, E, R>) => Effect.Effect<void, never, R>
}

export const makeLanes = <Key>(): Effect.Effect<Lanes<Key>, never, Scope.Scope> =>
  Effect.gen(function* () {
    const fibers = yield* FiberSet.make()
    const tails = new Map<Key, Deferred.Deferred<void>>()

    const takePlace = <A, E, R>(key: Key, work: Effect.Effect<A, E, R>): Effect.Effect<Effect.Effect<A, E, R>> =>
      Effect.map(Deferred.make<void>(), (finished) => {
        const previous = tails.get(key)
        tails.set(key, finished)
        const turn = previous === undefined ? Effect.void : Deferred.await(previous)
        // Whoever is interrupted while waiting hands its wait on, so the next in line cannot overtake.
        const leave = Effect.gen(function* () {
          if (previous !== undefined && !(yield* Deferred.isDone(previous)))
            return yield* Effect.forkDaemon(Effect.intoDeferred(turn, finished))
          if (tails.get(key) === finished) tails.delete(key)
          yield* Deferred.succeed(finished, undefined)
        })
        return Effect.ensuring(Effect.interruptible(Effect.zipRight(turn, work)), leave)
      })

    return {
      run: (key, work) => Effect.uninterruptibleMask((restore) => Effect.flatten(takePlace(key, restore(work)))),
      submit: (key, work) =>
        takePlace(key, logFailure(work)).pipe(
          Effect.flatMap((queued) => FiberSet.run(fibers, queued)),
          Effect.asVoid,
          Effect.uninterruptible,
        ),
    }
  })
