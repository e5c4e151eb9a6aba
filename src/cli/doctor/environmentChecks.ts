/** The doctor's verdicts on the running host's environment. They name variables, and never a value. */
import { CA_VARIABLES, PROXY_VARIABLES } from "../../codex/variables.ts"
import type { HostEnvironment } from "../../threads/HostState.ts"
import { failed, type Finding, noted, ok } from "./finding.ts"

export interface Environments {
  readonly host: HostEnvironment
  /** This terminal's variables, in the same form as the host's. */
  readonly here: HostEnvironment["variables"]
  /** The command that gives the host this terminal's environment. */
  readonly fix: string
}

export const pathFinding = ({ host, here, fix }: Environments): Finding => {
  if (host.codex === null) return failed(`The host finds no Codex that runs. Where \`codex\` works, run ${fix}.`)
  const same = host.variables["PATH"] === here["PATH"]
  return ok(`Finds Codex ${host.codex}${same ? "" : ", on another PATH than this terminal's"}`)
}

const settingsFinding =
  (names: ReadonlyArray<string>, fault: string) =>
  ({ host, here, fix }: Environments): Finding => {
    const those = (test: (name: string) => unknown): string => names.filter(test).join(", ")
    const unusable = those((name) => host.unusable.includes(name))
    if (unusable) return failed(`${fault} the host's ${unusable}. Mend that, or set it right and run ${fix}.`)
    const different = those((name) => host.variables[name] !== here[name])
    if (different) return noted(`The host and this terminal differ in ${different}. For this terminal's, run ${fix}.`)
    const set = those((name) => host.variables[name])
    return ok(set ? `Has ${set}` : "None set")
  }

export const proxyFinding = settingsFinding(PROXY_VARIABLES, "No proxy answers at")

export const certificateFinding = settingsFinding(CA_VARIABLES, "No file lies at")

export const keyFinding = (key: string | undefined, { host, here, fix }: Environments): Finding => {
  if (key === undefined) return ok("Needs none from the host")
  if (!host.variables[key]) return failed(`The host lacks ${key}, so every turn fails. Set it, and run ${fix}.`)
  return here[key] && here[key] !== host.variables[key]
    ? noted(`The host has another ${key} than this terminal. For this terminal's, run ${fix}.`)
    : ok(`Has ${key}`)
}
