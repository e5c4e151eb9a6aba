/** The Feishu surface as the host wires it: `outbound` below the thread services, and `inbound` above them. */
import type { FileSystem } from "@effect/platform/FileSystem"
import type * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import type { ConfigError } from "effect/ConfigError"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Option from "effect/Option"
import type { PortInUse } from "../domain/errors.ts"
import { isChat } from "../domain/surface.ts"
import { Audience } from "../threads/Audience.ts"
import type { AwaitedTurns } from "../threads/AwaitedTurns.ts"
import { HostHints } from "../threads/HostSignal.ts"
import type { LiveTurns } from "../threads/LiveTurns.ts"
import * as Access from "./Access.ts"
import { isAlert, makeAlerts } from "./outbound/alerts.ts"
import * as Connections from "./Connections.ts"
import * as FeishuApi from "./FeishuApi.ts"
import * as Inbox from "./Inbox.ts"
import * as Intake from "./Intake.ts"
import { keepListening } from "./listener.ts"
import * as Replies from "./Replies.ts"
import { keepSockets } from "./sockets.ts"
import * as TurnReports from "./TurnReports.ts"
import { startWorker, type WorkerNeeds } from "./inbound/worker.ts"

const audience: Layer.Layer<Audience, never, Replies.Replies | TurnReports.TurnReports | Access.Access> = Layer.effect(
  Audience,
  Effect.map(Effect.all([TurnReports.TurnReports, makeAlerts, Access.Access]), ([turns, alert, access]) =>
    Audience.of({
      reaches: (assistant, surface) => (isChat(surface) ? access.reaches(assistant, surface) : Effect.succeed(true)),
      tell: (telling) => {
        const { surface, notice } = telling
        if (!isChat(surface)) return Effect.void
        if (isAlert(notice)) return alert(telling, surface, notice)
        return turns.tell({ ...telling, surface }, notice)
      },
    }),
  ),
)

/** The reply queue, and the `Audience` that feeds it. */
export const outbound: Layer.Layer<
  Audience | Replies.Replies | Connections.Connections | FeishuApi.FeishuApi,
  SqlError,
  SqlClient.SqlClient | LiveTurns | AwaitedTurns
> = audience.pipe(
  Layer.provide([TurnReports.layer, Access.layer]),
  Layer.provideMerge(Replies.layer),
  Layer.provideMerge(Layer.merge(Connections.layer, FeishuApi.layer)),
)

/** Both transports, the inbox and the work on it. Needs `outbound`, `Assistants`, `ThreadActions` and `Conversations`. */
export const inbound = (options: {
  readonly webhookPort: Option.Option<number>
}): Layer.Layer<
  never,
  PortInUse | SqlError | ConfigError,
  Exclude<WorkerNeeds, Inbox.Inbox | Intake.Intake | Access.Access> | HostHints | FileSystem
> =>
  Layer.scopedDiscard(
    Effect.gen(function* () {
      const hints = yield* HostHints
      yield* hints.onHint(yield* keepListening(options.webhookPort))
      yield* hints.onHint(yield* keepSockets)
      yield* hints.onHintOnly((yield* Replies.Replies).resume)
      yield* startWorker
    }),
  ).pipe(Layer.provide(Intake.layer), Layer.provide([Inbox.layer, Access.layer]))
