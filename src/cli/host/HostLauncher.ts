import type { ConfigError } from "effect/ConfigError"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import type { SocketUnavailable } from "../../codex/listen.ts"
import type { PortInUse } from "../../domain/errors.ts"
import { type HostAlreadyRunning, HostNotAnswering, HostState, type RunningHost } from "../../threads/HostState.ts"
import type { Ending } from "../../threads/hostSocket.ts"
import type { SqlError } from "@effect/sql/SqlError"
import type { LocalError } from "../bundles.ts"

export interface HostSettings {
  readonly port?: number | undefined
  readonly webhookPort?: number | undefined
  readonly keepAwake?: boolean
}

/** A host in the background failed to start. `report` is its own `--json` error, which is passed on as it is. */
export class HostFailed extends Schema.TaggedError<HostFailed>()("HostFailed", {
  report: Schema.Struct(
    { code: Schema.String, message: Schema.String },
    Schema.Record({ key: Schema.String, value: Schema.Unknown }),
  ),
}) {}

export type HostError = HostAlreadyRunning | PortInUse | SocketUnavailable | LocalError | SqlError

export class HostLauncher extends Context.Tag("ally/HostLauncher")<
  HostLauncher,
  {
    /** Runs the host in this process until it is stopped. `onReady` runs once it answers. */
    readonly serve: (
      settings: HostSettings,
      runBy: RunningHost["runBy"],
      onReady: Effect.Effect<void>,
    ) => Effect.Effect<Ending, HostError>
    /** Starts a host that outlives this process, through the service if there is one, and waits until it answers. */
    readonly detach: (settings: HostSettings) => Effect.Effect<void, EnsureError, HostState>
  }
>() {}

export type EnsureError = HostFailed | HostNotAnswering | SocketUnavailable | ConfigError

/** Returns once a host answers. True if this call started it. */
export const ensureHost: (settings?: HostSettings) => Effect.Effect<boolean, EnsureError, HostState | HostLauncher> =
  Effect.fn("ensureHost")(
    function* (settings: HostSettings = {}) {
      const state = yield* HostState
      let host = yield* state.running
      if (Option.exists(host, ({ renewable }) => renewable)) host = yield* Effect.zipRight(state.renew, state.running)
      if (Option.isSome(host)) return false
      yield* (yield* HostLauncher).detach(settings)
      return true
    },
    // Another host holds the lock without answering: it is still starting, or it is on its way out.
    Effect.retry({
      while: (error) => error._tag === "HostFailed" && error.report.code === "HostAlreadyRunning",
      schedule: Schedule.spaced("300 millis"),
    }),
    Effect.timeoutFail({ duration: "45 seconds", onTimeout: () => new HostNotAnswering() }),
  )
