/** Keeps the webhook's loopback port open for as long as it is needed. */
import * as NodeHttpServer from "@effect/platform-node/NodeHttpServer"
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import type * as Scope from "effect/Scope"
import * as ScopedRef from "effect/ScopedRef"
import { createServer } from "node:http"
import { PortInUse } from "../domain/errors.ts"
import { logFailure } from "../domain/logFailure.ts"
import { Connections } from "./Connections.ts"
import type { EventNeeds } from "./events.ts"
import { webhookApp } from "./webhook.ts"

const listen = Effect.fn("listener.listen")(function* (port: number) {
  const server = yield* NodeHttpServer.make(createServer, { host: "127.0.0.1", port }).pipe(
    Effect.mapError(() => new PortInUse({ port, flag: "--webhook-port" })),
  )
  yield* server.serve(webhookApp)
  const bound = Predicate.isTagged(server.address, "TcpAddress") ? server.address.port : port
  yield* (yield* Connections).reportListener({ port: bound, listening: true, error: null })
})

const busy = (port: number): string =>
  `The webhook cannot listen on port ${port}. Free it, or run \`ally stop\` and \`ally start --webhook-port N\`.`

/**
 * A port that was asked for is opened now, or the start fails. Otherwise the last port used is open while any
 * assistant has a webhook, and trouble shows in the status, because the terminal must work without Feishu.
 * The result is the effect to run when connections have changed.
 */
export const keepListening: (
  port: Option.Option<number>,
) => Effect.Effect<Effect.Effect<void, SqlError>, PortInUse | SqlError, Connections | EventNeeds | Scope.Scope> =
  Effect.fn("listener.keepListening")(function* (port) {
    if (Option.isSome(port)) return yield* Effect.as(listen(port.value), Effect.void)

    const connections = yield* Connections
    const context = yield* Effect.context<Connections | EventNeeds>()
    const open = yield* ScopedRef.make(() => false)
    const oneAtATime = (yield* Effect.makeSemaphore(1)).withPermits(1)

    const reconcile = Effect.gen(function* () {
      const last = yield* connections.listener
      const reportClosed = (error: string | null) =>
        Effect.when(
          connections.reportListener({ port: last.port, listening: false, error }),
          () => last.listening || last.error !== error,
        )

      if ((yield* connections.all).every(({ webhook }) => webhook === null)) {
        yield* ScopedRef.set(open, Effect.succeed(false))
        yield* reportClosed(null)
      } else if (!(yield* ScopedRef.get(open))) {
        yield* ScopedRef.set(open, Effect.as(listen(last.port), true)).pipe(
          Effect.catchTag("PortInUse", () => reportClosed(busy(last.port))),
        )
      }
    }).pipe(Effect.provide(context), oneAtATime)

    yield* reconcile
    // Nothing announces that a busy port has come free.
    yield* reconcile.pipe(logFailure, Effect.delay("5 seconds"), Effect.forever, Effect.forkScoped)
    return reconcile
  })
