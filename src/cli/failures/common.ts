import type { PlatformError } from "@effect/platform/Error"
import type { SqlError } from "@effect/sql/SqlError"
import { rootReason } from "../../sql/errors.ts"
import type { LocalError } from "../bundles.ts"
import type { WrongUsage } from "../command.ts"
import type { ConsentRequired, Declined, SecretRequired } from "../prompts.ts"
import type { UnsupportedSystem } from "../run.ts"
import { quoted, type Wording } from "./wording.ts"

/** What any command may meet. */
export type CommonFailure =
  | (WrongUsage | UnsupportedSystem | ConsentRequired | Declined | SecretRequired)
  | (LocalError | SqlError | PlatformError)

export const commonWording: Wording<CommonFailure> = {
  WrongUsage: (error) => (/[.?]$/.test(error.problem) ? error.problem : `${error.problem}.`),
  UnsupportedSystem: () =>
    "Ally runs on Linux and macOS. On Windows, use it inside WSL: https://learn.microsoft.com/windows/wsl",
  ConsentRequired: (error) => `${error.plan}\nNothing has changed yet. To agree, run the command again with --yes.`,
  Declined: () => "Cancelled. Nothing was changed.",
  SecretRequired: (error) =>
    `The ${error.label} is missing. Set ${error.variable}, pipe it in, or run this in a terminal to be asked.`,

  DatabaseUnreadable: (error) =>
    /:\/\/|URL$/.test(error.database)
      ? `Cannot open ${error.database} (${quoted(error.reason)}). Check the URL, and that PostgreSQL is running.`
      : `Cannot open ${error.database} (${quoted(error.reason)}). Check its permissions, restore a backup, or move it aside to start afresh.`,
  DatabaseTooNew: (error) =>
    `${error.database} is from a newer Ally (format ${error.version}; this one reads ${error.supported}). Upgrade Ally.`,
  SqlError: (error) =>
    `Ally's database failed (${quoted(rootReason(error))}). Check the disk's free space, and run \`ally doctor\`.`,
  SystemError: (error) =>
    `A file could not be used (${quoted(rootReason(error))}). Check its permissions and the disk's free space.`,
  BadArgument: (error) =>
    `A file could not be used (${quoted(rootReason(error))}). Check its permissions and the disk's free space.`,
  ConfigError: (error) => `A setting is wrong (${quoted(error.message)}). Correct the environment variable.`,
}
