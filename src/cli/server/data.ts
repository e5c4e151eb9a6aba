/** `ally server`: the commands that look after its database. */
import * as Effect from "effect/Effect"
import { resolve } from "node:path"
import { backUp } from "../../cloud/data/backup.ts"
import { copyToPostgres } from "../../cloud/data/copy.ts"
import { acceptAsLatest, type Restored, restoreFrom, restoreInPlace } from "../../cloud/data/restore.ts"
import type { Repeated } from "../../cloud/data/withdrawals.ts"
import { isPostgres, nameOf, upgrade } from "../../cloud/ServerDatabase.ts"
import { command, WrongUsage } from "../kit/command.ts"
import { optional, pathArgument, pathOption, requiredOption, switchOption } from "../kit/options.ts"
import { note, result } from "../kit/output.ts"
import { consent } from "../kit/prompts.ts"
import { chosenDatabase, database } from "./database.ts"
import { count, shellWord, table } from "../kit/text.ts"

const migrate = command(
  "migrate",
  "Make or upgrade the database's tables, without serving",
  { database },
  Effect.fn("ally server migrate")(function* (flags) {
    const url = yield* chosenDatabase(flags.database)
    const { from, to } = yield* upgrade(url)
    const done = from === to ? "is up to date" : from === 0 ? "has been set up" : `was upgraded from format ${from}`
    yield* result({ database: nameOf(url), from, to }, `${nameOf(url)} ${done}, and is in format ${to}.`)
  }),
)

const backup = command(
  "backup",
  "Back up a SQLite database, even while the server runs",
  { file: pathArgument("FILE", "A new file"), database },
  Effect.fn("ally server backup")(function* (flags) {
    const file = resolve(flags.file)
    const bytes = yield* backUp(yield* chosenDatabase(flags.database), file)
    yield* result(
      { file, bytes },
      `Backed up to ${file}. It is not encrypted.\nTo go back to it, run \`ally server restore ${shellWord(file)}\`.`,
    )
  }),
)

const repeatedWords = (repeated: Repeated | null): string =>
  repeated === null
    ? "No former database could be read, so what was deleted in a browser since the backup is back, privately. If you have one, run `ally server restore --former DATABASE`."
    : `As in the former database, deleted ${count(repeated.deletedTasks, "task")}, disabled ${count(repeated.disabledUsers, "user")}, revoked ${count(repeated.revokedDevices, "device")} and removed ${count(repeated.removedMembers, "team member")}.`

const restoredWords = ({ ended, repeated, users, members, devices }: Restored): string =>
  [
    `Restored. Suspended ${count(ended.grants, "task share")} and ${count(ended.routes, "project share")}, and ended ${count(ended.sessions, "sign-in")} and ${count(ended.invites, "invite")}.`,
    repeatedWords(repeated),
    "Start the server, and have everyone run `ally login` on every machine, which repeats the deletions made there.",
    "",
    "Check these before anyone shares again. Their passwords, roles and pauses are as in the backup.",
    "",
    `Users who can sign in: ${users.join(", ") || "none"}`,
    ...(members.length === 0
      ? []
      : ["", table([["TEAM", "MEMBER", "ROLE"], ...members.map((m) => [m.team, m.user, m.role])])]),
    ...(devices.length === 0
      ? []
      : ["", table([["USER", "DEVICE", "STATE"], ...devices.map((d) => [d.user, d.name, d.state])])]),
  ].join("\n")

const ENDS = "Every share is suspended until its author confirms it again, and every sign-in and invite ends."

const restore = command(
  "restore",
  "Go back to a backup, with every share suspended",
  {
    file: optional(pathArgument("FILE", "A SQLite backup; leave it out if the database already holds the backup")),
    former: pathOption(
      "former",
      "URL",
      "The database served until now, whose deletions are repeated; else the file that FILE replaces",
    ),
    nothingLost: switchOption("nothing-lost", "No server has run since this copy was made, so end nothing"),
    database,
  },
  Effect.fn("ally server restore")(function* ({ file, former, nothingLost, database: flag }) {
    const url = yield* chosenDatabase(flag)
    const name = nameOf(url)
    if (nothingLost) {
      if ((file ?? former) !== undefined)
        return yield* new WrongUsage({
          problem: "--nothing-lost takes no FILE and no --former. Name the copy with --database",
        })
      yield* consent(
        `Ally will serve ${name} as it is. If a server has run on another copy since, shares that were revoked there come back.`,
      )
      yield* acceptAsLatest(url)
      return yield* result({ database: name, ended: null }, `${name} can be served as it is.`)
    }
    if (file === undefined) {
      yield* consent(`Ally will treat ${name} as a restored backup. Stop its servers first.\n${ENDS}`)
      const restored = yield* restoreInPlace(url, former)
      return yield* result({ database: name, ...restored }, restoredWords(restored))
    }
    const from = resolve(file)
    yield* consent(`Ally will put ${from} in the place of ${name}.\n${ENDS}`)
    const restored = yield* restoreFrom(from, url, former)
    const aside = restored.replaced
      ? `\n\nThe former database is ${restored.replaced}. Delete it when you are sure.`
      : ""
    yield* result({ database: name, ...restored }, restoredWords(restored) + aside)
  }),
)

const copy = command(
  "copy",
  "Move the record from SQLite to an empty PostgreSQL database",
  {
    to: requiredOption("to", "URL", "A postgres:// URL; its password may be in PGPASSWORD"),
    database,
  },
  Effect.fn("ally server copy")(function* (flags) {
    const [from, to] = [yield* chosenDatabase(flags.database), flags.to.trim()]
    if (!isPostgres(to)) return yield* new WrongUsage({ problem: "--to must be a postgres:// URL" })
    yield* note(`Copying to ${nameOf(to)}. Meanwhile, devices keep what they have to send.`)
    const rows = yield* copyToPostgres(from, to)
    const total = Object.values(rows).reduce((sum, each) => sum + each, 0)
    yield* result(
      { from, to: nameOf(to), verified: true, rows },
      [
        `Copied ${count(total, "row")}, and verified every table by count and hash.`,
        `${from} takes no more writes. Stop its server, and start one at the same address with ALLY_DATABASE_URL set to the new database.`,
        "Delete the old file when you are sure, since later deletions do not reach it.",
      ].join("\n"),
    )
  }),
)

export const dataCommands = [migrate, backup, restore, copy] as const
