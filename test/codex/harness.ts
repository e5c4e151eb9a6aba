import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import * as ConfigProvider from "effect/ConfigProvider"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { fileURLToPath } from "node:url"
import { join } from "node:path"
import { vi } from "vitest"
import * as CodexExecutable from "../../src/codex/CodexExecutable.ts"
import { CODEX, createWorld, type World } from "../support/world.ts"

/** A world for the length of the scope. Processes that the code under test starts get its HOME. */
export const scopedWorld = Effect.acquireRelease(Effect.promise(createWorld), (world) =>
  Effect.promise(() => world.close().finally(vi.unstubAllEnvs)),
).pipe(Effect.tap((world) => Object.entries(world.env).forEach(([name, value]) => vi.stubEnv(name, value))))

export const codexLayer = (settings: Record<string, string> = { ALLY_CODEX: CODEX }) =>
  CodexExecutable.layer.pipe(
    Layer.provide(Layer.setConfigProvider(ConfigProvider.fromMap(new Map(Object.entries(settings))))),
    Layer.provideMerge(NodeFileSystem.layer),
  )

export const serverOptions = (world: World) => ({
  home: world.codexHome,
  cwd: world.workspace,
  socketPath: join(world.root, "run", "server.sock"),
  pidFile: join(world.root, "run", "server.pid"),
})

/** Runs program.ts in a terminal of its own. */
export const startProgram = (world: World, action: "serve" | "open" | "login", options: object) =>
  world.terminal(process.execPath, [
    "--import",
    fileURLToPath(new URL("../../node_modules/tsx/dist/loader.mjs", import.meta.url)),
    fileURLToPath(new URL("program.ts", import.meta.url)),
    action,
    JSON.stringify(options),
  ])
