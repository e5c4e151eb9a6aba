import * as Config from "effect/Config"
import { homedir } from "node:os"
import { join, resolve } from "node:path"

/** A shell leaves the `~` in `--workspace=~/shop` and in a quoted path. */
export const expandHome = (path: string): string => path.replace(/^~(?=\/|$)/, () => homedir())

/** The folder that holds all local state. */
export const allyHome: Config.Config<string> = Config.string("ALLY_HOME").pipe(
  Config.withDefault(""),
  Config.map((folder) => (folder === "" ? join(homedir(), ".ally") : resolve(expandHome(folder)))),
)
