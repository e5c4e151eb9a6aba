import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import * as NodePath from "@effect/platform-node/NodePath"
import * as NodeRuntime from "@effect/platform-node/NodeRuntime"
import * as NodeTerminal from "@effect/platform-node/NodeTerminal"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import * as Option from "effect/Option"
import { commands } from "../cli/commands.ts"
import { HostLauncher } from "../cli/HostLauncher.ts"
import { LocalState } from "../cli/LocalState.ts"
import { run } from "../cli/run.ts"
import * as CodexExecutable from "../codex/CodexExecutable.ts"
import * as Access from "../feishu/Access.ts"
import * as Connections from "../feishu/Connections.ts"
import * as FeishuApi from "../feishu/FeishuApi.ts"
import * as LocalDatabase from "../sql/LocalDatabase.ts"
import * as HostState from "../threads/HostState.ts"
import * as RelayAccess from "../threads/relayAccess.ts"
import { threadActions, threadStores } from "./local.ts"

const localState = Layer.mergeAll(threadActions, Connections.layer, Access.layer).pipe(
  Layer.provideMerge(threadStores),
  Layer.provide(RelayAccess.layer),
  Layer.provide([LocalDatabase.layer, HostState.layer, NodeFileSystem.layer]),
)

const hostLauncher = HostLauncher.of({
  serve: Effect.fnUntraced(function* ({ port, webhookPort }, onReady) {
    const { runHost } = yield* Effect.promise(() => import("./host.ts"))
    yield* runHost({ port: Option.fromNullable(port), webhookPort: Option.fromNullable(webhookPort) }, onReady)
  }),
  detach: Effect.fnUntraced(function* (ports) {
    const { detach } = yield* Effect.promise(() => import("../cli/detach.ts"))
    yield* detach(__filename, ports)
  }),
})

const services = Layer.mergeAll(
  Layer.succeed(LocalState, localState),
  Layer.succeed(HostLauncher, hostLauncher),
  HostState.layer,
  CodexExecutable.layer,
  FeishuApi.layer,
  NodePath.layer,
  NodeTerminal.layer,
  // Stdout holds only a command's result.
  Logger.replace(Logger.defaultLogger, Logger.withConsoleError(Logger.logfmtLogger)),
).pipe(Layer.provideMerge(NodeFileSystem.layer))

type Requirements = Layer.Layer.Success<typeof services>

NodeRuntime.runMain(Effect.provide(run<Requirements>(commands, process.argv.slice(2)), services), {
  disablePrettyLogger: true,
  teardown: (exit) => {
    const interrupted = 130
    const code = Exit.isSuccess(exit) ? Number(exit.value) : Exit.isInterrupted(exit) ? interrupted : 1
    // Exiting before a slow pipe has taken the output would cut it off.
    process.stdout.write("", () => process.exit(code))
  },
})
