import * as NodeHttpServer from "@effect/platform-node/NodeHttpServer"
import type * as HttpApp from "@effect/platform/HttpApp"
import { HttpServerRequest } from "@effect/platform/HttpServerRequest"
import * as HttpServerResponse from "@effect/platform/HttpServerResponse"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Option from "effect/Option"
import { createServer } from "node:http"
import { randomId } from "../domain/digest.ts"
import { PortInUse } from "../domain/errors.ts"
import { logFailure } from "../domain/logFailure.ts"
import { Refused, TokenRequired } from "../protocol/desk/errors.ts"
import { pageResponse } from "../protocol/pages.ts"
import { admit } from "./admission.ts"

const USUAL_PORT = 7400

/** Far above the longest prompt that Codex takes. */
const MAX_MEBIBYTES = 8

const tooLarge = new Refused({
  code: "RequestTooLarge",
  words: {
    en: `The desk takes at most ${MAX_MEBIBYTES} MiB at once, so nothing was done. Shorten the text.`,
    zh: `工作台一次最多接收 ${MAX_MEBIBYTES} MiB，操作未执行。请缩短文字。`,
  },
})

const guarded = <R>(api: HttpApp.Default<never, R>, token: string): HttpApp.Default<never, R> =>
  Effect.gen(function* () {
    const { url: path, method, headers } = yield* HttpServerRequest
    const { host, origin, authorization } = headers
    const url = URL.parse(`http://desk${path}`)
    const verdict = url === null ? "foreign" : admit({ url, host, origin, authorization }, token)
    if (url === null || verdict === "foreign") return HttpServerResponse.empty({ status: 403 })
    if (verdict === "noToken") return HttpServerResponse.unsafeJson(new TokenRequired(), { status: 401 })
    if (verdict === "page") {
      return method === "GET" ? yield* pageResponse("desk", url.pathname) : HttpServerResponse.empty({ status: 405 })
    }
    // A browser always states a body's length.
    if ("transfer-encoding" in headers) return HttpServerResponse.empty({ status: 411 })
    if (Number(headers["content-length"]) > MAX_MEBIBYTES * 2 ** 20) {
      return HttpServerResponse.unsafeJson(tooLarge, { status: 413 })
    }
    return HttpServerResponse.setHeader(yield* api, "cache-control", "no-store")
  }).pipe(
    // The platform's own log of a defect could quote a prompt.
    Effect.catchAllDefect((defect) =>
      Effect.as(logFailure(Effect.die(defect)), HttpServerResponse.empty({ status: 500 })),
    ),
  )

const listen = Effect.fnUntraced(function* (port: number) {
  const node = createServer()
  const server = yield* Effect.mapError(
    NodeHttpServer.make(() => node, { host: "127.0.0.1", port }),
    () => new PortInUse({ port, flag: "--port" }),
  )
  return { node, server }
})

/**
 * Serves the desk until the scope closes, and gives its link. The token lasts as long as this host, since whoever takes
 * the port afterwards can read what the browser stored for it.
 */
export const serveDesk = Effect.fn("serveDesk")(function* (port: Option.Option<number>) {
  const token = randomId()
  // Many a host never has its desk opened, and need not hold the routes in memory.
  const wanted = yield* Effect.makeLatch()
  const api = yield* Effect.promise(() => import("./routes.ts")).pipe(
    Effect.flatMap(({ makeApi }) => makeApi),
    wanted.whenOpen,
    Effect.forkScoped,
  )
  const app = guarded(Effect.flatten(Effect.zipRight(wanted.open, Fiber.join(api))), token)
  const { node, server } = yield* Option.match(port, {
    onSome: listen,
    onNone: () => Effect.orElse(listen(USUAL_PORT), () => listen(0)),
  })
  yield* server.serve(app)
  // An event stream never ends by itself, and would keep the host from stopping.
  yield* Effect.addFinalizer(() => Effect.sync(() => node.close().closeAllConnections()))
  return `http://127.0.0.1:${server.address._tag === "TcpAddress" ? server.address.port : 0}/#token=${token}`
})
