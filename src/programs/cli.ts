import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import * as NodePath from "@effect/platform-node/NodePath"
import * as NodeRuntime from "@effect/platform-node/NodeRuntime"
import * as NodeTerminal from "@effect/platform-node/NodeTerminal"
import type * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import * as Bundles from "../cli/bundles.ts"
import { commands } from "../cli/commands.ts"
import { run } from "../cli/run.ts"

/** Offers a bundle whose module is evaluated only when a command builds it. */
const offer = <Id, Services, E>(
  bundle: Context.Tag<Id, Bundles.Bundle<Services, E>>,
  load: () => Promise<{ readonly layer: NoInfer<Bundles.Bundle<Services, E>> }>,
): Layer.Layer<Id> => Layer.succeed(bundle, Layer.unwrapEffect(Effect.map(Effect.promise(load), ({ layer }) => layer)))

const services = Layer.mergeAll(
  offer(Bundles.HostServices, () => import("./bundles/host.ts")),
  offer(Bundles.ThreadServices, () => import("./bundles/threads.ts")),
  offer(Bundles.RegistryServices, () => import("./bundles/registry.ts")),
  offer(Bundles.SetUpServices, () => import("./bundles/setUp.ts")),
  offer(Bundles.FeishuServices, () => import("./bundles/feishu.ts")),
  offer(Bundles.FeishuClient, () => import("../feishu/FeishuApi.ts")),
  offer(Bundles.ServerServices, () => import("./server.ts")),
  offer(Bundles.RecordServices, () => import("./bundles/record.ts")),
  offer(Bundles.ReadingServices, () => import("./bundles/reading.ts")),
  NodeFileSystem.layer,
  NodePath.layer,
  NodeTerminal.layer,
  // Stdout holds only a command's result.
  Logger.replace(Logger.defaultLogger, Logger.withConsoleError(Logger.logfmtLogger)),
)

type Requirements = Layer.Layer.Success<typeof services>

// The console hides a failed write, so a result sent to a full disk would count as printed. `head` closing is no fault.
let outputLost = false
process.stdout.on("error", ({ code }: NodeJS.ErrnoException) => {
  if (code === "EPIPE" || outputLost) return
  outputLost = true
  console.error(`The output could not be written (${code}). Free some space where it goes.`)
})

NodeRuntime.runMain(Effect.provide(run<Requirements>(commands, process.argv.slice(2)), services), {
  disablePrettyLogger: true,
  teardown: (exit) => {
    // A command whose ordinary end is a signal sets its own code.
    const interrupted = Number(process.exitCode ?? 130)
    const code = Exit.isSuccess(exit) ? Number(exit.value) : Exit.isInterrupted(exit) ? interrupted : 1
    // Exiting before a slow pipe has taken the output would cut it off.
    process.stdout.write("", () => setImmediate(() => process.exit(code || Number(outputLost))))
  },
})
