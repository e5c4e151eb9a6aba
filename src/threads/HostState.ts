/** The CLI's end of the host's socket. Whether a host runs is asked of the process, never read from a file. */
import type { ConfigError } from "effect/ConfigError"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { connect } from "node:net"
import type { SocketUnavailable } from "../codex/listen.ts"
import { digest } from "../domain/digest.ts"
import { HostSignal } from "./HostSignal.ts"
import { sockets } from "./sockets.ts"

export class TurnsRunning extends Schema.TaggedError<TurnsRunning>()("TurnsRunning", { count: Schema.Number }) {}

export class HostAlreadyRunning extends Schema.TaggedError<HostAlreadyRunning>()("HostAlreadyRunning", {}) {}

export class HostNotAnswering extends Schema.TaggedError<HostNotAnswering>()("HostNotAnswering", {}) {}

/** A client sends one of these as a line. The host answers with a `RunningHost` and closes when it is done. */
export const HostRequest = Schema.Literal("status", "look", "inspect", "renew", "stop", "force-stop")
export type HostRequest = typeof HostRequest.Type

export const HostEnvironment = Schema.Struct({
  /** The version of the Codex that the host finds. */
  codex: Schema.NullOr(Schema.String),
  variables: Schema.Record({ key: Schema.String, value: Schema.String }),
  /** The variables that name a proxy which does not answer, or a certificate that is not there. */
  unusable: Schema.Array(Schema.String),
})
export type HostEnvironment = typeof HostEnvironment.Type

/** This process's variables with a hash for each value, which is enough to compare them. */
export const fingerprints = (): HostEnvironment["variables"] =>
  Object.fromEntries(Object.entries(process.env).flatMap(([name, value]) => (value ? [[name, digest(value)]] : [])))

/** After an upgrade the CLI hears this from an older host, so a field that is added must be optional. */
export const RunningHost = Schema.Struct({
  pid: Schema.Number,
  version: Schema.String,
  runningTurns: Schema.Number,
  deskUrl: Schema.String,
  runBy: Schema.Literal("terminal", "background", "service"),
  keepAwake: Schema.Boolean,
  /** Its files have been replaced or removed since it started. */
  outdated: Schema.Boolean,
  /** It is outdated, and nobody would notice if it restarted. */
  renewable: Schema.Boolean,
  /** The answer to `inspect`. */
  environment: Schema.optional(HostEnvironment),
})
export type RunningHost = typeof RunningHost.Type

export const stopsHost = (request: HostRequest, host: RunningHost): boolean =>
  request === "force-stop" || (request === "stop" && host.runningTurns === 0) || (request === "renew" && host.renewable)

export type HostStateError = HostNotAnswering | SocketUnavailable | ConfigError

export class HostState extends Context.Tag("ally/HostState")<
  HostState,
  {
    /** The host, once it is ready to serve. */
    readonly running: Effect.Effect<Option.Option<RunningHost>, HostStateError>
    /** The same, with the host's look at its own environment. */
    readonly inspect: Effect.Effect<Option.Option<RunningHost>, HostStateError>
    /** Has a renewable host make way for the new build, and waits until it is gone. */
    readonly renew: Effect.Effect<void, HostStateError>
    /** Stops the host and waits until it is gone. False when none ran. */
    readonly stop: (options: { readonly force: boolean }) => Effect.Effect<boolean, TurnsRunning | HostStateError>
  }
>() {}

const decodeAnswer = Schema.decodeUnknownOption(Schema.parseJson(RunningHost))

const ask = (request: HostRequest): Effect.Effect<Option.Option<RunningHost>, HostStateError> =>
  Effect.flatMap(sockets, ({ host }) =>
    Effect.async<Option.Option<RunningHost>>((resume) => {
      let answer = ""
      const socket = connect(host, () => socket.write(`${request}\n`))
      socket.on("data", (chunk) => (answer += chunk.toString()))
      // Nobody listening is an answer too, and "close" follows every error.
      socket.on("error", () => {})
      socket.on("close", () => resume(Effect.succeed(decodeAnswer(answer))))
      return Effect.sync(() => socket.destroy())
    }),
  ).pipe(Effect.timeoutFail({ duration: "30 seconds", onTimeout: () => new HostNotAnswering() }))

const stop = Effect.fn("HostState.stop")(function* ({ force }: { readonly force: boolean }) {
  const request = force ? "force-stop" : "stop"
  const host = yield* ask(request)
  if (Option.isNone(host)) return false
  return stopsHost(request, host.value) || (yield* new TurnsRunning({ count: host.value.runningTurns }))
})

export const layer: Layer.Layer<HostState | HostSignal> = Layer.succeedContext(
  Context.make(HostState, {
    running: ask("status"),
    inspect: ask("inspect"),
    renew: Effect.asVoid(ask("renew")),
    stop,
  }).pipe(Context.add(HostSignal, { notify: Effect.ignore(ask("look")) })),
)
