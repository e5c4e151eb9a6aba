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

type OnHint = <E>(look: Effect.Effect<unknown, E>) => Effect.Effect<void, never, Scope.Scope>

/** The host's end of `HostSignal`. */
export class HostHints extends Context.Tag("ally/HostHints")<
  HostHints,
  {
    /**
     * Runs `look` now and after every hint, never twice at once. It also runs twice a minute, since a hint can be lost
     * and nobody sends one when Codex is upgraded. So it should be quick when nothing has changed.
     */
    readonly onHint: OnHint
    /** The same, but never unasked. For a look that costs something, such as a call to Feishu. */
    readonly onHintOnly: OnHint
    /** Has everyone look, and waits for them. */
    readonly lookAgain: Effect.Effect<void>
  }
>() {}

export const layerInHost: Layer.Layer<HostSignal | HostHints> = Layer.scopedContext(
  Effect.gen(function* () {
    const fibers = yield* FiberSet.make()
    const lookers = new Set<Effect.Effect<void>>()
    const lookAgain = Effect.suspend(() => Effect.all([...lookers], { concurrency: "unbounded", discard: true }))

    const register = Effect.fnUntraced(function* <E>(look: Effect.Effect<unknown, E>) {
      const looker = (yield* Effect.makeSemaphore(1)).withPermits(1)(logFailure(look))
      lookers.add(looker)
      yield* Effect.addFinalizer(() => Effect.sync(() => lookers.delete(looker)))
      return yield* Effect.as(looker, looker)
    })
    const onHintOnly: OnHint = (look) => Effect.asVoid(register(look))
    const onHint: OnHint = Effect.fnUntraced(function* (look) {
      const looker = yield* register(look)
      yield* looker.pipe(Effect.delay("30 seconds"), Effect.forever, Effect.interruptible, Effect.forkScoped)
    })

    const notify = Effect.asVoid(FiberSet.run(fibers, Effect.zipRight(Effect.yieldNow(), lookAgain)))
    return Context.make(HostSignal, { notify }).pipe(Context.add(HostHints, { onHint, onHintOnly, lookAgain }))
  }),
)
