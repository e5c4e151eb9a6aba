/** What every request goes through: it gets an id, and a failure becomes an answer and a log line that quote nothing. */
import { HttpApiDecodeError } from "@effect/platform/HttpApiError"
import * as HttpApp from "@effect/platform/HttpApp"
import { RequestError, RouteNotFound } from "@effect/platform/HttpServerError"
import * as HttpServerResponse from "@effect/platform/HttpServerResponse"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import { randomId } from "../../domain/digest.ts"
import { logFailure } from "../../domain/logFailure.ts"
import { InvalidRequest, ServerBug, UnknownRoute } from "../../protocol/errors.ts"

const setHeader = (name: string, value: string): Effect.Effect<void> =>
  HttpApp.appendPreResponseHandler((_, response) => Effect.succeed(HttpServerResponse.setHeader(response, name, value)))

/** An issue's message goes on to quote the value. Its path holds only the schema's own field names. */
const problemOf = ({ issues: [issue] }: HttpApiDecodeError): string => {
  const field = issue?.path.map(String).join(".") || "The body"
  const limit = issue && /^Expected (an? [\w ()]*\d[\w ()]*), actual /.exec(issue.message)?.[1]
  return limit ? `${field} must be ${limit}` : `${field} is ${issue?._tag === "Missing" ? "missing" : "not valid"}`
}

const answerFailure = <E>(
  cause: Cause.Cause<E>,
): Effect.Effect<HttpServerResponse.HttpServerResponse, E | InvalidRequest> => {
  const error = Cause.squash(cause)
  if (error instanceof HttpApiDecodeError) return new InvalidRequest({ problem: problemOf(error) })
  if (error instanceof RequestError) return new InvalidRequest({ problem: "The body is not valid JSON" })
  if (error instanceof RouteNotFound) return HttpServerResponse.unsafeJson(new UnknownRoute(), { status: 404 })
  if (!Cause.isDie(cause)) return Effect.failCause(cause)
  return Effect.as(logFailure(Effect.die(error)), HttpServerResponse.unsafeJson(new ServerBug(), { status: 500 }))
}

const noteRefusal = Effect.fnUntraced(function* (error: unknown) {
  if (Predicate.hasProperty(error, "retryAfterMs")) {
    yield* setHeader("retry-after", String(Math.ceil(Number(error.retryAfterMs) / 1000)))
  }
  // A flood of requests must not become a flood of log lines.
  if (Predicate.hasProperty(error, "_tag") && error._tag !== "RateLimited") {
    const route = Option.getOrUndefined(yield* Effect.option(Effect.currentSpan))?.attributes.get("http.route")
    yield* Effect.annotateLogs(Effect.logInfo("refused"), { code: error._tag, route })
  }
})

export const envelope = <E>(app: HttpApp.Default<E>): HttpApp.Default<E | InvalidRequest> =>
  Effect.suspend(() => {
    const requestId = randomId()
    const headers = { "x-request-id": requestId, "cache-control": "no-store", "x-content-type-options": "nosniff" }
    return HttpApp.appendPreResponseHandler((_, response) =>
      Effect.succeed(HttpServerResponse.setHeaders(response, headers)),
    ).pipe(
      Effect.zipRight(Effect.annotateCurrentSpan("ally.request_id", requestId)),
      Effect.zipRight(app),
      Effect.catchAllCause(answerFailure),
      Effect.tapError(noteRefusal),
      Effect.annotateLogs({ requestId }),
    )
  })
