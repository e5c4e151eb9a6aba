/** What `ally status` and `ally doctor` both say of a running host. */
import manifest from "../../../package.json" with { type: "json" }
import type { RunningHost } from "../../threads/HostState.ts"

export const hostWords = ({ pid, runBy, keepAwake }: RunningHost): string =>
  [`pid ${pid}`, runBy === "service" && "as a service", keepAwake && "with --keep-awake"].filter(Boolean).join(", ")

export const upgradeAdvice = ({ version, outdated, runBy }: RunningHost): string | undefined => {
  if (outdated && runBy !== "terminal") {
    return "It is from before the upgrade, and restarts once no turn runs and no terminal is open."
  }
  if (!outdated && version === manifest.version) return undefined
  const fix = runBy === "service" ? "`ally service install`" : "`ally stop`, then start it"
  return `It is still another build of Ally (${version}). Run ${fix}.`
}
