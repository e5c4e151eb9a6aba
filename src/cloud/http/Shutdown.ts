import * as Context from "effect/Context"
import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import type { Server } from "node:http"

/** How long the requests in flight have to finish. */
const GRACE = "10 seconds"

/** Stops a server in an order that loses no request. */
export class Shutdown extends Context.Tag("ally/Shutdown")<
  Shutdown,
  {
    readonly hasBegun: Effect.Effect<boolean>
    /** Completes when the port has closed, so that a reader who is sent away cannot come back to this server. */
    readonly portClosed: Effect.Effect<void>
    /** When the scope closes: goes on serving for `notice`, closes the port, and waits for the answers in flight. */
    readonly manage: (server: Server, notice: Duration.Duration) => Effect.Effect<void, never, Scope.Scope>
  }
>() {}

export const make: Effect.Effect<Shutdown["Type"]> = Effect.gen(function* () {
  const closed = yield* Effect.makeLatch()
  const idle = yield* Effect.makeLatch(true)
  let begun = false
  let inFlight = 0

  const stop = Effect.fnUntraced(function* (server: Server, notice: Duration.Duration) {
    begun = true
    yield* Effect.logInfo("stopping")
    yield* Effect.sleep(notice)
    server.close()
    yield* closed.open
    yield* Effect.timeoutOption(Effect.interruptible(idle.await), GRACE).pipe(Effect.forkDaemon, Effect.flatten)
    yield* Effect.annotateLogs(Effect.logInfo("stopped"), "requestsCutOff", inFlight)
  })

  const manage: Shutdown["Type"]["manage"] = (server, notice) =>
    Effect.suspend(() => {
      server.prependListener("request", (_, response) => {
        // Or a proxy would send its next request into a connection that is about to close.
        if (begun) response.setHeader("connection", "close")
        if (inFlight++ === 0) idle.unsafeClose()
        response.once("close", () => --inFlight === 0 && idle.unsafeOpen())
      })
      return Effect.addFinalizer(() => stop(server, notice))
    })

  return { hasBegun: Effect.sync(() => begun), portClosed: closed.await, manage }
})

export const layer: Layer.Layer<Shutdown> = Layer.effect(Shutdown, make)
