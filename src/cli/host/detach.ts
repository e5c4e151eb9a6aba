import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { spawn } from "node:child_process"
import { closeSync, mkdirSync, openSync } from "node:fs"
import { dirname, resolve } from "node:path"
import { CA_VARIABLES } from "../../codex/variables.ts"
import { allyHome, expandHome } from "../../sql/home.ts"
import { rootReason } from "../../sql/errors.ts"
import { HostState } from "../../threads/HostState.ts"
import { type EnsureError, HostFailed, type HostSettings } from "./HostLauncher.ts"
import { hostLogIn } from "./hostLog.ts"
import { note } from "../kit/output.ts"
import { isInstalled, type ServiceManager, type ServiceManagerFailed, serviceManager } from "./serviceManager.ts"

const decodeFailure = Schema.decodeUnknownOption(Schema.parseJson(Schema.Struct({ error: HostFailed.fields.report })))

const failed = (message: string): HostFailed => new HostFailed({ report: { code: "HostFailed", message } })

const openLog = (log: string): number => {
  mkdirSync(dirname(log), { recursive: true, mode: 0o700 })
  return openSync(log, "a", 0o600)
}

/** The host runs in `/`, so that it keeps no folder busy, and so paths in its settings must be absolute. */
export const hostEnvironment = (home: string): NodeJS.ProcessEnv => {
  const paths = ["ALLY_CODEX", "CODEX_HOME", ...CA_VARIABLES].flatMap((name) => {
    const value = process.env[name]?.trim()
    // Codex may be named as a command, for PATH to find.
    return value && (name !== "ALLY_CODEX" || value.includes("/"))
      ? [[name, resolve(name === "ALLY_CODEX" ? expandHome(value) : value)]]
      : []
  })
  return { ...process.env, ...Object.fromEntries(paths), ALLY_HOME: home }
}

export const hostArguments = ({ port, webhookPort, keepAwake }: HostSettings): ReadonlyArray<string> => [
  ...(port === undefined ? [] : [`--port=${port}`]),
  ...(webhookPort === undefined ? [] : [`--webhook-port=${webhookPort}`]),
  ...(keepAwake ? ["--keep-awake"] : []),
]

/** Runs `program host --json` in the background. Its one line on stdout says that it is ready, or why it is not. */
const spawnHost = Effect.fn("spawnHost")(function* (program: string, settings: HostSettings) {
  const home = yield* allyHome
  const log = hostLogIn(home)
  const args = [program, "host", "--json", ...hostArguments(settings)]

  const stderr = yield* Effect.acquireRelease(
    Effect.try({
      try: () => openLog(log),
      catch: (error) => failed(`Cannot write the host's log (${rootReason(error)}). Check that ${home} is yours.`),
    }),
    (descriptor) => Effect.sync(() => closeSync(descriptor)),
  )
  const host = yield* Effect.acquireRelease(
    Effect.sync(() =>
      spawn(process.execPath, args, {
        cwd: "/",
        env: hostEnvironment(home),
        detached: true,
        stdio: ["ignore", "pipe", stderr],
      }),
    ),
    (child) => Effect.sync(() => (child.stdout?.destroy(), child.unref())),
  )
  const line = yield* Effect.async<string, HostFailed>((resume) => {
    let text = ""
    host.stdout?.setEncoding("utf8").on("data", (chunk: string) => {
      text += chunk
      if (text.endsWith("\n")) resume(Effect.succeed(text))
    })
    host.on("error", (error) =>
      resume(failed(`The host could not be started (${error.message}). Run \`ally doctor\`.`)),
    )
    host.on("close", () => resume(failed(`The host ended while starting. See ${log}.`)))
  })
  const failure = decodeFailure(line)
  if (Option.isSome(failure)) return yield* new HostFailed({ report: failure.value.error })
}, Effect.scoped)

/** Has the manager start the host, and waits until that answers. */
export const startService: (
  manager: ServiceManager,
) => Effect.Effect<void, ServiceManagerFailed | EnsureError, HostState> = Effect.fn("startService")(
  function* (manager) {
    const log = hostLogIn(yield* allyHome)
    const answers = Effect.repeat((yield* HostState).running, {
      schedule: Schedule.spaced("100 millis"),
      until: Option.isSome,
    })
    // A manager ignores a start while the last host is on its way out, so it is asked again.
    yield* Effect.zipRight(manager.start, Effect.timeoutOption(answers, "2 seconds")).pipe(
      Effect.repeat({ until: Option.isSome }),
      Effect.timeoutFail({ duration: "30 seconds", onTimeout: () => failed(`The service did not start. See ${log}.`) }),
    )
  },
)

/** The service has the keys, so it runs the host unless the user asks for other settings or its manager is away. */
export const detach: (program: string, settings: HostSettings) => Effect.Effect<void, EnsureError, HostState> =
  Effect.fn("detach")(function* (program, settings) {
    const manager = yield* serviceManager
    if (!isInstalled(manager) || hostArguments(settings).length > 0) return yield* spawnHost(program, settings)
    yield* Effect.catchTag(startService(manager), "ServiceManagerFailed", () =>
      Effect.zipRight(
        note(`${manager.name} did not start the service, so the host gets this terminal's environment.`),
        spawnHost(program, settings),
      ),
    )
  })
