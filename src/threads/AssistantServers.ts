import type * as FileSystem from "@effect/platform/FileSystem"
import type { ConfigError } from "effect/ConfigError"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as ExecutionStrategy from "effect/ExecutionStrategy"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as Mailbox from "effect/Mailbox"
import * as Scope from "effect/Scope"
import { existsSync } from "node:fs"
import type { CodexClient, CodexEvent } from "../codex/CodexClient.ts"
import type { CodexExecutable } from "../codex/CodexExecutable.ts"
import { linkControlSocket } from "../codex/controlSocket.ts"
import { CodexUnreachable } from "../codex/errors.ts"
import type { SocketUnavailable } from "../codex/listen.ts"
import { type Relay, startRelay } from "../codex/relay.ts"
import { supervise, type Supervisor } from "../codex/supervisor.ts"
import type { Assistant } from "../domain/assistant.ts"
import type { AssistantName } from "../domain/ids.ts"
import { logFailure } from "../domain/logFailure.ts"
import { Assistants } from "./Assistants.ts"
import { CodexAccess } from "./CodexAccess.ts"
import { HostHints, HostSignal } from "./HostSignal.ts"
import { LiveTurns } from "./LiveTurns.ts"
import { sockets } from "./sockets.ts"
import { terminalGate } from "./terminalGate.ts"
import { ThreadRegistry } from "./ThreadRegistry.ts"

export interface Heard {
  readonly codex: CodexClient
  readonly event: CodexEvent
}

/** The host's app-servers and relays, one of each per assistant, kept in step with the database. */
export class AssistantServers extends Context.Tag("ally/AssistantServers")<
  AssistantServers,
  {
    /** All that the servers tell the host, in order. It has one reader. */
    readonly heard: Mailbox.ReadonlyMailbox<Heard>
    /** The connection to an assistant's server, if that runs. */
    readonly current: (assistant: AssistantName) => CodexClient | undefined
    /** Turns under way on any server, in managed threads or not. */
    readonly runningTurns: Effect.Effect<number>
    /** Completes once there is such a turn, or with `false` once there is none. It has one caller at a time. */
    readonly untilWorking: (working: boolean) => Effect.Effect<void>
    /** No turn runs and no terminal is connected, so nobody would notice a restart. */
    readonly idle: Effect.Effect<boolean>
  }
>() {}

interface Served {
  readonly home: string
  readonly supervisor: Supervisor
  readonly relay: Relay
  readonly scope: Scope.CloseableScope
}

type Needs = Assistants | ThreadRegistry | HostHints | HostSignal | LiveTurns | CodexExecutable | FileSystem.FileSystem

export const layer: Layer.Layer<AssistantServers | CodexAccess, SocketUnavailable | ConfigError, Needs> =
  Layer.scopedContext(
    Effect.gen(function* () {
      const lifetime = yield* Effect.scope
      const needs = yield* Effect.context<CodexExecutable | FileSystem.FileSystem>()
      const assistants = yield* Assistants
      const registry = yield* ThreadRegistry
      const signal = yield* HostSignal
      const live = yield* LiveTurns
      const paths = yield* sockets
      const heard = yield* Mailbox.make<Heard>()
      const stirred = yield* Mailbox.make<void>({ capacity: 1, strategy: "dropping" })
      const served = new Map<AssistantName, Served>()

      const serve = Effect.fnUntraced(function* ({ name, codexHome: home, workspaces }: Assistant) {
        const socketPath = paths.appServer(name)
        const supervisor = yield* supervise({
          home,
          cwd: workspaces.find((workspace) => existsSync(workspace)) ?? home,
          socketPath,
          pidFile: `${socketPath}.pid`,
          onEvent: (event, codex) => {
            heard.unsafeOffer({ codex, event })
            if (event._tag === "Notified" && event.notification.method === "thread/status/changed")
              stirred.unsafeOffer()
          },
          onText: live.hearText,
          onEnded: Effect.zipRight(stirred.offer(), signal.notify),
        })
        const gate = terminalGate(registry, supervisor.client)
        const relay = yield* startRelay(paths.relay(name), Effect.as(supervisor.client, socketPath), gate)
        // Ally's own commands name the relay, so they work even where a bare `codex` cannot be led to it.
        yield* logFailure(linkControlSocket(home, paths.relay(name)))
        return { home, supervisor, relay }
      })

      const keepInStep = Effect.gen(function* () {
        const wanted = yield* assistants.list
        for (const [name, { home, scope }] of served) {
          if (wanted.some((assistant) => assistant.name === name && assistant.codexHome === home)) continue
          served.delete(name)
          yield* Scope.close(scope, Exit.void)
          yield* stirred.offer()
        }
        for (const assistant of wanted.filter(({ name }) => !served.has(name))) {
          const scope = yield* Scope.fork(lifetime, ExecutionStrategy.sequential)
          yield* serve(assistant).pipe(
            Scope.extend(scope),
            Effect.provide(needs),
            Effect.map((parts) => served.set(assistant.name, { ...parts, scope })),
            Effect.onError(() => Scope.close(scope, Exit.void)),
            logFailure,
          )
        }
        for (const { relay, supervisor } of served.values()) {
          yield* relay.reviewOwners
          yield* supervisor.replaceIfStale
        }
      })

      yield* (yield* HostHints).onHint(keepInStep)

      const current = (assistant: AssistantName): CodexClient | undefined => served.get(assistant)?.supervisor.current()
      const runningTurns = Effect.sync(() =>
        [...served.keys()].reduce((count, name) => count + (current(name)?.activeThreads.size ?? 0), 0),
      )
      const inTurn = Effect.map(runningTurns, (count) => count > 0)
      const untilWorking = Effect.fnUntraced(function* (working: boolean) {
        while ((yield* inTurn) !== working) yield* Effect.orDie(stirred.take)
      })
      const idle = Effect.map(
        inTurn,
        (busy) => !busy && ![...served.values()].some(({ relay }) => relay.hasTerminals()),
      )
      const client: CodexAccess["Type"]["client"] = ({ name }) =>
        Effect.suspend(
          () =>
            served.get(name)?.supervisor.client ?? new CodexUnreachable({ reason: `the host does not serve ${name}` }),
        )
      return Context.make(AssistantServers, { heard, current, runningTurns, untilWorking, idle }).pipe(
        Context.add(CodexAccess, { client }),
      )
    }),
  )
