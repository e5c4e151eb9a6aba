import { expect, layer } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { spawn } from "node:child_process"
import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { spawnAppServer } from "../../src/codex/appServer.ts"
import { TESTED_VERSION } from "../../src/codex/CodexExecutable.ts"
import { acceptsConnections } from "../../src/codex/controlSocket.ts"
import { groupMembers } from "../../src/codex/processTable.ts"
import { eventually, isAlive } from "../support/world.ts"
import { codexLayer, scopedWorld, serverOptions, startProgram } from "./harness.ts"

const groupIn = (pidFile: string) => Number(readFileSync(pidFile, "utf8"))
const allEnd = (pids: Array<number>) => Effect.promise(() => eventually(() => !pids.some(isAlive)))

/** The server and its watchdog, at the least. */
const processesOf = (pidFile: string) =>
  Effect.tap(groupMembers(groupIn(pidFile)), (pids) => expect(pids.length).toBeGreaterThan(1))

layer(codexLayer(), { excludeTestServices: true })("spawnAppServer", (it) => {
  it.scoped("serves while the scope is open and leaves nothing after it", () =>
    Effect.gen(function* () {
      const options = serverOptions(yield* scopedWorld)
      const pids = yield* Effect.gen(function* () {
        expect((yield* spawnAppServer(options)).version).toBe(TESTED_VERSION)
        expect(yield* acceptsConnections(options.socketPath)).toBe(true)
        return yield* processesOf(options.pidFile)
      }).pipe(Effect.scoped)
      expect(pids.filter(isAlive)).toEqual([])
      expect(existsSync(options.pidFile)).toBe(false)
    }),
  )

  it.scoped("tells when the server dies, and starts again on its stale socket", () =>
    Effect.gen(function* () {
      const options = serverOptions(yield* scopedWorld)
      yield* Effect.gen(function* () {
        const { exited } = yield* spawnAppServer(options)
        process.kill(-groupIn(options.pidFile), "SIGKILL")
        yield* exited
      }).pipe(Effect.scoped)
      expect(yield* acceptsConnections(options.socketPath)).toBe(false)
      yield* spawnAppServer(options)
      expect(yield* acceptsConnections(options.socketPath)).toBe(true)
    }),
  )

  it.scoped("dies with a host that is killed", () =>
    Effect.gen(function* () {
      const world = yield* scopedWorld
      const options = serverOptions(world)
      const host = startProgram(world, "serve", options)
      yield* Effect.promise(() => host.waitFor("serving"))
      const pids = yield* processesOf(options.pidFile)
      process.kill(host.pid, "SIGKILL")
      yield* allEnd(pids)
    }),
  )

  it.scoped("ends a leftover server before it starts another, even one that ignores SIGTERM", () =>
    Effect.gen(function* () {
      const options = serverOptions(yield* scopedWorld)
      yield* spawnAppServer(options)
      const leftovers = yield* processesOf(options.pidFile)
      process.kill(-groupIn(options.pidFile), "SIGSTOP")
      yield* spawnAppServer(options)
      expect(leftovers.filter(isAlive)).toEqual([])
      expect(yield* acceptsConnections(options.socketPath)).toBe(true)
    }),
  )

  it.scoped("spares a process that has come to have the recorded pid", () =>
    Effect.gen(function* () {
      const world = yield* scopedWorld
      const options = serverOptions(world)
      const bystander = yield* Effect.acquireRelease(
        Effect.sync(() => spawn("sleep", ["600"], { detached: true })),
        (child) => Effect.sync(() => child.kill()),
      )
      world.folder("run")
      writeFileSync(options.pidFile, String(bystander.pid))
      yield* spawnAppServer(options)
      expect(isAlive(bystander.pid!)).toBe(true)
    }),
  )

  it.scoped("refuses a socket served by a process it has no record of", () =>
    Effect.gen(function* () {
      const options = serverOptions(yield* scopedWorld)
      yield* spawnAppServer(options)
      const error = yield* Effect.flip(spawnAppServer({ ...options, pidFile: `${options.pidFile}.other` }))
      expect(error).toMatchObject({ reason: `another server listens on ${options.socketPath}` })
    }),
  )

  it.scoped("gives Codex's complaint about config.toml instead of running on defaults", () =>
    Effect.gen(function* () {
      const world = yield* scopedWorld
      const options = serverOptions(world)
      for (const [config, complaint] of [
        [`broken =\n${world.config}`, /config\.toml:1:\d+: /],
        [world.config.replace('model_provider = "scripted"', 'model_provider = "gone"'), /provider `gone` not found$/],
      ] as const) {
        writeFileSync(join(world.codexHome, "config.toml"), config)
        const error = yield* Effect.flip(spawnAppServer(options))
        expect(error).toMatchObject({ _tag: "CodexStartFailed", reason: expect.stringMatching(complaint) })
        expect(yield* acceptsConnections(options.socketPath)).toBe(false)
      }
    }),
  )

  it.scoped("gives Codex's complaint when it cannot listen, and names a missing workspace", () =>
    Effect.gen(function* () {
      const world = yield* scopedWorld
      const options = serverOptions(world)
      const cwd = join(world.root, "gone")
      expect(yield* Effect.flip(spawnAppServer({ ...options, cwd }))).toMatchObject({
        reason: `the folder ${cwd} does not exist`,
      })
      world.folder("run/server.sock")
      expect(yield* Effect.flip(spawnAppServer(options))).toMatchObject({
        reason: expect.stringContaining(options.socketPath),
      })
      expect(existsSync(options.pidFile)).toBe(false)
    }),
  )
})
