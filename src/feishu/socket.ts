/** One long connection, from discovery to its end. The SDK speaks the protocol; `sockets.ts` decides when to retry. */
import * as Clock from "effect/Clock"
import * as Deferred from "effect/Deferred"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import type { Agent } from "node:https"
import type { Credentials } from "./FeishuApi.ts"
import { FeishuError, noAnswer, refusal } from "./FeishuError.ts"

/** Must be shorter than the interval of pings, which Feishu sets to a minute or two. */
const pongTimeout = Duration.seconds(10)
const handshakeTimeout = Duration.seconds(15)
const clockCheck = Duration.seconds(5)
const shortestSleep = Duration.seconds(30)

const lost = (message: string): FeishuError => new FeishuError({ reason: "Unavailable", message })
const busyCodes = [1, 1000040343]

/** The SDK tells why an attempt failed only in its log. Other lines may hold an address with a ticket or password. */
const failureIn = (origin: string, line: string): FeishuError => {
  if (line.includes("invalid appId")) {
    const message = "Feishu's SDK takes no app id of this form. Connect with `--webhook`."
    return new FeishuError({ reason: "Misconfigured", message })
  }
  const [, code, msg] = /code: (\d+), (.*)/.exec(line) ?? []
  if (code === undefined) return noAnswer(origin)
  if (busyCodes.includes(Number(code))) return lost(`Feishu is too busy to connect (code ${code}).`)
  return refusal({ origin, status: 200, code: Number(code), msg, retryAfterSeconds: undefined })
}

/** Ends when the clock leaps. Timers stand still while a machine sleeps, so the next ping could be minutes away. */
const wakingUp: Effect.Effect<void> = Effect.gen(function* () {
  const before = yield* Clock.currentTimeMillis
  yield* Effect.sleep(clockCheck)
  return (yield* Clock.currentTimeMillis) - before > Duration.toMillis(shortestSleep)
}).pipe(Effect.repeat({ until: (leapt) => leapt }), Effect.asVoid)

export interface SocketHandlers<E, R> {
  readonly onOpen: Effect.Effect<void, never, R>
  /** Feishu is acknowledged with the result. After a failure it sends the event again. */
  readonly onEvent: (type: string, event: unknown) => Effect.Effect<object, E, R>
}

const decodeEnvelope = Schema.decodeUnknown(
  Schema.Struct({ header: Schema.Struct({ event_type: Schema.String }), event: Schema.Object }),
)

/** Holds a connection for as long as it lives, and fails with what ended it. */
export const holdSocket = <E, R>(
  { origin, appId, appSecret }: Credentials,
  agent: Agent,
  { onOpen, onEvent }: SocketHandlers<E, R>,
): Effect.Effect<never, FeishuError, R> =>
  Effect.gen(function* () {
    const sdk = yield* Effect.promise(() => import("./sdk.ts"))
    sdk.routeThrough(agent)
    const run = yield* FiberSet.makeRuntimePromise<R>()
    const opened = yield* Deferred.make<void, FeishuError>()
    const closed = yield* Deferred.make<void>()

    // Nothing that the SDK logs is kept. Once the socket is open, its errors concern single frames.
    const ignore = (): void => {}
    const error = (...parts: ReadonlyArray<unknown>): void =>
      Deferred.unsafeDone(opened, Effect.fail(failureIn(origin, parts.flat().join(" "))))
    const logging = {
      loggerLevel: sdk.LoggerLevel.error,
      logger: { error, warn: ignore, info: ignore, debug: ignore, trace: ignore },
    }

    // The SDK's own dispatch would flatten the envelope, and acknowledge only the kinds it was told of.
    const eventDispatcher = new sdk.EventDispatcher(logging)
    eventDispatcher.invoke = (envelope: unknown) =>
      decodeEnvelope(envelope).pipe(
        Effect.flatMap(({ header, event }) => onEvent(header.event_type, event)),
        Effect.tapErrorCause(() => Effect.logWarning("a Feishu event was not stored")),
        run,
      )

    const client = new sdk.WSClient({
      ...logging,
      domain: origin,
      appId,
      appSecret: Redacted.value(appSecret),
      agent,
      handshakeTimeoutMs: Duration.toMillis(handshakeTimeout),
      wsConfig: { pingTimeout: Duration.toSeconds(pongTimeout) },
      onReady: () => Deferred.unsafeDone(opened, Effect.void),
      // Left to itself the SDK waits minutes between attempts, and one busy answer stops it for good.
      onReconnecting: () => Deferred.unsafeDone(closed, Effect.void),
    })
    yield* Effect.acquireRelease(
      Effect.promise(() => client.start({ eventDispatcher })),
      () => Effect.sync(() => client.close({ force: true })),
    )

    yield* opened
    yield* onOpen
    yield* Effect.race(closed, wakingUp)
    return yield* lost("The connection to Feishu was lost.")
  }).pipe(Effect.scoped)
