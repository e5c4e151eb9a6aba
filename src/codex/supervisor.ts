/** Keeps one app-server for a Codex home: started when first needed, and again when it dies or has gone stale. */
import * as FileSystem from "@effect/platform/FileSystem"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as ExecutionStrategy from "effect/ExecutionStrategy"
import * as Exit from "effect/Exit"
import * as Schedule from "effect/Schedule"
import * as Scope from "effect/Scope"
import { join } from "node:path"
import { type AppServerOptions, spawnAppServer } from "./appServer.ts"
import { type CodexClient, type CodexEvent, connect } from "./CodexClient.ts"
import { CodexExecutable } from "./CodexExecutable.ts"
import { CodexUnreachable } from "./errors.ts"
import type { Notification } from "./protocol.ts"

export interface Supervisor {
  /** The host's connection to the server, which is started if it does not run. */
  readonly client: Effect.Effect<CodexClient, CodexUnreachable>
  /** The same without starting anything. */
  readonly current: () => CodexClient | undefined
  /** Replaces an idle server when Codex has been upgraded, or signed in or out, since it started. */
  readonly replaceIfStale: Effect.Effect<void>
}

export interface SupervisorOptions extends AppServerOptions {
  readonly onEvent: (event: CodexEvent, client: CodexClient) => void
  /** Takes what is said on the client's `textFeed`. */
  readonly onText: (notification: Notification) => void
  /** Runs when a server has ended, and with it every turn that it was running. */
  readonly onEnded: Effect.Effect<void>
}

interface Running {
  readonly client: CodexClient
  readonly edition: string
  readonly scope: Scope.CloseableScope
}

const RESTARTS = Schedule.intersect(Schedule.exponential("250 millis"), Schedule.recurs(5))

// Whoever has just been handed the connection may be about to start a turn on it.
const QUIET_MILLIS = 1000

type Needs = CodexExecutable | FileSystem.FileSystem

export const supervise = (options: SupervisorOptions): Effect.Effect<Supervisor, never, Needs | Scope.Scope> =>
  Effect.gen(function* () {
    const lifetime = yield* Effect.scope
    const needs = Context.pick(CodexExecutable, FileSystem.FileSystem)(yield* Effect.context<Needs>())
    const executable = yield* CodexExecutable
    const fs = yield* FileSystem.FileSystem
    const oneAtATime = (yield* Effect.makeSemaphore(1)).withPermits(1)
    let running: Running | undefined
    let lastUsedAt = 0

    // A server reads its login once, at its start.
    const edition = Effect.zipWith(
      executable.locate,
      Effect.orElseSucceed(fs.exists(join(options.home, "auth.json")), () => false),
      ({ version }, signedIn) => `${version} ${signedIn}`,
    )

    const end = (server: Running): Effect.Effect<void> =>
      Effect.suspend(() => {
        if (running !== server) return Effect.void
        running = undefined
        return Effect.zipRight(Scope.close(server.scope, Exit.void), options.onEnded)
      })

    const start: Effect.Effect<Running, CodexUnreachable> = Effect.gen(function* () {
      const scope = yield* Scope.fork(lifetime, ExecutionStrategy.sequential)
      const server = yield* Effect.gen(function* () {
        const started = yield* edition
        yield* spawnAppServer(options)
        const { socketPath, onEvent, onText } = options
        const textFeed = yield* connect(socketPath, {
          purpose: "text",
          onEvent: (event) => event._tag === "Notified" && onText(event.notification),
        })
        return { client: yield* connect(socketPath, { onEvent, textFeed }), edition: started, scope }
      }).pipe(
        Scope.extend(scope),
        Effect.provide(needs),
        Effect.onError(() => Scope.close(scope, Exit.void)),
        Effect.catchTags({
          CodexMissing: ({ command }) => new CodexUnreachable({ reason: `the host cannot find ${command}` }),
          CodexTooOld: ({ version, minimum }) =>
            new CodexUnreachable({ reason: `${version} is older than ${minimum}` }),
          CodexStartFailed: ({ reason }) => new CodexUnreachable({ reason }),
          CodexRefused: ({ reason }) => new CodexUnreachable({ reason }),
        }),
      )
      running = server
      yield* server.client.closed.pipe(
        Effect.zipRight(oneAtATime(end(server))),
        // A server that dies as soon as it starts must not spin.
        Effect.zipRight(Effect.sleep("250 millis")),
        Effect.zipRight(Effect.retry(ensure, RESTARTS)),
        Effect.catchAll(() => Effect.logWarning("the app-server does not start; the next use tries again")),
        Effect.interruptible,
        Effect.forkIn(lifetime),
      )
      return server
    })

    const ensure: Effect.Effect<Running, CodexUnreachable> = oneAtATime(
      Effect.suspend(() => {
        if (running === undefined) return start
        return running.client.isOpen() ? Effect.succeed(running) : Effect.zipRight(end(running), start)
      }),
    )

    const client = Effect.gen(function* () {
      const server = yield* ensure
      lastUsedAt = yield* Clock.currentTimeMillis
      return server.client
    })

    const replaceIfStale = Effect.gen(function* () {
      const server = running
      if (server === undefined || server.edition === (yield* edition)) return
      const quiet = (yield* Clock.currentTimeMillis) - lastUsedAt > QUIET_MILLIS
      if (quiet && server.client.activeThreads.size === 0) yield* end(server)
    }).pipe(oneAtATime, Effect.ignore)

    return { client, current: () => running?.client, replaceIfStale }
  })
