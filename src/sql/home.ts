import * as Config from "effect/Config"
import { homedir } from "node:os"
import { join, resolve } from "node:path"

/** The folder that holds all local state. */
export const allyHome: Config.Config<string> = Config.string("ALLY_HOME").pipe(
  Config.withDefault(""),
  Config.map((folder) => (folder === "" ? join(homedir(), ".ally") : resolve(folder))),
)
