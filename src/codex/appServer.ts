import * as FileSystem from "@effect/platform/FileSystem"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as ExecutionStrategy from "effect/ExecutionStrategy"
import * as Exit from "effect/Exit"
import * as Option from "effect/Option"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import * as Scope from "effect/Scope"
import { spawn } from "node:child_process"
import { dirname } from "node:path"
import { stripVTControlCharacters } from "node:util"
import { codexEnv, CodexExecutable, type CodexMissing, type CodexTooOld } from "./CodexExecutable.ts"
import { acceptsConnections } from "./controlSocket.ts"
import { commandLine, groupMembers, terminate, within } from "./processTable.ts"
import { capture } from "./subprocess.ts"

export class CodexStartFailed extends Schema.TaggedError<CodexStartFailed>()("CodexStartFailed", {
  /** One line, in Codex's own words where it gave any. */
  reason: Schema.String,
}) {}

export interface AppServerOptions {
  readonly home: string
  readonly cwd: string
  readonly socketPath: string
  readonly pidFile: string
}

export interface AppServer {
  readonly version: string
  /** Completes when the server has ended, for whatever reason. */
  readonly exited: Effect.Effect<void>
}

// The shell becomes Codex and leaves a watchdog in the same process group. The watchdog reads a pipe that only the
// host holds open, so it wakes however the host ends, SIGKILL included, and takes the group with it.
const WATCHDOG = `exec 3<&0
(read _ <&3; trap '' TERM; kill -TERM 0; trap - TERM; sleep 3; kill -KILL 0) >/dev/null 2>&1 &
exec "$@" </dev/null 3<&-`

const SETTINGS = ["-c", "thread_unload_delay_secs=0", "-c", "features.daemon_auto_start=false"]
const COMPLAINT_LIMIT = 16_384

const serverArgs = (socketPath: string): Array<string> => [
  "app-server",
  "--listen",
  `unix://${socketPath}`,
  ...SETTINGS,
]

const failed = (reason: string): CodexStartFailed => new CodexStartFailed({ reason: reason.split("\n")[0] ?? reason })

const complaintIn = (stderr: string): string => {
  const text = stripVTControlCharacters(stderr)
  return /^error: (.+)/im.exec(text)?.[1] ?? "Codex ended before it accepted a connection"
}

const decodeConfigError = Schema.decodeUnknownOption(
  Schema.parseJson(
    Schema.Struct({
      error: Schema.Struct({ message: Schema.String, data: Schema.Struct({ reason: Schema.Literal("configLoad") }) }),
    }),
  ),
)

// Given a broken config.toml the server starts all the same, on defaults: without the user's provider or policies.
const checkConfig = Effect.fn("checkConfig")(function* (codex: string, { home, cwd }: AppServerOptions) {
  const { stdout } = yield* capture(codex, ["app-server", "--print-startup-config"], { cwd, env: codexEnv(home) }).pipe(
    Effect.mapError(({ detail }) => failed(detail)),
  )
  const refusal = decodeConfigError(stdout)
  if (Option.isSome(refusal)) return yield* failed(refusal.value.error.message)
})

/** Ends a process group, but only one that serves `socketPath`: the id may have passed to a stranger since. */
const endGroup = Effect.fn("endGroup")(function* (group: number, socketPath: string) {
  const members = groupMembers(group)
  const commands = Effect.flatMap(members, Effect.forEach(commandLine))
  if ((yield* commands).some((command) => command.includes(serverArgs(socketPath).join(" ")))) {
    yield* terminate(
      -group,
      Effect.map(members, (pids) => pids.length === 0),
    )
  } else {
    // A dying process loses its command line before its socket.
    yield* within(
      "3 seconds",
      Effect.map(commands, (each) => !each.includes("")),
    )
  }
})

const decodePid = Schema.decodeUnknown(Schema.NumberFromString.pipe(Schema.int(), Schema.greaterThan(1)))

