import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import { logFailure } from "../domain/logFailure.ts"

/** A hint to the host that the database has changed. It carries nothing, and does nothing when no host runs. */
export class HostSignal extends Context.Tag("ally/HostSignal")<
  HostSignal,
  {
    /** Call it after the commit. From the CLI it returns once the host has looked; inside the host, at once. */
    readonly notify: Effect.Effect<void>
  }
>() {}

/** Has a running host look again afterwards, since even an action that failed may have committed a stop. */
export const tellingHost = <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E, R | HostSignal> =>
  Effect.ensuring(
    work,
    Effect.flatMap(HostSignal, ({ notify }) => notify),
  )

/** The host's end of `HostSignal`. */
export class HostHints extends Context.Tag("ally/HostHints")<
  HostHints,
  {
    /** Runs `look` now and after every hint, never twice at once. It should be quick when nothing has changed. */
    readonly onHint: <E>(look: Effect.Effect<unknown, E>) => Effect.Effect<void, never, Scope.Scope>
    /** Has everyone look, and waits for them. */
    readonly lookAgain: Effect.Effect<void>
  }
>() {}

export const layerInHost: Layer.Layer<HostSignal | HostHints> = Layer.scopedContext(
  Effect.gen(function* () {
    const fibers = yield* FiberSet.make()
    const lookers = new Set<Effect.Effect<void>>()
    const lookAgain = Effect.suspend(() => Effect.all([...lookers], { concurrency: "unbounded", discard: true }))

    const onHint = Effect.fnUntraced(function* <E>(look: Effect.Effect<unknown, E>) {
      const looker = (yield* Effect.makeSemaphore(1)).withPermits(1)(logFailure(look))
      lookers.add(looker)
      yield* Effect.addFinalizer(() => Effect.sync(() => lookers.delete(looker)))
      yield* looker
    })

    const notify = Effect.asVoid(FiberSet.run(fibers, Effect.zipRight(Effect.yieldNow(), lookAgain)))
    return Context.make(HostSignal, { notify }).pipe(Context.add(HostHints, { onHint, lookAgain }))
  }),
)
