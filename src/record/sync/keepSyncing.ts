/** The host's part in the record. */
import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"
import * as Schedule from "effect/Schedule"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import { logFailure } from "../../domain/logFailure.ts"
import { checksInUnasked, mayPass, RENEW_LEASE_MILLIS } from "../../domain/syncState.ts"
import { Collector } from "../Collector.ts"
import { delayAskedBy } from "./syncRound.ts"
import { Uploader } from "../Uploader.ts"

const backoff = Schedule.exponential("500 millis").pipe(
  Schedule.union(Schedule.spaced(RENEW_LEASE_MILLIS)),
  Schedule.jittered,
  Schedule.intersect(Schedule.addDelay(Schedule.identity<object>(), delayAskedBy)),
)

/**
 * Collects and uploads as events arrive, for the life of the scope, and keeps the lease. With nothing to sync it sets
 * no timer. Gives the way to have it look again.
 */
export const keepSyncing: Effect.Effect<Effect.Effect<void>, never, Collector | Uploader | Scope.Scope> = Effect.gen(
  function* () {
    const [collector, uploader] = yield* Effect.all([Collector, Uploader])
    const wakeUps = yield* Queue.sliding<void>(1)
    const wake = Effect.asVoid(Queue.offer(wakeUps, undefined))

    const syncOnce = Effect.gen(function* () {
      const worked = yield* Effect.tapError(uploader.sync, (error) => Effect.logWarning(`sync failed: ${error._tag}`))
      const failure = worked.find(({ active }) => active)?.lastError
      if (failure && mayPass(failure)) return yield* Effect.fail(failure)
      return worked.some(({ active, device, halt, lastError }) =>
        lastError ? mayPass(lastError) : active && device !== null && checksInUnasked(halt),
      )
    })

    const step = Effect.flatMap(Effect.retry(syncOnce, backoff), (again) =>
      again ? Effect.timeoutOption(Queue.take(wakeUps), RENEW_LEASE_MILLIS) : Queue.take(wakeUps),
    )

    yield* Effect.forkScoped(Stream.runForEach(collector.arrivals, () => wake))
    // A bug is logged and followed by a rest, so that it neither spins nor leaves the host without an uploader.
    yield* Effect.forkScoped(Effect.forever(logFailure(Effect.tapDefect(step, () => Effect.sleep(RENEW_LEASE_MILLIS)))))
    return wake
  },
)
