import * as Effect from "effect/Effect"
import type { ConfigError } from "effect/ConfigError"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { spawn } from "node:child_process"
import { closeSync, mkdirSync, openSync, renameSync, statSync } from "node:fs"
import { dirname, join, resolve } from "node:path"
import { allyHome } from "../sql/home.ts"
import { rootReason } from "../sql/errors.ts"
import { HostFailed, type Ports } from "./HostLauncher.ts"

const LOG_LIMIT_BYTES = 5_000_000

const decodeFailure = Schema.decodeUnknownOption(Schema.parseJson(Schema.Struct({ error: HostFailed.fields.report })))

const failed = (message: string): HostFailed => new HostFailed({ report: { code: "HostFailed", message } })

const openLog = (log: string): number => {
  mkdirSync(dirname(log), { recursive: true, mode: 0o700 })
  if ((statSync(log, { throwIfNoEntry: false })?.size ?? 0) > LOG_LIMIT_BYTES) renameSync(log, `${log}.old`)
  return openSync(log, "a", 0o600)
}

/** The host runs in `/`, so that it keeps no folder busy, and so paths in its settings must be absolute. */
const environment = (home: string): NodeJS.ProcessEnv => {
  const codex = process.env["ALLY_CODEX"]?.trim()
  return { ...process.env, ALLY_HOME: home, ...(codex?.includes("/") && { ALLY_CODEX: resolve(codex) }) }
}

/** Runs `program host --json` in the background. Its one line on stdout says that it is ready, or why it is not. */
export const detach: (program: string, ports: Ports) => Effect.Effect<void, HostFailed | ConfigError> = Effect.fn(
  "detach",
)(function* (program: string, { port, webhookPort }: Ports) {
  const home = yield* allyHome
  const log = join(home, "host.log")
  const args = [program, "host", "--json"]
  if (port !== undefined) args.push(`--port=${port}`)
  if (webhookPort !== undefined) args.push(`--webhook-port=${webhookPort}`)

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
        env: environment(home),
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
