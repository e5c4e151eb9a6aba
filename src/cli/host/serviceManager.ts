/** systemd's user manager or launchd, as it concerns the host of one `ALLY_HOME`. */
import * as Config from "effect/Config"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { existsSync } from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"
import { capture } from "../../codex/subprocess.ts"
import { digest } from "../../domain/digest.ts"
import { allyHome } from "../../sql/home.ts"
import { launchdPlist, systemdUnit } from "./serviceFiles.ts"

export class ServiceManagerFailed extends Schema.TaggedError<ServiceManagerFailed>()("ServiceManagerFailed", {
  command: Schema.String,
  reason: Schema.String,
}) {}

export class ProviderKeyMissing extends Schema.TaggedError<ProviderKeyMissing>()("ProviderKeyMissing", {
  assistant: Schema.String,
  variable: Schema.String,
}) {}

type Step = Effect.Effect<void, ServiceManagerFailed>

export interface ServiceManager {
  readonly name: "systemd" | "launchd"
  /** The unit or the property list, which others may be able to read. */
  readonly file: string
  readonly text: string
  readonly script: string
  /** Fails if there is no manager to talk to. */
  readonly reach: Step
  /** Has the manager read `file`, and start the service at every login. */
  readonly enable: Step
  /** Does nothing to a service that runs. */
  readonly start: Step
  readonly disable: Step
}

const run = (file: string, ...args: ReadonlyArray<string>): Step => {
  const failed = (reason: string) => new ServiceManagerFailed({ command: [file, ...args].join(" "), reason })
  return Effect.matchEffect(capture(file, args), {
    onFailure: () => failed(`${file} is not installed`),
    onSuccess: ({ succeeded, stderr }) => (succeeded ? Effect.void : failed(stderr)),
  })
}

const systemd = (id: string, script: string, configHome: string): ServiceManager => {
  const unit = `${id}.service`
  const systemctl = (...args: ReadonlyArray<string>) => run("systemctl", "--user", ...args)
  return {
    name: "systemd",
    file: join(configHome || join(homedir(), ".config"), "systemd/user", unit),
    text: systemdUnit(script),
    script,
    reach: systemctl("show", "--property=Version"),
    enable: Effect.zipRight(systemctl("daemon-reload"), systemctl("enable", unit)),
    start: systemctl("start", unit),
    disable: systemctl("disable", "--now", unit),
  }
}

const launchd = (id: string, script: string): ServiceManager => {
  const [label, domain] = [`local.${id}`, `gui/${process.getuid?.()}`]
  const file = join(homedir(), "Library/LaunchAgents", `${label}.plist`)
  const loaded = Effect.isSuccess(run("launchctl", "print", `${domain}/${label}`))
  return {
    name: "launchd",
    file,
    text: launchdPlist(label, script),
    script,
    reach: run("launchctl", "print", domain),
    enable: Effect.asVoid(Effect.unlessEffect(run("launchctl", "bootstrap", domain, file), loaded)),
    start: run("launchctl", "kickstart", `${domain}/${label}`),
    disable: Effect.asVoid(Effect.whenEffect(run("launchctl", "bootout", `${domain}/${label}`), loaded)),
  }
}

export const serviceManager: Config.Config<ServiceManager> = Config.map(
  Config.all([allyHome, Config.withDefault(Config.string("XDG_CONFIG_HOME"), "")]),
  ([home, configHome]) => {
    const id = home === join(homedir(), ".ally") ? "ally" : `ally-${digest(home).slice(0, 8)}`
    const script = join(home, "service.sh")
    return process.platform === "darwin" ? launchd(id, script) : systemd(id, script, configHome)
  },
)

export const isInstalled = ({ file, script }: ServiceManager): boolean => existsSync(file) && existsSync(script)
