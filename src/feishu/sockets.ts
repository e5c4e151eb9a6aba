/** Keeps a long connection for each app that has no webhook, and reports how it is doing. */
import type { SqlError } from "@effect/sql/SqlError"
import * as Data from "effect/Data"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Equal from "effect/Equal"
import * as FiberMap from "effect/FiberMap"
import * as Schedule from "effect/Schedule"
import type * as Scope from "effect/Scope"
import type { Agent } from "node:https"
import type { AssistantName } from "../domain/ids.ts"
import { logFailure } from "../domain/logFailure.ts"
import { Connections } from "./Connections.ts"
import type { SocketReport } from "./health.ts"
import { type EventNeeds, receiveEvent } from "./events.ts"
import type { Credentials } from "./FeishuApi.ts"
import { proxyAgent } from "./proxy.ts"
import { holdSocket } from "./socket.ts"

type Wanted = Credentials & { readonly assistant: AssistantName }

/** Quick at first, then twice a minute. The pauses start afresh every five minutes, so after any long connection. */
const retries = Schedule.exponential("250 millis").pipe(
  Schedule.union(Schedule.spaced("30 seconds")),
  Schedule.jittered,
  Schedule.resetAfter("5 minutes"),
)

/** A refusal lasts until somebody mends it, perhaps in the console, where Ally cannot see. */
const afterRefusal = Duration.minutes(1)

const keepSocket = Effect.fnUntraced(function* ({ assistant, ...app }: Wanted, agent: Agent) {
  const connections = yield* Connections
  const report = (status: SocketReport) => logFailure(connections.reportSocket(assistant, status))
  return yield* holdSocket(app, agent, {
    onOpen: report({ state: "connected", error: null }),
    onEvent: (type, event) => Effect.flatMap(connections.get(assistant), (now) => receiveEvent(now, type, event)),
  }).pipe(
    Effect.tapError(({ reason, message: error }) =>
      reason === "Unavailable"
        ? report({ state: "reconnecting", error })
        : Effect.zipRight(report({ state: "failed", error }), Effect.sleep(afterRefusal)),
    ),
    Effect.retry(retries),
    Effect.tapDefect(() => report({ state: "failed", error: "Ally failed. Run `ally stop`, then start it again." })),
    logFailure,
  )
})

/** Never waits for the network. The result is the effect to run when connections have changed. */
export const keepSockets: Effect.Effect<
  Effect.Effect<void, SqlError>,
  SqlError,
  Connections | EventNeeds | Scope.Scope
> = Effect.gen(function* () {
  const connections = yield* Connections
  const context = yield* Effect.context<Connections | EventNeeds>()
  const agent = yield* proxyAgent
  const held = yield* FiberMap.make<Wanted>()
  const oneAtATime = (yield* Effect.makeSemaphore(1)).withPermits(1)

  const reconcile = Effect.gen(function* () {
    const wanted = (yield* connections.all)
      .filter(({ webhook }) => webhook === null)
      .map(({ assistant, origin, appId, appSecret }) => Data.struct({ assistant, origin, appId, appSecret }))
    for (const [app] of Array.from(held)) if (!wanted.some(Equal.equals(app))) yield* FiberMap.remove(held, app)
    for (const app of wanted) {
      if (yield* FiberMap.has(held, app)) continue
      // This also wipes what a killed host last reported, before anyone is told that this one runs.
      yield* connections.reportSocket(app.assistant, { state: "starting", error: null })
      yield* FiberMap.run(held, app, Effect.interruptible(keepSocket(app, agent)))
    }
  }).pipe(Effect.provide(context), oneAtATime)

  yield* reconcile
  return reconcile
})
