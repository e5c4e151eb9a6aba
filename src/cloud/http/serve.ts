import * as NodeHttpServer from "@effect/platform-node/NodeHttpServer"
import * as HttpApiBuilder from "@effect/platform/HttpApiBuilder"
import type * as HttpApp from "@effect/platform/HttpApp"
import { HttpServerRequest } from "@effect/platform/HttpServerRequest"
import * as HttpServerResponse from "@effect/platform/HttpServerResponse"
import type * as SqlClient from "@effect/sql/SqlClient"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import { createServer } from "node:http"
import { InvalidRequest } from "../../protocol/errors.ts"
import { pageResponse } from "../../protocol/pages.ts"
import { SyncApi } from "../../protocol/SyncApi.ts"
import type { CloudRepo } from "../CloudRepo.ts"
import type { SignIn } from "../SignIn.ts"
import { startAtZero } from "../telemetry/metrics.ts"
import { observed } from "../telemetry/observed.ts"
import { metricsApp } from "../telemetry/prometheus.ts"
import { guardBody } from "./body.ts"
import { createTlsServer, type UnusableCertificate } from "./certificate.ts"
import { envelope } from "./envelope.ts"
import { api } from "./handlers.ts"
import { type Address, CannotListen, listen } from "./listen.ts"
import { PROBE_PATH, probes } from "./probes.ts"
import { Shutdown } from "./Shutdown.ts"
import { Traffic, type TrafficOptions } from "./Traffic.ts"

export interface ServeOptions extends Address, TrafficOptions {
  /** How long a server that is stopping goes on answering, for a load balancer to see that it is not ready. */
  readonly drainSeconds: number
  readonly metrics: Address | undefined
}

export interface Urls {
  readonly url: string
  readonly metricsUrl?: string
}

const API_PATH = /^\/(v1|healthz|readyz|openapi\.json)(\/|$)/i

/** Outside the envelope, so that the browser may keep the page's assets. */
const withReader = <E>(app: HttpApp.Default<E>): HttpApp.Default<E> =>
  Effect.flatMap(HttpServerRequest, ({ method, url }) => {
    const [path = ""] = url.split("?")
    return (method === "GET" || method === "HEAD") && !API_PATH.test(path) ? pageResponse("reader", path) : app
  })

const routes = Layer.mergeAll(
  probes,
  HttpApiBuilder.middlewareOpenApi({ path: "/openapi.json" }),
  HttpApiBuilder.middleware(SyncApi, (app) => withReader(envelope(guardBody(app)))),
).pipe(
  Layer.provideMerge(api),
  Layer.provideMerge(
    Layer.mergeAll(HttpApiBuilder.Router.Live, HttpApiBuilder.Middleware.layer, NodeHttpServer.layerContext),
  ),
)

const useHttps = HttpServerResponse.unsafeJson(
  new InvalidRequest({
    problem: "Use https://. A proxy must be named in --trusted-proxy, and send X-Forwarded-Proto: https",
  }),
  { status: 400 },
)

// Longer than a client or proxy keeps an idle connection, so that none sends into one that is closing.
const NODE_OPTIONS = { keepAliveTimeout: 75_000 }

const serveMetrics = (address: Address): Effect.Effect<string, CannotListen, Scope.Scope> =>
  Effect.mapBoth(listen(createServer(), address, metricsApp), {
    onSuccess: (bound) => `http://${bound}/metrics`,
    onFailure: ({ host, port, reason }) => new CannotListen({ host, port, reason, metrics: true }),
  })

/** Serves until the scope closes. */
export const serve: (
  options: ServeOptions,
) => Effect.Effect<
  Urls,
  CannotListen | UnusableCertificate,
  SignIn | CloudRepo | Traffic | Shutdown | SqlClient.SqlClient | Scope.Scope
> = Effect.fnUntraced(function* ({ tls, metrics, drainSeconds, host, port }) {
  const { isExposed } = yield* Traffic
  // The app is complete before the port opens, since a request that comes earlier would never be answered.
  const context = yield* Layer.build(routes)
  const routed = yield* Effect.provide(HttpApiBuilder.httpApp, context)
  // Not even the page is served in the clear, or someone would type a password into it.
  const app = Effect.flatMap(HttpServerRequest, (request) =>
    PROBE_PATH.test(request.url) ? routed : observed(isExposed(request) ? useHttps : routed),
  )

  yield* startAtZero
  const metricsUrl = metrics && (yield* serveMetrics(metrics))
  const node = tls ? yield* createTlsServer(tls, NODE_OPTIONS) : createServer(NODE_OPTIONS)
  const bound = yield* Effect.provide(listen(node, { host, port }, app), context)
  yield* (yield* Shutdown).manage(node, Duration.seconds(drainSeconds))
  return { url: `${tls ? "https" : "http"}://${bound}`, ...(metricsUrl && { metricsUrl }) }
})
