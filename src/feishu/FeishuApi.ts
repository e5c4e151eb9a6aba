import * as HttpClient from "@effect/platform/HttpClient"
import * as HttpClientRequest from "@effect/platform/HttpClientRequest"
import type { HttpClientResponse } from "@effect/platform/HttpClientResponse"
import * as SqlClient from "@effect/sql/SqlClient"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Data from "effect/Data"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as MutableHashMap from "effect/MutableHashMap"
import * as Option from "effect/Option"
import * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import * as SynchronizedRef from "effect/SynchronizedRef"
import { steadyMillis } from "../domain/steadyTime.ts"
import { makeFeishuClock } from "./feishuClock.ts"
import { FeishuError, noAnswer, refusal } from "./FeishuError.ts"
import type { Attachment } from "./inbound/content.ts"
import { FetchedMessage } from "./inbound/message.ts"
import { proxiedClient } from "./proxy.ts"
import { countCall } from "./usage.ts"

export interface Credentials {
  /** Such as `https://open.feishu.cn`. */
  readonly origin: string
  readonly appId: string
  readonly appSecret: Redacted.Redacted
}

export interface OutgoingPost {
  readonly chatId: string
  /** A message in the topic to post in. Feishu reaches a topic only by a reply. */
  readonly topicAnchor: string | undefined
  /** Feishu shows one message for each uuid, however often it is sent within an hour. */
  readonly uuid: string
  readonly type: "post" | "interactive"
  readonly content: string
}

/** Feishu's REST API. Each method makes one attempt, renewing the access token if it must. */
export class FeishuApi extends Context.Tag("ally/FeishuApi")<
  FeishuApi,
  {
    /** The bot's own open id. Succeeds only if the credentials are right and the app has a bot. */
    readonly botId: (app: Credentials) => Effect.Effect<string, FeishuError>
    /** Milliseconds by which Feishu's clock is ahead of this machine's. It asks only when in doubt. */
    readonly clockLead: (app: Credentials) => Effect.Effect<number>
    /** Posts to a chat or topic, and gives the message's id. */
    readonly send: (app: Credentials, post: OutgoingPost) => Effect.Effect<string, FeishuError>
    /** Replaces the content of a card. */
    readonly patch: (app: Credentials, messageId: string, content: string) => Effect.Effect<void, FeishuError>
    /** Withdraws one of the bot's messages. */
    readonly recall: (app: Credentials, messageId: string) => Effect.Effect<void, FeishuError>
    /** A message in a chat that the bot is in. */
    readonly message: (app: Credentials, messageId: string) => Effect.Effect<FetchedMessage, FeishuError>
    /** The bytes of a message's image or file, as they arrive. */
    readonly download: (
      app: Credentials,
      messageId: string,
      attachment: Attachment,
    ) => Stream.Stream<Uint8Array, FeishuError>
  }
>() {}

const timeout = Duration.seconds(10)
const renewalMargin = Duration.minutes(5)

const Outcome = Schema.Struct({ code: Schema.Number, msg: Schema.optional(Schema.String) })
const TokenGrant = Schema.Struct({ tenant_access_token: Schema.Redacted(Schema.String), expire: Schema.Number })
const Sent = Schema.Struct({ data: Schema.Struct({ message_id: Schema.NonEmptyString }) })
const BotInfo = Schema.Struct({ bot: Schema.Struct({ open_id: Schema.NonEmptyString }) })
const FoundMessages = Schema.Struct({
  data: Schema.Struct({ items: Schema.NonEmptyArray(FetchedMessage) }),
})
const parseSeconds = Schema.decodeUnknownOption(Schema.NumberFromString.pipe(Schema.between(0, 3600)))

/** How to read a success: as JSON, or as it comes. */
type Result<A, I> = Schema.Schema<A, I> | { readonly raw: (response: HttpClientResponse) => A }

interface Token {
  readonly value: Redacted.Redacted
  readonly renewAt: number
}
type TokenSlot = SynchronizedRef.SynchronizedRef<Option.Option<Token>>

