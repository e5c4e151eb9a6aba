/** `SyncClient` on `node:http`, which loads far faster than `fetch`. */
import * as NodeHttpClient from "@effect/platform-node/NodeHttpClient"
import * as HttpApiClient from "@effect/platform/HttpApiClient"
import * as HttpClient from "@effect/platform/HttpClient"
import { isHttpClientError, ResponseError } from "@effect/platform/HttpClientError"
import * as HttpClientRequest from "@effect/platform/HttpClientRequest"
import type { HttpClientResponse } from "@effect/platform/HttpClientResponse"
import * as Effect from "effect/Effect"
import * as Equal from "effect/Equal"
import { isParseError } from "effect/ParseResult"
import * as Predicate from "effect/Predicate"
import * as Schedule from "effect/Schedule"
import type { Mutable } from "effect/Types"
import * as Http from "node:http"
import * as Https from "node:https"
import { RateLimited, ServerUnavailable } from "../../protocol/errors.ts"
import type { Changes } from "../../protocol/reads.ts"
import { SyncApi } from "../../protocol/SyncApi.ts"
import { rootReason } from "../../sql/errors.ts"
import {
  type Api,
  type Server,
  ServerUnreachable,
  type SyncClient,
  UnexpectedAnswer,
  type WireError,
} from "../SyncClient.ts"

const agents: NodeHttpClient.HttpAgent = {
  [NodeHttpClient.HttpAgentTypeId]: NodeHttpClient.HttpAgentTypeId,
  http: Http.globalAgent,
  // Read on use, so that TLS loads only for a server that needs it.
  get https() {
    return Https.globalAgent
  },
}

const isOwn = <E>(error: E | WireError): error is Exclude<E, WireError> =>
  !isHttpClientError(error) && !isParseError(error) && !Predicate.isTagged(error, "HttpApiDecodeError")

/** A proxy's own error page would otherwise be taken for a garbled error of the API's. */
const isFromAlly = ({ status, headers }: HttpClientResponse): boolean =>
  status < 400 || (headers["content-type"] ?? "").startsWith("application/json")

/** Retry-After holds seconds or a date. */
const delayIn = ({ headers: { "retry-after": after = "" } }: HttpClientResponse): number =>
  Math.max(0, /^\d+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now() || 0)

const inOwnTerms =
  (url: string) =>
  <E>(error: E | WireError): Exclude<E, WireError> | ServerUnreachable | UnexpectedAnswer | RateLimited => {
    if (isOwn<E>(error)) return error
    if (!isHttpClientError(error)) return new UnexpectedAnswer({ url, status: null })
    if (error._tag === "RequestError" || error.cause !== undefined) {
      return new ServerUnreachable({ url, reason: rootReason(error) || "no connection" })
    }
    const { status } = error.response
    const retryAfterMs = delayIn(error.response)
    if (status === 429 || (status >= 500 && retryAfterMs > 0)) return new RateLimited({ retryAfterMs })
    return status >= 500
      ? new ServerUnreachable({ url, reason: `HTTP ${status}` })
      : new UnexpectedAnswer({ url, status })
  }

const reconnecting = Schedule.exponential("250 millis").pipe(
  Schedule.union(Schedule.spaced("10 seconds")),
  Schedule.jittered,
  Schedule.resetAfter("1 minute"),
)

/** Deriving the whole API's decoders takes longer than a request does, so each group waits for its first use. */
const apiOver = (httpClient: HttpClient.HttpClient): Api => {
  const derive = <Name extends keyof Api>(group: Name) => HttpApiClient.group(SyncApi, { group, httpClient })
  const derived: Partial<Mutable<Api>> = {}
  // prettier-ignore
  return {
    get open() { return (derived.open ??= Effect.runSync(derive("open"))) },
    get invited() { return (derived.invited ??= Effect.runSync(derive("invited"))) },
    get browser() { return (derived.browser ??= Effect.runSync(derive("browser"))) },
    get account() { return (derived.account ??= Effect.runSync(derive("account"))) },
    get plans() { return (derived.plans ??= Effect.runSync(derive("plans"))) },
    get devices() { return (derived.devices ??= Effect.runSync(derive("devices"))) },
    get reads() { return (derived.reads ??= Effect.runSync(derive("reads"))) },
    get records() { return (derived.records ??= Effect.runSync(derive("records"))) },
    get teams() { return (derived.teams ??= Effect.runSync(derive("teams"))) },
  }
}

export const overHttp: Effect.Effect<SyncClient["Type"]> = Effect.gen(function* () {
  const plain = (yield* Effect.provideService(NodeHttpClient.make, NodeHttpClient.HttpAgent, agents)).pipe(
    HttpClient.withTracerPropagation(false),
    HttpClient.filterOrFail(
      isFromAlly,
      (response) => new ResponseError({ request: response.request, response, reason: "StatusCode" }),
    ),
  )

  const clientFor = ({ url, token }: Server): HttpClient.HttpClient =>
    HttpClient.mapRequest(plain, (request) =>
      HttpClientRequest.prependUrl(token === null ? request : HttpClientRequest.bearerToken(request, token), url),
    )

  let latest: { readonly server: Server; readonly api: Api } | undefined
  const apiFor = (server: Server): Api => {
    if (latest?.server.url !== server.url || !Equal.equals(latest.server.token, server.token)) {
      latest = { server, api: apiOver(clientFor(server)) }
    }
    return latest.api
  }

  const call: SyncClient["Type"]["call"] = (server, request, timeout = "10 seconds") =>
    Effect.suspend(() => request(apiFor(server))).pipe(
      Effect.mapError(inOwnTerms(server.url)),
      Effect.timeoutFail({
        duration: timeout,
        onTimeout: () => new ServerUnreachable({ url: server.url, reason: "no answer in time" }),
      }),
    )

  const follow: SyncClient["Type"]["follow"] = Effect.fnUntraced(function* (server, query, onChanges) {
    const { changesOn } = yield* Effect.promise(() => import("./streamedAnswers.ts"))
    let { cursor } = query
    const handOver = ({ changes, cursor: next }: Changes) =>
      Effect.map(changes.length === 0 ? Effect.void : onChanges(changes), () => void (cursor = next))
    // The plain request comes first because it says why, when the stream has ended or will be refused.
    const connect = Effect.gen(function* () {
      yield* Effect.flatMap(
        call(server, (api) => api.reads.changes({ urlParams: { ...query, cursor } })),
        handOver,
      )
      yield* changesOn(clientFor(server), { ...query, cursor }, handOver)
      return yield* new ServerUnreachable({ url: server.url, reason: "the stream ended" })
    })
    return yield* connect.pipe(
      Effect.tapError((error) => Effect.sleep(error instanceof RateLimited ? error.retryAfterMs : 0)),
      Effect.retry({
        schedule: reconnecting,
        while: (error) => [ServerUnreachable, ServerUnavailable, RateLimited].some((kind) => error instanceof kind),
      }),
    )
  })

  const download: SyncClient["Type"]["download"] = Effect.fnUntraced(function* (server, query) {
    const { exportOn } = yield* Effect.promise(() => import("./streamedAnswers.ts"))
    // As for a stream, the plain request says why it would be refused.
    yield* call(server, (api) => api.reads.tasks({ urlParams: { team: query.team, limit: 1 } }))
    return exportOn(clientFor(server), query)
  })

  return { call, download, follow }
})
