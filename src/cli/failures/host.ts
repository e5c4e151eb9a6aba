import type { HostNotAnswering, TurnsRunning } from "../../threads/HostState.ts"
import type { HostError, HostFailed } from "../host/HostLauncher.ts"
import type { ProviderKeyMissing, ServiceManagerFailed } from "../host/serviceManager.ts"
import { count } from "../kit/text.ts"
import type { CommonFailure } from "./common.ts"
import { quoted, type Wording } from "./wording.ts"

export type HostFailure =
  HostError | HostFailed | HostNotAnswering | TurnsRunning | ServiceManagerFailed | ProviderKeyMissing

export const hostWording: Wording<Exclude<HostFailure, CommonFailure>> = {
  HostAlreadyRunning: () => "The host is already running. See `ally status`, or run `ally stop` first.",
  HostNotAnswering: () =>
    "The host does not answer. Read host.log in Ally's home, end the `ally` process that hangs, and try again.",
  HostFailed: (error) => error.report.message,
  TurnsRunning: (error) =>
    `Codex is working on ${count(error.count, "turn")}. Wait, or cut the work short with \`ally stop --force\`.`,
  ServiceManagerFailed: (error) =>
    `\`${error.command}\` failed (${quoted(error.reason)}). Run this in a login session that has a service manager, or use \`ally start --detach\`.`,
  ProviderKeyMissing: (error) =>
    `${error.variable} is not set, and the provider of ${error.assistant} takes its key from there. Set it, and run this again.`,
  PortInUse: (error) =>
    `Port ${error.port} is in use. Free it, or choose another with \`ally start ${error.flag} N\` (0 picks a free one).`,
  SocketUnavailable: (error) =>
    `Ally cannot keep a socket in ${error.path} (${quoted(error.reason)}). Set ALLY_HOME to a local folder of your own.`,
}
