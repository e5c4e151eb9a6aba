/** `ally service install` and `uninstall`. */
import * as FileSystem from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Record from "effect/Record"
import { dirname } from "node:path"
import { CodexExecutable } from "../../codex/CodexExecutable.ts"
import { CA_VARIABLES, PROXY_VARIABLES, variablesOf } from "../../codex/variables.ts"
import { lines } from "../../domain/text.ts"
import { allyHome } from "../../sql/home.ts"
import { Assistants } from "../../threads/Assistants.ts"
import { HostState } from "../../threads/HostState.ts"
import { HostServices, FeishuServices, withBundle } from "../bundles.ts"
import { command, group } from "../kit/command.ts"
import { hostArguments, hostEnvironment, startService } from "./detach.ts"
import { hostOptions } from "./host.ts"
import { hostLogIn } from "./hostLog.ts"
import { result } from "../kit/output.ts"
import { consent } from "../kit/prompts.ts"
import { launchScript } from "./serviceFiles.ts"
import { isInstalled, ProviderKeyMissing, serviceManager } from "./serviceManager.ts"

const ALWAYS_CARRIED = ["PATH", "LANG", "LC_ALL", "SHELL", "ALLY_HOME", "ALLY_CODEX", "CODEX_HOME"]

/** A manager starts a service with next to nothing, so this is what it needs of this terminal's environment. */
const carriedVariables = Effect.gen(function* () {
  const environment = hostEnvironment(yield* allyHome)
  const names = [...ALWAYS_CARRIED, ...PROXY_VARIABLES, ...CA_VARIABLES]
  for (const { name: assistant, codexHome } of yield* (yield* Assistants).list) {
    const { providerKey: variable, named } = yield* variablesOf(codexHome)
    if (variable !== undefined && !environment[variable]) return yield* new ProviderKeyMissing({ assistant, variable })
    names.push(...named.filter((name) => /^[a-z_]\w*$/i.test(name)))
  }
  return Record.getSomes(Record.fromIterableWith(names, (name) => [name, Option.fromNullable(environment[name])]))
})

const writePrivately = Effect.fnUntraced(function* (path: string, text: string) {
  const fs = yield* FileSystem.FileSystem
  const draft = `${path}.${process.pid}`
  yield* fs.makeDirectory(dirname(path), { recursive: true })
  yield* fs.writeFileString(draft, text, { mode: 0o600 })
  yield* fs.rename(draft, path)
})

const removeService = Effect.gen(function* () {
  const [fs, manager] = [yield* FileSystem.FileSystem, yield* serviceManager]
  // A manager that is out of reach forgets the service with its file, and the keys must go in any case.
  yield* Effect.ignore(manager.disable)
  for (const path of [manager.file, manager.script]) yield* fs.remove(path, { force: true })
})

const install = command(
  "install",
  "Start the host at every login, with this terminal's PATH, proxy and keys",
  hostOptions,
  Effect.fn("ally service install")(function* (settings) {
    const [home, manager, host] = [yield* allyHome, yield* serviceManager, yield* HostState]
    const { name, file, script } = manager
    if ((yield* (yield* Assistants).list).length > 0) yield* (yield* CodexExecutable).locate
    const variables = yield* carriedVariables
    const names = Object.keys(variables)
    yield* manager.reach
    const plan = lines(
      `${name} will start the host now, at every login and after a crash, as ${file} tells it.`,
      `${script}, which only you can read, will hold this terminal's ${names.join(", ")}.`,
      Option.isSome(yield* host.running) && "The host that runs now will be stopped first, and terminals cut off.",
    )
    yield* consent(plan)

    yield* host.stop({ force: false })
    const args = ["host", "--service", ...hostArguments(settings)]
    const launch = { node: process.execPath, program: __filename, args, log: hostLogIn(home), variables }
    const wasInstalled = isInstalled(manager)
    yield* Effect.all([
      writePrivately(script, launchScript(launch)),
      writePrivately(file, manager.text),
      manager.enable,
      startService(manager),
    ]).pipe(Effect.onError(() => (wasInstalled ? Effect.void : Effect.ignore(removeService))))
    const words = lines(
      `The host is running under ${name}. Run this again when your PATH, proxy or keys change.`,
      name === "systemd" && "To keep it running while you are logged out, run `loginctl enable-linger`.",
    )
    yield* result({ manager: name, file, script, variables: names }, words)
  }, withBundle(FeishuServices)),
)

const uninstall = command(
  "uninstall",
  "Stop the service, and remove it with the keys that it held",
  {},
  Effect.fn("ally service uninstall")(function* () {
    const [fs, host, { file, script }] = [yield* FileSystem.FileSystem, yield* HostState, yield* serviceManager]
    const files = yield* Effect.filter([file, script], (path) => fs.exists(path))
    if (files.length === 0) return yield* result({ removed: false }, "The service is not installed.")
    yield* consent(`This stops the service and removes ${files.join(" and ")}. Threads and the record stay.`)
    if (Option.exists(yield* host.running, ({ runBy }) => runBy === "service")) yield* host.stop({ force: false })
    yield* removeService
    yield* result({ removed: true }, "Removed the service. The host starts when a command needs it.")
  }, withBundle(HostServices)),
)

export const service = group([install, uninstall])
