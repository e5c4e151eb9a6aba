// The Codex layer as a process of its own, for tests that kill it or need it to have a terminal.
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import * as NodeRuntime from "@effect/platform-node/NodeRuntime"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { spawnAppServer } from "../../src/codex/appServer.ts"
import { CodexExecutable, layer } from "../../src/codex/CodexExecutable.ts"
import { openTerminal } from "../../src/codex/terminal.ts"

const [action, json = "{}"] = process.argv.slice(2)
const options = JSON.parse(json)

Effect.gen(function* () {
  if (action === "serve") {
    yield* spawnAppServer(options)
    yield* Console.log("serving")
    return yield* Effect.never
  }
  const code = yield* action === "open" ? openTerminal(options) : (yield* CodexExecutable).login(options.home)
  yield* Console.log(`Codex exited with ${code}`)
}).pipe(Effect.scoped, Effect.provide(Layer.provideMerge(layer, NodeFileSystem.layer)), NodeRuntime.runMain)
