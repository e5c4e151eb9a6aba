import type * as HttpApp from "@effect/platform/HttpApp"
import * as HttpServerError from "@effect/platform/HttpServerError"
import { HttpServerRequest } from "@effect/platform/HttpServerRequest"
import * as HttpTraceContext from "@effect/platform/HttpTraceContext"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { countRequest } from "./metrics.ts"

/**
 * Times a request and gives it a span. This stands in for the platform's span, which holds the whole URL and most
 * headers. Here a request is known by its route's pattern, which the router writes on the span.
 */
export const observed = <E, R>(app: HttpApp.Default<E, R>): HttpApp.Default<E, R> =>
  Effect.flatMap(HttpServerRequest, ({ method, headers }) => {
    const began = performance.now()
    const parent = Option.getOrUndefined(HttpTraceContext.fromHeaders(headers))
    return Effect.useSpan(method, { kind: "server", parent, captureStackTrace: false }, (span) =>
      Effect.onExit(Effect.withParentSpan(app, span), (exit) => {
        const { status } = HttpServerError.exitResponse(exit)
        const route = span.attributes.get("http.route")
        span.attribute("http.request.method", method)
        span.attribute("http.response.status_code", status)
        return countRequest(route ? `${method} ${route}` : "other", status, (performance.now() - began) / 1000)
      }),
    )
  })
