import { expect, layer } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { mkdirSync, readdirSync, readFileSync, readlinkSync, symlinkSync } from "node:fs"
import { createServer } from "node:net"
import { dirname, join } from "node:path"
import { spawnAppServer } from "../../src/codex/appServer.ts"
import { controlSocketPath, isServed, linkControlSocket } from "../../src/codex/controlSocket.ts"
import { groupMembers } from "../../src/codex/processTable.ts"
import { findWriter } from "../../src/codex/writerLock.ts"
import { codexLayer, scopedWorld, serverOptions } from "./harness.ts"

const listen = (path: string) =>
  Effect.acquireRelease(
    Effect.sync(() => createServer().listen(path)),
    (server) => Effect.sync(() => server.close()),
  ).pipe(Effect.as(path))

layer(codexLayer(), { excludeTestServices: true })("linkControlSocket", (it) => {
  it.scoped("a bare codex goes to the linked socket", () =>
    Effect.gen(function* () {
      const world = yield* scopedWorld
      const options = serverOptions(world)
      yield* spawnAppServer(options)
      yield* linkControlSocket(options.home, options.socketPath)
      const terminal = world.codexTerminal([])
      yield* Effect.promise(() => terminal.submit("hello").then(() => terminal.waitFor("echo: hello")))

      const threadId = /"thread_id":"([^"]+)"/.exec(JSON.stringify(world.model.requests[0]?.body))![1]!
      const server = yield* groupMembers(Number(readFileSync(options.pidFile, "utf8")))
      expect(server).toContain(yield* Effect.flatten(findWriter(options.home, threadId)))
    }),
  )

  it.scoped("serves a home with a long path until the scope closes", () =>
    Effect.gen(function* () {
      const world = yield* scopedWorld
      const home = world.folder("long".repeat(40))
      const relay = yield* listen(join(world.root, "relay.sock"))
      expect(yield* Effect.scoped(Effect.zipRight(linkControlSocket(home, relay), isServed(home)))).toBe(true)
      expect(yield* isServed(home)).toBe(false)
      expect(readdirSync(dirname(controlSocketPath(home)))).toEqual([])
    }),
  )

  it.scoped("replaces a dead link, and its own link from before a crash", () =>
    Effect.gen(function* () {
      const { root, codexHome } = yield* scopedWorld
      const relay = yield* listen(join(root, "relay.sock"))
      const link = controlSocketPath(codexHome)
      mkdirSync(dirname(link))
      for (const stale of [join(root, "dead.sock"), relay]) {
        symlinkSync(stale, link)
        const linked = Effect.map(linkControlSocket(codexHome, relay), () => readlinkSync(link))
        expect(yield* Effect.scoped(linked)).toBe(relay)
      }
    }),
  )

  it.scoped("refuses a home that Codex's own server serves, and leaves that server be", () =>
    Effect.gen(function* () {
      const world = yield* scopedWorld
      const home = world.codexHome
      yield* spawnAppServer({ ...serverOptions(world), socketPath: controlSocketPath(home) })
      const error = yield* Effect.flip(Effect.scoped(linkControlSocket(home, join(world.root, "relay.sock"))))
      expect(error).toMatchObject({ _tag: "CodexHomeBusy", home })
      expect(yield* isServed(home)).toBe(true)
    }),
  )
})
