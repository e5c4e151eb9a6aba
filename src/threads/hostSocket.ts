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
import type { CodexExecutable } from "../codex/CodexExecutable.ts"
import { listenAt, type SocketUnavailable } from "../codex/listen.ts"
import { logFailure } from "../domain/logFailure.ts"
import { allyHome } from "../sql/home.ts"
import type { DatabaseUnreadable } from "../sql/errors.ts"
import { tryLock } from "../sql/fileLock.ts"
import { AssistantServers } from "./AssistantServers.ts"
import { rememberInstall, superseded } from "./hostBuild.ts"
import { inspectEnvironment } from "./hostEnvironment.ts"
import { HostHints } from "./HostSignal.ts"
import { HostAlreadyRunning, HostRequest, type RunningHost, stopsHost } from "./HostState.ts"
import { sockets } from "./sockets.ts"

/** One host per `ALLY_HOME`. Everything else in the host is built on top of this. */
export const onlyHost: Layer.Layer<never, HostAlreadyRunning | DatabaseUnreadable | ConfigError> = Layer.scopedDiscard(
  Effect.gen(function* () {
    if (!(yield* tryLock(join(yield* allyHome, "host.lock")))) return yield* new HostAlreadyRunning()
  }),
)

/** Why a host ended. After an upgrade, the new build is to take its place. */
export type Ending = "stopped" | "upgraded" | "removed"

/** Answers the CLI from now on. The effect it gives back completes when the host should end. */
export const answerCli: (
  about: Pick<RunningHost, "deskUrl" | "runBy" | "keepAwake">,
) => Effect.Effect<
  Effect.Effect<Ending>,
  SocketUnavailable | ConfigError,
  AssistantServers | CodexExecutable | HostHints | Scope.Scope
> = Effect.fnUntraced(function* (about) {
  const servers = yield* AssistantServers
  const hints = yield* HostHints
  const stopRequested = yield* Deferred.make<Ending>()
  const run = yield* FiberSet.makeRuntime<CodexExecutable>()
  const install = yield* rememberInstall
  // A host in a terminal is the user's to restart.
  const idle = about.runBy === "terminal" ? Effect.succeed(false) : servers.idle

  const answer = Effect.fnUntraced(function* (socket: Socket, line: string) {
    const request = yield* Schema.decodeUnknown(HostRequest)(line.trim())
    if (request === "look") yield* hints.lookAgain
    const files = yield* install
    const host: RunningHost = {
      ...about,
      pid: process.pid,
      version: manifest.version,
      runningTurns: yield* servers.runningTurns,
      outdated: files !== "same",
      renewable: files === "upgraded" && (yield* idle),
      environment: request === "inspect" ? yield* inspectEnvironment : undefined,
    }
    socket.write(JSON.stringify(host))
    if (!stopsHost(request, host)) return void socket.end()
    // Left open, so that the caller sees it close when this process is gone.
    socket.unref()
    yield* Deferred.succeed(stopRequested, request === "renew" ? "upgraded" : "stopped")
  })

  const listener = createServer((socket) => {
    socket.on("error", () => socket.destroy())
    socket.once("data", (line) =>
      run(logFailure(Effect.onError(answer(socket, line.toString()), () => Effect.sync(() => socket.destroy())))),
    )
  })
  yield* listenAt(listener, (yield* sockets).host)
  return Effect.raceFirst(Deferred.await(stopRequested), superseded(install, idle))
})
