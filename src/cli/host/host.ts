/** `ally start` and `stop`. */
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { CodexExecutable } from "../../codex/CodexExecutable.ts"
import type { Assistant } from "../../domain/assistant.ts"
import { Connections } from "../../feishu/Connections.ts"
import { allyHome } from "../../sql/home.ts"
import { Assistants } from "../../threads/Assistants.ts"
import { HostAlreadyRunning, HostState } from "../../threads/HostState.ts"
import { action, ExitWith } from "../kit/command.ts"
import { noOpen, openInBrowser } from "./desk.ts"
import { ensureHost, HostLauncher, type HostSettings } from "./HostLauncher.ts"
import { rotatingLog } from "./hostLog.ts"
import { printStatus } from "./status.ts"
import { portOption, switchOption } from "../kit/options.ts"
import { note, result } from "../kit/output.ts"
import { addFirstAssistant } from "../threads/firstAssistant.ts"

export const hostOptions = {
  port: portOption("port", "The desk's port; 7400 unless given or taken, and 0 picks a free one"),
  webhookPort: portOption(
    "webhook-port",
    "The port for Feishu's webhook, which is remembered; 7391 at first, and 0 picks a free one",
  ),
  keepAwake: switchOption("keep-awake", "Hold off idle sleep all the time, and not only during a turn"),
}

const adviseLogin = Effect.fn("adviseLogin")(function* (assistant: Assistant) {
  const { checkLogin } = yield* Effect.promise(() => import("./loginCheck.ts"))
  const { explain } = yield* Effect.promise(() => import("../failures.ts"))
  yield* Effect.catchAll(checkLogin(assistant), (error) => note(explain(error)))
})

const startDetached = Effect.fn("startDetached")(function* (
  wanted: HostSettings,
  firstAssistant: Assistant | undefined,
) {
  if (!(yield* ensureHost(wanted))) {
    const host = Option.getOrUndefined(yield* (yield* HostState).running)
    const lacks =
      (wanted.port && wanted.port !== Number(URL.parse(host?.deskUrl ?? "")?.port)) ||
      (wanted.webhookPort && wanted.webhookPort !== (yield* (yield* Connections).listener).port) ||
      (wanted.keepAwake && !host?.keepAwake)
    if (lacks) return yield* new HostAlreadyRunning()
  }
  yield* printStatus("Stop it with `ally stop`.")
  if (firstAssistant) yield* adviseLogin(firstAssistant)
})

const startHere = Effect.fn("startHere")(function* (wanted: HostSettings, opens: boolean) {
  const ready = yield* Deferred.make<void>()
  const greet = Effect.gen(function* () {
    yield* ready
    yield* printStatus("Run `ally new` in another terminal to start a thread. Ctrl-C stops the host.")
    const host = yield* (yield* HostState).running
    if (opens && Option.isSome(host)) yield* openInBrowser(host.value.deskUrl)
    yield* Effect.forEach(yield* (yield* Assistants).list, adviseLogin)
    return yield* Effect.never
  })
  yield* Effect.raceFirst((yield* HostLauncher).serve(wanted, "terminal", Deferred.succeed(ready, undefined)), greet)
})

export const start = action(
  { detach: switchOption("detach", "Run it in the background"), noOpen, ...hostOptions },
  Effect.fn("ally start")(function* ({ detach, noOpen, ...wanted }) {
    yield* (yield* CodexExecutable).locate
    const firstAssistant = yield* addFirstAssistant
    if (detach) yield* startDetached(wanted, firstAssistant)
    else yield* startHere(wanted, !noOpen)
  }),
)

/** Any failure has a service manager start the host again. */
const RESTART_ME = 75

/** What `detach` and the service run. Unlike `start`, it makes no assistant for the folder it is in. */
export const host = action(
  { service: switchOption("service", "Leave restarts to the service manager"), ...hostOptions },
  Effect.fn("ally host")(function* ({ service, ...wanted }) {
    const launcher = yield* HostLauncher
    const ready = result({ pid: process.pid }, "The host is running.")
    const ending = yield* launcher.serve(wanted, service ? "service" : "background", ready).pipe(
      // Trying again would put the service in the place of that host the moment the user stopped it.
      Effect.catchIf(
        (error) => service && error._tag === "HostAlreadyRunning",
        () => Effect.as(Effect.logInfo("another host runs, so the service leaves it be"), "stopped" as const),
      ),
      rotatingLog(yield* allyHome),
    )
    if (ending !== "stopped") yield* Effect.logInfo(`Ally was ${ending}, so this host ends`)
    if (ending === "upgraded") yield* service ? new ExitWith({ exitCode: RESTART_ME }) : launcher.detach(wanted)
  }),
)

export const stop = action(
  { force: switchOption("force", "Stop it even if that cuts a running turn") },
  Effect.fn("ally stop")(function* ({ force }) {
    const stopped = yield* (yield* HostState).stop({ force })
    yield* result({ stopped }, stopped ? "Stopped the host." : "The host was not running.")
  }),
)
