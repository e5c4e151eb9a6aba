import * as NodeHttpServer from "@effect/platform-node/NodeHttpServer"
import * as HttpApiBuilder from "@effect/platform/HttpApiBuilder"
import type * as HttpApp from "@effect/platform/HttpApp"
import { HttpServerRequest } from "@effect/platform/HttpServerRequest"
import * as HttpServerResponse from "@effect/platform/HttpServerResponse"
import * as SqlClient from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import { createServer } from "node:http"
import { pageResponse } from "../../protocol/pages.ts"
import { SyncApi } from "../../protocol/SyncApi.ts"
import type { CloudRepo } from "../CloudRepo.ts"
import type { SignIn } from "../SignIn.ts"
import { guardBody } from "./body.ts"
import { envelope } from "./envelope.ts"
import { api } from "./handlers.ts"
import type { Traffic } from "./Traffic.ts"
import { orUnavailable } from "./unavailable.ts"

/** `reason` is the system's code, such as EADDRINUSE. */
export class CannotListen extends Schema.TaggedError<CannotListen>()("CannotListen", {
  host: Schema.String,
  port: Schema.Number,
  reason: Schema.String,
}) {}

export interface Address {
  readonly host: string
  readonly port: number
}

const health = HttpApiBuilder.Router.use((router) =>
  Effect.flatMap(SqlClient.SqlClient, (sql) =>
    router.get("/healthz", Effect.as(orUnavailable(sql`SELECT 1`), HttpServerResponse.unsafeJson({ ok: true }))),
  ),
)

const API_PATH = /^\/(v1|healthz|openapi\.json)(\/|$)/i

/** Outside the envelope, so that the browser may keep the page's assets. */
const withReader = <E>(app: HttpApp.Default<E>): HttpApp.Default<E> =>
  Effect.flatMap(HttpServerRequest, ({ method, url }) => {
    const [path = ""] = url.split("?")
    return (method === "GET" || method === "HEAD") && !API_PATH.test(path) ? pageResponse("reader", path) : app
  })

const routes = Layer.mergeAll(
  health,
  HttpApiBuilder.middlewareOpenApi({ path: "/openapi.json" }),
  HttpApiBuilder.middleware(SyncApi, (app) => withReader(envelope(guardBody(app)))),
).pipe(
  Layer.provideMerge(api),
  Layer.provideMerge(
    Layer.mergeAll(HttpApiBuilder.Router.Live, HttpApiBuilder.Middleware.layer, NodeHttpServer.layerContext),
  ),
)

/** Serves until the scope closes, and gives the server's URL. */
export const serve: (
  address: Address,
) => Effect.Effect<string, CannotListen, SignIn | CloudRepo | Traffic | SqlClient.SqlClient | Scope.Scope> =
  Effect.fnUntraced(function* ({ host, port }) {
    // The app is complete before the port opens, since a request that comes earlier would never be answered.
    const context = yield* Layer.build(routes)
    const app = yield* Effect.provide(HttpApiBuilder.httpApp, context)

    // Longer than a client or proxy keeps an idle connection, so that none sends into one that is closing.
    const node = createServer({ keepAliveTimeout: 75_000 })
    const server = yield* Effect.mapError(
      NodeHttpServer.make(() => node, { host, port }),
      ({ cause }) =>
        new CannotListen({ host, port, reason: Predicate.hasProperty(cause, "code") ? String(cause.code) : "unknown" }),
    )
    yield* Effect.provide(server.serve(app), context)
    // An event stream never ends by itself, and would keep the server from stopping.
    yield* Effect.addFinalizer(() => Effect.sync(() => node.close().closeAllConnections()))

    const bound = server.address._tag === "TcpAddress" ? server.address.port : port
    return `http://${host.includes(":") ? `[${host}]` : host}:${bound}`
  })