const endLeftover = Effect.fn("endLeftover")(function* ({ pidFile, socketPath }: AppServerOptions) {
  const fs = yield* FileSystem.FileSystem
  const group = yield* fs.readFileString(pidFile).pipe(Effect.flatMap(decodePid), Effect.option)
  if (Option.isSome(group)) yield* endGroup(group.value, socketPath)
  if (yield* acceptsConnections(socketPath)) return yield* failed(`another server listens on ${socketPath}`)
})

const launch = Effect.fn("launch")(function* (codex: string, { home, cwd, socketPath, pidFile }: AppServerOptions) {
  const fs = yield* FileSystem.FileSystem
  const exited = yield* Deferred.make<void>()
  const complaint = yield* Deferred.make<string>()
  const { pid } = yield* Effect.acquireRelease(
    Effect.sync(() => {
      const child = spawn("/bin/sh", ["-c", WATCHDOG, "ally-watchdog", codex, ...serverArgs(socketPath)], {
        cwd,
        env: codexEnv(home),
        detached: true,
        stdio: ["pipe", "ignore", "pipe"],
      })
      // Kept only to explain a failed start. Later output can hold the user's text and is dropped.
      let stderr = ""
      child.stderr.setEncoding("utf8").on("data", (text: string) => {
        if (stderr.length < COMPLAINT_LIMIT) stderr += text
      })
      child.on("error", (error) => Deferred.unsafeDone(complaint, Effect.succeed(error.message)))
      child.on("close", () => Deferred.unsafeDone(complaint, Effect.succeed(complaintIn(stderr))))
      child.on("exit", () => Deferred.unsafeDone(exited, Effect.void))
      return child
    }),
    Effect.fnUntraced(function* (child) {
      if (child.pid !== undefined) yield* endGroup(child.pid, socketPath)
      child.stdin.destroy()
      child.stderr.destroy()
      yield* Effect.ignore(fs.remove(pidFile))
    }),
  )
  if (pid !== undefined) yield* fs.writeFileString(pidFile, String(pid), { mode: 0o600 })
  yield* acceptsConnections(socketPath).pipe(
    Effect.repeat({ schedule: Schedule.spaced("10 millis"), until: (accepts) => accepts }),
    Effect.raceFirst(Effect.flatMap(Deferred.await(complaint), failed)),
    Effect.timeoutFail({ duration: "1 minute", onTimeout: () => failed("Codex did not start within a minute") }),
    Effect.interruptible,
  )
  return Deferred.await(exited)
})

/** Runs `codex app-server` on `socketPath` for as long as the scope is open, and returns once it accepts connections. */
export const spawnAppServer: (
  options: AppServerOptions,
) => Effect.Effect<
  AppServer,
  CodexMissing | CodexTooOld | CodexStartFailed,
  Scope.Scope | CodexExecutable | FileSystem.FileSystem
> = Effect.fn("spawnAppServer")(
  function* (options: AppServerOptions) {
    const fs = yield* FileSystem.FileSystem
    const { path, version } = yield* (yield* CodexExecutable).locate
    for (const folder of [options.home, options.cwd]) {
      const found = yield* Effect.option(fs.stat(folder))
      if (!Option.exists(found, ({ type }) => type === "Directory"))
        return yield* failed(`the folder ${folder} does not exist`)
    }
    for (const file of [options.socketPath, options.pidFile]) {
      yield* fs.makeDirectory(dirname(file), { recursive: true, mode: 0o700 })
    }
    yield* endLeftover(options)
    yield* checkConfig(path, options)
    // A scope of its own, so that a start that fails leaves no process waiting for the caller's scope to close.
    const scope = yield* Scope.fork(yield* Effect.scope, ExecutionStrategy.sequential)
    const exited = yield* launch(path, options).pipe(
      Scope.extend(scope),
      Effect.onError((cause) => Scope.close(scope, Exit.failCause(cause))),
    )
    return { version, exited }
  },
  Effect.catchTag("SystemError", "BadArgument", (error) => failed(error.message)),
)
