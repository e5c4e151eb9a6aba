import * as NodeHttpServer from "@effect/platform-node/NodeHttpServer"
import type * as HttpApp from "@effect/platform/HttpApp"
import * as HttpMiddleware from "@effect/platform/HttpMiddleware"
import type { HttpServerRequest } from "@effect/platform/HttpServerRequest"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import type { Server } from "node:http"

/** `reason` is the system's code, such as EADDRINUSE. */
export class CannotListen extends Schema.TaggedError<CannotListen>()("CannotListen", {
  host: Schema.String,
  port: Schema.Number,
  reason: Schema.String,
  metrics: Schema.optional(Schema.Boolean),
}) {}

export interface Address {
  readonly host: string
  readonly port: number
}

/** Answers with `app` until the scope closes, and gives `host:port`. The platform's span is off: see `observed`. */
export const listen: <R>(
  node: Server,
  address: Address,
  app: HttpApp.Default<never, R>,
) => Effect.Effect<string, CannotListen, Exclude<R, HttpServerRequest> | Scope.Scope> = Effect.fnUntraced(function* (
  node,
  { host, port },
  app,
) {
  const server = yield* Effect.mapError(
    NodeHttpServer.make(() => node, { host, port }),
    ({ cause }) =>
      new CannotListen({ host, port, reason: Predicate.hasProperty(cause, "code") ? String(cause.code) : "unknown" }),
  )
  yield* HttpMiddleware.withTracerDisabledWhenEffect(server.serve(app), () => true)
  yield* Effect.addFinalizer(() => Effect.sync(() => node.close().closeAllConnections()))
  return `${host.includes(":") ? `[${host}]` : host}:${server.address._tag === "TcpAddress" ? server.address.port : port}`
})
