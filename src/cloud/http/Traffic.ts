import { HttpServerRequest } from "@effect/platform/HttpServerRequest"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import type { UserId } from "../../domain/recordIds.ts"
import { isLoopback } from "../../domain/serverAddress.ts"
import type { RateLimited } from "../../protocol/errors.ts"
import { makeRateLimit } from "../rateLimit.ts"
import type { TlsFiles } from "./certificate.ts"
import { networks } from "./networks.ts"

export interface TrafficOptions {
  /** For one account, or for one address that is not signed in. */
  readonly requestsPerSecond: number
  /** The addresses and ranges whose X-Forwarded-For and X-Forwarded-Proto are believed. */
  readonly trustedProxies: ReadonlyArray<string>
  readonly tls: TlsFiles | undefined
}

/** Where requests come from, and how many one caller may make. */
export class Traffic extends Context.Tag("ally/Traffic")<
  Traffic,
  {
    readonly address: Effect.Effect<string, never, HttpServerRequest>
    /** Whether the request came from another machine without TLS. */
    readonly isExposed: (request: HttpServerRequest) => boolean
    readonly admitUser: (user: UserId) => Effect.Effect<void, RateLimited>
    /** Counts by address, apart from the accounts, so that strangers cannot use up a user's turns. */
    readonly admitStranger: Effect.Effect<void, RateLimited, HttpServerRequest>
  }
>() {}

const entriesOf = (header: string | undefined): ReadonlyArray<string> => header?.match(/[^\s,]+/g) ?? []

/** Some proxies add the client's port, which would make every connection a new caller. */
const withoutPort = (hop: string): string => hop.replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2")

const peerOf = ({ remoteAddress }: HttpServerRequest): string => Option.getOrElse(remoteAddress, () => "")

export const make: (options: TrafficOptions) => Effect.Effect<Traffic["Type"]> = Effect.fnUntraced(function* ({
  requestsPerSecond,
  trustedProxies,
  tls,
}) {
  const users = yield* makeRateLimit(2 * requestsPerSecond, 1000 / requestsPerSecond)
  const strangers = yield* makeRateLimit(2 * requestsPerSecond, 1000 / requestsPerSecond)
  const isProxy = networks(trustedProxies)

  // Each proxy appends its own peer, so whatever stands before the last stranger is that stranger's claim.
  const clientOf = (request: HttpServerRequest): string => {
    const peer = peerOf(request)
    const hops = isProxy(peer) ? entriesOf(request.headers["x-forwarded-for"]).map(withoutPort) : []
    return hops.findLast((hop) => !isProxy(hop)) ?? hops[0] ?? peer
  }

  const isExposed = (request: HttpServerRequest): boolean => {
    const peer = peerOf(request)
    const scheme = isProxy(peer) ? entriesOf(request.headers["x-forwarded-proto"]).at(-1) : undefined
    const encrypted = scheme === undefined ? tls !== undefined : scheme.toLowerCase() === "https"
    return !encrypted && !(isLoopback(peer) && isLoopback(clientOf(request)))
  }

  const address = Effect.map(HttpServerRequest, clientOf)
  return { address, isExposed, admitUser: users.take, admitStranger: Effect.flatMap(address, strangers.take) }
})

export const layer = (options: TrafficOptions): Layer.Layer<Traffic> => Layer.effect(Traffic, make(options))
