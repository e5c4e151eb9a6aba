import { HttpServerRequest } from "@effect/platform/HttpServerRequest"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import type { UserId } from "../../domain/recordIds.ts"
import type { RateLimited } from "../../protocol/errors.ts"
import { makeRateLimit } from "../rateLimit.ts"

export interface TrafficOptions {
  /** For one account, or for one address that is not signed in. */
  readonly requestsPerSecond: number
  /** Only a reverse proxy can reach the server, and it appends its client's address to X-Forwarded-For. */
  readonly behindProxy: boolean
}

/** Where requests come from, and how many one caller may make. */
export class Traffic extends Context.Tag("ally/Traffic")<
  Traffic,
  {
    readonly address: Effect.Effect<string, never, HttpServerRequest>
    readonly admitUser: (user: UserId) => Effect.Effect<void, RateLimited>
    /** Counts by address, apart from the accounts, so that strangers cannot use up a user's turns. */
    readonly admitStranger: Effect.Effect<void, RateLimited, HttpServerRequest>
  }
>() {}

export const make: (options: TrafficOptions) => Effect.Effect<Traffic["Type"]> = Effect.fnUntraced(function* ({
  requestsPerSecond,
  behindProxy,
}) {
  const users = yield* makeRateLimit(2 * requestsPerSecond, 1000 / requestsPerSecond)
  const strangers = yield* makeRateLimit(2 * requestsPerSecond, 1000 / requestsPerSecond)
  const address = Effect.map(HttpServerRequest, ({ headers, remoteAddress }) => {
    // Every entry but the last is the client's own claim.
    const forwarded = behindProxy ? headers["x-forwarded-for"]?.split(",").at(-1)?.trim() : undefined
    return forwarded ?? Option.getOrElse(remoteAddress, () => "")
  })
  return { address, admitUser: users.take, admitStranger: Effect.flatMap(address, strangers.take) }
})

export const layer = (options: TrafficOptions): Layer.Layer<Traffic> => Layer.effect(Traffic, make(options))
