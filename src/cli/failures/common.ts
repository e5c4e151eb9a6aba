import type { PlatformError } from "@effect/platform/Error"
import type { SqlError } from "@effect/sql/SqlError"
import { type DatabaseUnreadable, NO_SSLMODE, rootReason } from "../../sql/errors.ts"
import type { LocalError } from "../bundles.ts"
import type { WrongUsage } from "../kit/command.ts"
import type { ConsentRequired, Declined } from "../kit/prompts.ts"
import type { SecretRequired } from "../kit/secrets.ts"
import type { UnsupportedSystem } from "../run.ts"
import { quoted, type Wording } from "./wording.ts"

/** What any command may meet. */
export type CommonFailure =
  | (WrongUsage | UnsupportedSystem | ConsentRequired | Declined | SecretRequired)
  | (LocalError | SqlError | PlatformError)

const LONGEST_SQLITE_PATH = 504
const WRITE_ADVICE = "Check that you may write to it, to its folder and to its -wal and -shm files."

/** Only damage calls for another file. Any other fault leaves the data whole, and moving it aside would lose it. */
const SQLITE_ADVICE: ReadonlyArray<readonly [reason: RegExp, advice: string]> = [
  [/image is malformed|malformed database|not a database/, "Restore a backup, or move it aside to start afresh."],
  [/is full|I\/O error|ENOSPC|EDQUOT|EFBIG/, "Free some space on its disk, and try again."],
  [/readonly/, WRITE_ADVICE],
  [/is locked/, "Close any other program that has it open, and try again."],
]

const sqliteAdvice = (reason: string): string | undefined => SQLITE_ADVICE.find(([known]) => known.test(reason))?.[1]

const openingAdvice = (database: string, reason: string): string => {
  if (/Invalid URL|not a file or/.test(reason)) {
    return "Give a file's path, or postgres://USER:PASSWORD@HOST/NAME. A password with signs such as # or / can go in PGPASSWORD."
  }
  if (reason === NO_SSLMODE)
    return "Add ?sslmode=verify-full to the URL, or ?sslmode=disable on a network that you trust."
  if (/:\/\/|URL$/.test(database))
    return "Check the URL, and that PostgreSQL is running and has that user and database."
  if (Buffer.byteLength(database) > LONGEST_SQLITE_PATH) return `Choose a path of at most ${LONGEST_SQLITE_PATH} bytes.`
  return sqliteAdvice(reason) ?? WRITE_ADVICE
}

const fileWords = (error: PlatformError): string =>
  `A file could not be used (${quoted(rootReason(error))}). Check its permissions and the disk's free space.`

const cannotOpen = ({ database, reason }: DatabaseUnreadable): string => {
  if (/better_sqlite3\.node/.test(reason)) {
    return `Ally's SQLite addon does not load in Node ${process.versions.node}. Install Ally again with this Node, and let npm run the install script of better-sqlite3. Your data stays.`
  }
  return `Cannot open ${database} (${quoted(reason)}). ${openingAdvice(database, reason)}`
}

export const commonWording: Wording<CommonFailure> = {
  WrongUsage: (error) => (/[.?]$/.test(error.problem) ? error.problem : `${error.problem}.`),
  UnsupportedSystem: () =>
    "Ally runs on Linux and macOS. On Windows, use it inside WSL: https://learn.microsoft.com/windows/wsl",
  ConsentRequired: (error) => `${error.plan}\nNothing has changed yet. To agree, run the command again with --yes.`,
  Declined: () => "Cancelled. Nothing was changed.",
  SecretRequired: (error) =>
    `The ${error.label} is missing. Set ${error.variable}, pipe it in, or run this in a terminal to be asked.`,

  DatabaseUnreadable: cannotOpen,
  DatabaseTooNew: (error) =>
    `${error.database} is from a newer Ally (format ${error.version}; this one reads ${error.supported}). Upgrade Ally.`,
  SqlError: (error) =>
    `Ally's database failed (${quoted(rootReason(error))}). ${sqliteAdvice(rootReason(error)) ?? "Run `ally doctor`."}`,
  SystemError: fileWords,
  BadArgument: fileWords,
  ConfigError: (error) => `A setting is wrong (${quoted(error.message)}). Correct the environment variable.`,
}
