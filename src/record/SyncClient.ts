import type * as HttpApi from "@effect/platform/HttpApi"
import type * as HttpApiClient from "@effect/platform/HttpApiClient"
import type { HttpApiDecodeError } from "@effect/platform/HttpApiError"
import type { HttpClientError } from "@effect/platform/HttpClientError"
import * as Context from "effect/Context"
import type { DurationInput } from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { ParseError } from "effect/ParseResult"
import type { Redacted } from "effect/Redacted"
import * as Schema from "effect/Schema"
import type { Stream } from "effect/Stream"
import type * as Errors from "../protocol/errors.ts"
import type { ExportQuery } from "../protocol/export.ts"
import type { Changes, FeedQuery } from "../protocol/reads.ts"
import type { SyncApi } from "../protocol/SyncApi.ts"

export class ServerUnreachable extends Schema.TaggedError<ServerUnreachable>()("ServerUnreachable", {
  url: Schema.String,
  reason: Schema.String,
}) {}

/** What answered does not speak this version's API: a redirect, a proxy's own page, or another program. */
export class UnexpectedAnswer extends Schema.TaggedError<UnexpectedAnswer>()("UnexpectedAnswer", {
  url: Schema.String,
  status: Schema.NullOr(Schema.Number),
}) {}

export class ExportCutShort extends Schema.TaggedError<ExportCutShort>()("ExportCutShort", {}) {}

export interface Server {
  readonly url: string
  readonly token: Redacted | null
}

export type Api =
  typeof SyncApi extends HttpApi.HttpApi<string, infer Groups, infer Failure, infer _>
    ? HttpApiClient.Client<Groups, Failure, never>
    : never

/** The failures of HTTP itself, which a caller sees as `ServerUnreachable`, `UnexpectedAnswer` or `RateLimited`. */
export type WireError = HttpClientError | HttpApiDecodeError | ParseError

/** What any request can fail with. */
export type CallError =
  | (ServerUnreachable | UnexpectedAnswer)
  | (
      | Errors.NotSignedIn
      | Errors.RateLimited
      | Errors.ServerUnavailable
      | Errors.InvalidRequest
      | Errors.RequestTooLarge
    )

export class SyncClient extends Context.Tag("ally/SyncClient")<
  SyncClient,
  {
    /** Makes one request, once. It never follows a redirect, which would hand the token to another address. */
    readonly call: <A, E extends { readonly _tag: string }>(
      server: Server,
      request: (api: Api) => Effect.Effect<A, E | WireError>,
      timeout?: DurationInput,
    ) => Effect.Effect<A, Exclude<E, WireError> | ServerUnreachable | UnexpectedAnswer | Errors.RateLimited>
    /** Starts an export, and gives its text as it arrives. One that is cut short fails. */
    readonly download: (
      server: Server,
      query: ExportQuery,
    ) => Effect.Effect<Stream<string, ExportCutShort>, CallError | Errors.InvalidCursor | Errors.NotFound>
    /** Hands over what changes after the cursor, and reconnects from where it was whenever the stream breaks. */
    readonly follow: <E, R>(
      server: Server,
      query: FeedQuery,
      onChanges: (changes: Changes["changes"]) => Effect.Effect<void, E, R>,
    ) => Effect.Effect<never, E | CallError | Errors.InvalidCursor | Errors.NotFound, R>
  }
>() {}

/** HTTP and the API's schemas load at the first request, which a command on the journal never makes. */
export const make: Effect.Effect<SyncClient["Type"]> = Effect.map(
  Effect.cached(
    Effect.flatMap(
      Effect.promise(() => import("./sync/syncHttp.ts")),
      ({ overHttp }) => overHttp,
    ),
  ),
  (loaded) => ({
    call: (server, request, timeout) => Effect.flatMap(loaded, ({ call }) => call(server, request, timeout)),
    download: (server, query) => Effect.flatMap(loaded, ({ download }) => download(server, query)),
    follow: (server, query, onChanges) => Effect.flatMap(loaded, ({ follow }) => follow(server, query, onChanges)),
  }),
)

export const layer: Layer.Layer<SyncClient> = Layer.effect(SyncClient, make)
