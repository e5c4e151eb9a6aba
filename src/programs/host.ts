import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Option from "effect/Option"
import * as CodexExecutable from "../codex/CodexExecutable.ts"
import { Bots } from "../desk/Bots.ts"
import * as Mishaps from "../desk/Mishaps.ts"
import { serveDesk } from "../desk/serve.ts"
import * as Feishu from "../feishu/bridge.ts"
import { Connections } from "../feishu/Connections.ts"
import { keepSyncing } from "../record/sync/keepSyncing.ts"
import * as LocalDatabase from "../sql/LocalDatabase.ts"
import * as Approvals from "../threads/Approvals.ts"
import * as AssistantServers from "../threads/AssistantServers.ts"
import * as AwaitedTurns from "../threads/AwaitedTurns.ts"
import * as Conversations from "../threads/Conversations.ts"
import * as HostSignal from "../threads/HostSignal.ts"
import { answerCli, type Ending, onlyHost } from "../threads/hostSocket.ts"
import type { RunningHost } from "../threads/HostState.ts"
import { keepAwake } from "../threads/keepAwake.ts"
import * as LiveTurns from "../threads/LiveTurns.ts"
import * as TurnWatcher from "../threads/TurnWatcher.ts"
import * as Watches from "../threads/Watches.ts"
import { assistantMaker } from "./assistantMaker.ts"
import { threadActions, threadStores } from "./local.ts"
import { record } from "./record.ts"

export interface HostOptions extends Pick<RunningHost, "runBy" | "keepAwake"> {
  readonly port: Option.Option<number>
  readonly webhookPort: Option.Option<number>
}

/** Everything about threads that only the host does. It needs an `Audience`, and knows no surface. */
export const hostedThreads = Conversations.layer.pipe(
  Layer.provideMerge(Layer.merge(threadActions, TurnWatcher.layer)),
  Layer.provideMerge(Layer.mergeAll(AssistantServers.layer, Approvals.layer, Watches.layer)),
  Layer.provideMerge(Layer.merge(threadStores, LiveTurns.layer)),
  Layer.provideMerge(Layer.merge(HostSignal.layerInHost, CodexExecutable.layer)),
)

const syncing = Layer.scopedDiscard(
  Effect.flatMap(Effect.all([HostSignal.HostHints, keepSyncing]), ([hints, wake]) => hints.onHint(wake)),
)

const bots = Layer.effect(
  Bots,
  Effect.map(Connections, ({ status }) => ({ stateOf: (assistant) => status(assistant, true) })),
)

const host = (options: HostOptions) =>
  Layer.merge(Feishu.inbound(options), syncing).pipe(
    Layer.provideMerge(record),
    Layer.provideMerge(hostedThreads),
    Layer.provideMerge(Mishaps.layer),
    Layer.provideMerge(Feishu.outbound),
    // Layers are shared by reference, so these are the ones that `hostedThreads` writes to.
    Layer.provide([LiveTurns.layer, AwaitedTurns.layer]),
    Layer.provideMerge(Layer.merge(LocalDatabase.layer, NodeFileSystem.layer)),
    Layer.provide(onlyHost),
  )

export type HostError = Layer.Layer.Error<ReturnType<typeof host>>

/** Runs the host until `ally stop`, an upgrade or an interruption. `onReady` runs once it answers the CLI. */
export const runHost = <E>(
  options: HostOptions,
  onReady: Effect.Effect<void, E>,
): Effect.Effect<Ending, HostError | E> =>
  serveDesk(options.port).pipe(
    Effect.provide([bots, assistantMaker]),
    Effect.tap(() => Effect.forkScoped(keepAwake(options.keepAwake))),
    Effect.flatMap((deskUrl) => answerCli({ deskUrl, runBy: options.runBy, keepAwake: options.keepAwake })),
    Effect.flatMap((stopRequested) => Effect.zipRight(onReady, stopRequested)),
    Effect.scoped,
    Effect.provide(host(options)),
    // Nothing collects the host's spans.
    Effect.withTracerEnabled(false),
  )
