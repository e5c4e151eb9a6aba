/** What a supervisor and a load balancer ask. */
import * as HttpApiBuilder from "@effect/platform/HttpApiBuilder"
import * as HttpServerResponse from "@effect/platform/HttpServerResponse"
import * as SqlClient from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import type * as Layer from "effect/Layer"
import { Shutdown } from "./Shutdown.ts"

export const PROBE_PATH = /^\/(healthz|readyz)(\?|$)/

const ok = HttpServerResponse.unsafeJson({ ok: true })
const notReady = (reason: "stopping" | "database") =>
  HttpServerResponse.unsafeJson({ ok: false, reason }, { status: 503 })

export const probes: Layer.Layer<never, never, SqlClient.SqlClient | Shutdown> = HttpApiBuilder.Router.use(
  Effect.fnUntraced(function* (router) {
    const [sql, { hasBegun }] = yield* Effect.all([SqlClient.SqlClient, Shutdown])
    const database = Effect.disconnect(sql`SELECT 1 FROM server`).pipe(
      Effect.timeout("2 seconds"),
      Effect.match({ onSuccess: () => ok, onFailure: () => notReady("database") }),
    )
    // Restarting the server would not bring a database back, so liveness does not ask it.
    yield* router.get("/healthz", ok)
    yield* router.get("/readyz", Effect.if(hasBegun, { onTrue: () => notReady("stopping"), onFalse: () => database }))
  }),
)
