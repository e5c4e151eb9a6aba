import type { ConfigError } from "effect/ConfigError"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import type { SocketUnavailable } from "../codex/listen.ts"
import type { PortInUse } from "../domain/errors.ts"
import { type HostAlreadyRunning, HostNotAnswering, HostState } from "../threads/HostState.ts"
import type { SqlError } from "@effect/sql/SqlError"
import type { LocalError } from "./bundles.ts"

export interface Ports {
  readonly port?: number | undefined
  readonly webhookPort?: number | undefined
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
    readonly serve: (ports: Ports, onReady: Effect.Effect<void>) => Effect.Effect<void, HostError>
    /** Starts a host that outlives this process, and waits until it answers. */
    readonly detach: (ports: Ports) => Effect.Effect<void, HostFailed | ConfigError>
  }
>() {}

type EnsureError = HostFailed | HostNotAnswering | SocketUnavailable | ConfigError

/** Returns once a host answers. True if this call started it. */
export const ensureHost: (ports?: Ports) => Effect.Effect<boolean, EnsureError, HostState | HostLauncher> = Effect.fn(
  "ensureHost",
)(
  function* (ports: Ports = {}) {
    if (Option.isSome(yield* (yield* HostState).running)) return false
    yield* (yield* HostLauncher).detach(ports)
    return true
  },
  // Another host holds the lock without answering: it is still starting, or it is on its way out.
  Effect.retry({
    while: (error) => error._tag === "HostFailed" && error.report.code === "HostAlreadyRunning",
    schedule: Schedule.spaced("300 millis"),
  }),
  Effect.timeoutFail({ duration: "45 seconds", onTimeout: () => new HostNotAnswering() }),
)