export const make: Effect.Effect<FeishuApi["Type"], never, HttpClient.HttpClient> = Effect.gen(function* () {
  const client = HttpClient.withTracerPropagation(yield* HttpClient.HttpClient, false)
  const slots = MutableHashMap.empty<Credentials, TokenSlot>()
  const clock = makeFeishuClock()

  // A command that checks credentials has no database here. The host, which makes all other calls, has.
  const database = yield* Effect.serviceOption(SqlClient.SqlClient)
  const count = (appId: string): Effect.Effect<void> =>
    Effect.ignore(Effect.provideServiceEffect(countCall(appId), SqlClient.SqlClient, database))

  // Causes are dropped on purpose: they hold the request, and with it the secret or someone's text.
  const call = <A, I>(
    { origin, appId }: Credentials,
    request: HttpClientRequest.HttpClientRequest,
    result: Result<A, I>,
  ): Effect.Effect<A, FeishuError> =>
    Effect.gen(function* () {
      const askedAt = yield* steadyMillis
      const response = yield* client.execute(HttpClientRequest.prependUrl(request, `${origin}/open-apis`))
      yield* clock.learn(response.headers["date"], askedAt)
      yield* count(appId)
      if ("raw" in result && response.status === 200) return result.raw(response)
      const body = yield* Effect.orElseSucceed(response.json, () => undefined)
      const outcome = Option.getOrUndefined(Schema.decodeUnknownOption(Outcome)(body))
      if (outcome?.code === 0 && !("raw" in result)) return yield* Schema.decodeUnknown(result)(body)
      const retryAfterSeconds = Option.getOrUndefined(parseSeconds(response.headers["x-ogw-ratelimit-reset"]))
      return yield* refusal({ origin, status: response.status, ...outcome, retryAfterSeconds })
    }).pipe(
      Effect.timeout(timeout),
      Effect.mapError((error) => (error instanceof FeishuError ? error : noAnswer(origin))),
    )

  const fetchToken = Effect.fn("FeishuApi.fetchToken")(function* (app: Credentials) {
    const request = HttpClientRequest.post("/auth/v3/tenant_access_token/internal").pipe(
      HttpClientRequest.bodyUnsafeJson({ app_id: app.appId, app_secret: Redacted.value(app.appSecret) }),
    )
    const grant = yield* call(app, request, TokenGrant)
    const life = Duration.subtract(Duration.seconds(grant.expire), renewalMargin)
    return { value: grant.tenant_access_token, renewAt: (yield* Clock.currentTimeMillis) + Duration.toMillis(life) }
  })

  const slotOf = ({ origin, appId, appSecret }: Credentials): TokenSlot => {
    const key = Data.struct({ origin, appId, appSecret })
    const slot = Option.getOrElse(MutableHashMap.get(slots, key), () =>
      SynchronizedRef.unsafeMake(Option.none<Token>()),
    )
    MutableHashMap.set(slots, key, slot)
    return slot
  }

  /** Naming the `rejected` token lets chats that fail together share one renewal. */
  const token = (app: Credentials, rejected?: Token): Effect.Effect<Token, FeishuError> =>
    SynchronizedRef.modifyEffect(slotOf(app), (held) =>
      Effect.gen(function* () {
        const now = yield* Clock.currentTimeMillis
        const usable = Option.filter(held, (each) => each !== rejected && now < each.renewAt)
        const current = Option.isSome(usable) ? usable.value : yield* fetchToken(app)
        return [current, Option.some(current)] as const
      }),
    )

  const authorized = <A, I>(
    app: Credentials,
    request: HttpClientRequest.HttpClientRequest,
    result: Result<A, I>,
  ): Effect.Effect<A, FeishuError> => {
    const attempt = ({ value }: Token) => call(app, HttpClientRequest.bearerToken(request, value), result)
    return Effect.flatMap(token(app), (first) =>
      Effect.catchIf(
        attempt(first),
        (error) => error.reason === "TokenRejected",
        () => Effect.flatMap(token(app, first), attempt),
      ),
    )
  }

  return FeishuApi.of({
    botId: Effect.fn("FeishuApi.botId")(function* (app) {
      const { bot } = yield* authorized(app, HttpClientRequest.get("/bot/v3/info"), BotInfo)
      return bot.open_id
    }),

    // Any answer tells the time, and a token is needed for the reply anyway. With no answer, the last lead stands.
    clockLead: (app) =>
      SynchronizedRef.updateEffect(slotOf(app), (held) =>
        Effect.flatMap(clock.isKnown, (known) => (known ? Effect.succeed(held) : Effect.asSome(fetchToken(app)))),
      ).pipe(Effect.unlessEffect(clock.isKnown), Effect.ignore, Effect.map(clock.lead)),

    send: Effect.fn("FeishuApi.send")(function* (app, { chatId, topicAnchor, uuid, type, content }) {
      const post = { msg_type: type, content, uuid }
      const request =
        topicAnchor === undefined
          ? HttpClientRequest.post("/im/v1/messages", { urlParams: { receive_id_type: "chat_id" } }).pipe(
              HttpClientRequest.bodyUnsafeJson({ ...post, receive_id: chatId }),
            )
          : HttpClientRequest.post(`/im/v1/messages/${topicAnchor}/reply`).pipe(
              HttpClientRequest.bodyUnsafeJson({ ...post, reply_in_thread: true }),
            )
      return (yield* authorized(app, request, Sent)).data.message_id
    }),

    patch: Effect.fn("FeishuApi.patch")(function* (app, messageId, content) {
      const request = HttpClientRequest.patch(`/im/v1/messages/${messageId}`)
      yield* authorized(app, HttpClientRequest.bodyUnsafeJson(request, { content }), Schema.Unknown)
    }),

    recall: Effect.fn("FeishuApi.recall")(function* (app, messageId) {
      yield* authorized(app, HttpClientRequest.del(`/im/v1/messages/${messageId}`), Schema.Unknown)
    }),

    message: Effect.fn("FeishuApi.message")(function* (app, messageId) {
      // Without this a card comes back as a placeholder.
      const urlParams = { card_msg_content_type: "user_card_content" }
      const request = HttpClientRequest.get(`/im/v1/messages/${messageId}`, { urlParams })
      return (yield* authorized(app, request, FoundMessages)).data.items[0]
    }),

    download: (app, messageId, { kind: type, key }) => {
      const request = HttpClientRequest.get(`/im/v1/messages/${messageId}/resources/${key}`, { urlParams: { type } })
      const raw = ({ stream }: HttpClientResponse) => Stream.mapError(stream, () => noAnswer(app.origin))
      return Stream.timeoutFail(
        Stream.unwrap(authorized(app, request, { raw })),
        () => noAnswer(app.origin),
        "30 seconds",
      )
    },
  })
})

export const layer: Layer.Layer<FeishuApi> = Layer.effect(FeishuApi, make).pipe(Layer.provide(proxiedClient))
