import type { ConfigError } from "effect/ConfigError"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import { createServer, type Socket } from "node:net"
import { join } from "node:path"
import manifest from "../../package.json" with { type: "json" }
import { listenAt, type SocketUnavailable } from "../codex/listen.ts"
import { allyHome } from "../sql/home.ts"
import { logFailure } from "../domain/lanes.ts"
import type { DatabaseUnreadable } from "../sql/errors.ts"
import { tryLock } from "../sql/fileLock.ts"
import { AssistantServers } from "./AssistantServers.ts"
import { HostHints } from "./HostSignal.ts"
import { HostAlreadyRunning, HostRequest, type RunningHost, stopsHost } from "./HostState.ts"
import { sockets } from "./sockets.ts"

/** One host per `ALLY_HOME`. Everything else in the host is built on top of this. */
export const onlyHost: Layer.Layer<never, HostAlreadyRunning | DatabaseUnreadable | ConfigError> = Layer.scopedDiscard(
  Effect.gen(function* () {
    if (!(yield* tryLock(join(yield* allyHome, "host.lock")))) return yield* new HostAlreadyRunning()
  }),
)

/** Answers the CLI from now on. The effect it gives back completes when the host is asked to stop. */
export const answerCli: (
  deskUrl: string,
) => Effect.Effect<Effect.Effect<void>, SocketUnavailable | ConfigError, AssistantServers | HostHints | Scope.Scope> =
  Effect.fnUntraced(function* (deskUrl) {
    const servers = yield* AssistantServers
    const hints = yield* HostHints
    const stopRequested = yield* Deferred.make<void>()
    const run = yield* FiberSet.makeRuntime()

    const answer = Effect.fnUntraced(function* (socket: Socket, line: string) {
      const request = yield* Schema.decodeUnknown(HostRequest)(line.trim())
      if (request === "look") yield* hints.lookAgain
      const host: RunningHost = {
        pid: process.pid,
        version: manifest.version,
        runningTurns: yield* servers.runningTurns,
        deskUrl,
      }
      socket.write(JSON.stringify(host))
      if (!stopsHost(request, host)) return void socket.end()
      // Left open, so that the caller sees it close when this process is gone.
      socket.unref()
      yield* Deferred.succeed(stopRequested, undefined)
    })

    const listener = createServer((socket) => {
      socket.on("error", () => socket.destroy())
      socket.once("data", (line) =>
        run(logFailure(Effect.onError(answer(socket, line.toString()), () => Effect.sync(() => socket.destroy())))),
      )
    })
    yield* listenAt(listener, (yield* sockets).host)
    return Deferred.await(stopRequested)
  })
