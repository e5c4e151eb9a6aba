/** What a request's body must be before anything parses it. */
import * as NodeHttpServerRequest from "@effect/platform-node/NodeHttpServerRequest"
import type * as HttpApp from "@effect/platform/HttpApp"
import * as HttpServerRequest from "@effect/platform/HttpServerRequest"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type { IncomingMessage } from "node:http"
import { LIMITS } from "../../domain/event.ts"
import { InvalidRequest, RequestTooLarge } from "../../protocol/errors.ts"

type Refusal = InvalidRequest | RequestTooLarge

/** A full batch of events, and room for what wraps them. */
const limitBytes = LIMITS.batchBytes + 16 * 1024

const cutOff = (): InvalidRequest => new InvalidRequest({ problem: "The body was cut off" })

/** The platform's own limit closes the socket, which leaves no way to answer. This lets the excess run out unkept. */
const readWithinLimit = (source: IncomingMessage): Effect.Effect<Buffer, Refusal> =>
  Effect.async((resume) => {
    const chunks: Array<Buffer> = []
    let size = 0
    const finish = () => resume(Effect.succeed(Buffer.concat(chunks)))
    const keep = (chunk: Buffer) => {
      size += chunk.length
      if (size <= limitBytes) return void chunks.push(chunk)
      source.off("data", keep).off("end", finish)
      resume(new RequestTooLarge({ limitBytes }))
    }
    source.on("data", keep).on("end", finish)
    source.on("error", () => resume(cutOff()))
  })

/** Node reads no further than a declared length. A body in chunks has none, so it is read here, into a new request. */
const bounded = (
  request: HttpServerRequest.HttpServerRequest,
): Effect.Effect<HttpServerRequest.HttpServerRequest, Refusal> => {
  const { method, url, headers, remoteAddress } = request
  if (!("transfer-encoding" in headers)) return Effect.succeed(request)
  return Effect.map(readWithinLimit(NodeHttpServerRequest.toIncomingMessage(request)), (body) =>
    HttpServerRequest.fromWeb(new Request("http://ally", { method, body })).modify({
      url,
      headers,
      remoteAddress: Option.getOrElse(remoteAddress, () => ""),
    }),
  )
}

// The deepest request nests 4 levels, and the widest has about 3,000 values.
const SHAPE = { depth: 32, values: 20_000 }

/** Where the string that opens at `start` closes: at the first quote with an even number of backslashes before it. */
const endOfString = (json: string, start: number): number => {
  for (let quote = json.indexOf('"', start + 1); quote >= 0; quote = json.indexOf('"', quote + 1)) {
    let backslashes = 0
    while (json[quote - backslashes - 1] === "\\") backslashes++
    if (backslashes % 2 === 0) return quote
  }
  return json.length
}

/** Decoding recurses, and spends far more on a value than its two bytes, so size alone does not bound it. */
const hasModestShape = (json: string): boolean => {
  let [depth, values] = [0, 1]
  for (let at = 0; at < json.length; at++) {
    const token = json[at]
    if (token === '"') at = endOfString(json, at)
    else if (token === "[" || token === "{") depth++
    else if (token === "]" || token === "}") depth--
    else if (token === ",") values++
    if (depth > SHAPE.depth || values > SHAPE.values) return false
  }
  return true
}

/** A request keeps its text once it is read, so the handler parses what was checked here. */
export const guardBody = <E>(app: HttpApp.Default<E>): HttpApp.Default<E | Refusal> =>
  Effect.gen(function* () {
    const request = yield* HttpServerRequest.HttpServerRequest
    const { method, headers } = request
    const length = Number(headers["content-length"] ?? 0)
    if (length > limitBytes) return yield* new RequestTooLarge({ limitBytes })
    if (!["POST", "PUT", "PATCH"].includes(method) || (length === 0 && !("transfer-encoding" in headers)))
      return yield* app
    if (!/^application\/json\s*(;|$)/i.test(headers["content-type"] ?? "application/json")) {
      return yield* new InvalidRequest({ problem: "The body's Content-Type must be application/json" })
    }

    const whole = yield* Effect.interruptible(bounded(request))
    const text = yield* Effect.interruptible(Effect.mapError(whole.text, cutOff))
    if (!hasModestShape(text)) {
      const problem = `The body has more than ${SHAPE.depth} levels or ${SHAPE.values} values`
      return yield* new InvalidRequest({ problem })
    }
    return yield* Effect.provideService(app, HttpServerRequest.HttpServerRequest, whole)
  })
