/** Answers one request to the webhook. Responses name the fault and never echo what was sent. */
import * as NodeHttpServerRequest from "@effect/platform-node/NodeHttpServerRequest"
import * as HttpServerRequest from "@effect/platform/HttpServerRequest"
import * as HttpServerResponse from "@effect/platform/HttpServerResponse"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { Connections } from "./Connections.ts"
import { type EventNeeds, receiveEvent } from "./events.ts"
import { verify } from "./verification.ts"

/** Feishu's longest message is 150 KB before it is escaped and encrypted. */
const maxBodyBytes = 1024 * 1024

class Rejected extends Schema.TaggedError<Rejected>()("Rejected", { status: Schema.Number, message: Schema.String }) {}

const reject = (status: number, message: string): Rejected => new Rejected({ status, message })
const malformed = (): Rejected => reject(400, "The body is not a Feishu event of schema 2.0. Send the event unchanged.")

// The excess is read and dropped: closing on a client that is still writing would lose it the 413.
const readBody = Effect.fn("webhook.readBody")(function* (request: HttpServerRequest.HttpServerRequest) {
  const chunks: Array<Uint8Array> = []
  let size = 0
  const source = NodeHttpServerRequest.toIncomingMessage(request)
  const finished = yield* Effect.async<void, Rejected>((resume) => {
    source.on("data", (chunk: Buffer) => (size += chunk.length) <= maxBodyBytes && chunks.push(chunk))
    source.on("end", () => resume(Effect.void)).on("error", () => resume(malformed()))
  }).pipe(Effect.timeoutOption("3 seconds"), Effect.interruptible)
  if (Math.max(size, Number(request.headers["content-length"] ?? 0)) > maxBodyBytes) {
    return yield* reject(413, "The body is over 1 MiB, more than any Feishu event. Send only Feishu's events here.")
  }
  if (Option.isNone(finished)) return yield* reject(408, "The body did not arrive within 3 seconds. Send it again.")
  return Buffer.concat(chunks)
})

export const webhookApp: Effect.Effect<
  HttpServerResponse.HttpServerResponse,
  never,
  HttpServerRequest.HttpServerRequest | Connections | EventNeeds
> = Effect.gen(function* () {
  const request = yield* HttpServerRequest.HttpServerRequest
  const body = yield* readBody(request)
  const path = request.url.replace(/\/?(\?.*)?$/, "").toLowerCase()
  const connection = (yield* (yield* Connections).all).find(
    ({ assistant }) => path === `/feishu/${encodeURIComponent(assistant).toLowerCase()}`,
  )
  if (!connection?.webhook) return yield* reject(404, "No webhook is here. `ally status` shows its address.")
  if (request.method !== "POST") return yield* reject(405, "This is a Feishu webhook. It takes only POST.")

  const verdict = verify(connection.webhook, { headers: request.headers, body })
  switch (verdict._tag) {
    case "Malformed":
      return yield* malformed()
    case "Unauthenticated":
      return yield* reject(
        401,
        "Not authenticated. Give `ally feishu connect --webhook` the app's Encrypt Key and Verification Token.",
      )
    case "Challenge":
      return HttpServerResponse.unsafeJson({ challenge: verdict.challenge })
    case "Event":
      return HttpServerResponse.unsafeJson(yield* receiveEvent(connection, verdict.type, verdict.event))
  }
}).pipe(
  Effect.catchTag("ParseError", malformed),
  Effect.catchTag("SqlError", () =>
    Effect.zipRight(Effect.logWarning("a Feishu event was not stored"), reject(503, "Not stored. Send it again.")),
  ),
  Effect.catchTag("Rejected", ({ status, message }) =>
    Effect.succeed(HttpServerResponse.unsafeJson({ error: message }, { status, headers: { connection: "close" } })),
  ),
)
