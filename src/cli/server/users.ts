/** `ally server`: the commands for accounts. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { Outcome, Ownerless } from "../../cloud/users.ts"
import { lines } from "../../domain/text.ts"
import { command } from "../kit/command.ts"
import { argument } from "../kit/options.ts"
import { result } from "../kit/output.ts"
import { consent } from "../kit/prompts.ts"
import { newSecret, PASSWORD, passwordStdin } from "../kit/secrets.ts"
import { chosenDatabase, database } from "./database.ts"
import { ServerLauncher } from "./ServerLauncher.ts"
import { ago, count, shellWord, table, tableOr } from "../kit/text.ts"

const name = argument("NAME", "The name that they sign in with")

const usersIn = (flag: string | undefined) =>
  Effect.zipWith(ServerLauncher, chosenDatabase(flag), (launcher, url) => launcher.users(url))

const signsIn = (user: string): string => `signs in with \`ally login URL --user ${shellWord(user)}\``

const endedWords = ({ endedSessions, revokedInvites }: Outcome): string =>
  `Ended ${count(endedSessions, "session")} and ${count(revokedInvites, "open invite")}.`

const ownerlessWords = ({ ownerlessTeams }: Ownerless, owner: string): string | false =>
  ownerlessTeams.length > 0 &&
  lines(
    "",
    "These teams have no owner who can sign in, so nobody can change their roles or dissolve them:",
    table(
      ownerlessTeams.map(({ name }) => [name]),
      "  ",
    ),
    `Run \`ally server enable-user ${owner}\`, have them run \`ally team role TEAM USER owner\`, and disable them again.`,
    `If they must stay out, first run \`ally server reset-password ${owner}\`, and sign in as them yourself.`,
  )

const addUser = command(
  "add-user",
  "Make an account that can sign in",
  { name, passwordStdin, database },
  Effect.fn("ally server add-user")(function* (flags) {
    const user = yield* (yield* usersIn(flags.database)).add(
      flags.name,
      yield* newSecret(PASSWORD, flags.passwordStdin),
    )
    yield* result(user, `Added ${user.name}, who ${signsIn(user.name)}.`)
  }),
)

const users = command(
  "users",
  "List the accounts",
  { database },
  Effect.fn("ally server users")(function* (flags) {
    const listed = yield* (yield* usersIn(flags.database)).list
    const now = yield* Clock.currentTimeMillis
    const rows = listed.users.map((user) => [
      user.name,
      user.disabled ? "disabled" : "active",
      String(user.sessions),
      `${(user.usedBytes / 1024 ** 2).toFixed(1)} MB`,
      user.lastSyncAt === null ? "never" : ago(user.lastSyncAt, now),
    ])
    yield* result(
      {
        ...listed,
        users: listed.users.map((user) => ({ ...user, lastSyncAt: user.lastSyncAt && new Date(user.lastSyncAt) })),
      },
      lines(
        tableOr(
          "There are no users. Add one with `ally server add-user NAME`.",
          ["NAME", "STATE", "SESSIONS", "TEXT", "LAST SYNC"],
          rows,
        ),
        ownerlessWords(listed, "OWNER"),
      ),
    )
  }),
)

const resetPassword = command(
  "reset-password",
  "Set a user's password, and sign them out everywhere",
  { name, passwordStdin, database },
  Effect.fn("ally server reset-password")(function* (flags) {
    const accounts = yield* usersIn(flags.database)
    const outcome = yield* accounts.resetPassword(flags.name, yield* newSecret(PASSWORD, flags.passwordStdin))
    const next = outcome.disabled ? "is still disabled" : signsIn(outcome.name)
    yield* result(outcome, `Set the password of ${outcome.name}, who ${next}.\n${endedWords(outcome)}`)
  }),
)

const disableUser = command(
  "disable-user",
  "Shut a user out, and end their shares and invites",
  { name, database },
  Effect.fn("ally server disable-user")(function* (flags) {
    yield* consent(
      `This signs ${flags.name} out everywhere, and ends their invites and shares. Their own record is kept.\nEnabling them again brings no share back.`,
    )
    const outcome = yield* (yield* usersIn(flags.database)).disable(flags.name)
    yield* result(
      outcome,
      lines(
        `Disabled ${outcome.name}. No team sees their work any more.`,
        endedWords(outcome),
        ownerlessWords(outcome, shellWord(outcome.name)),
      ),
    )
  }),
)

const enableUser = command(
  "enable-user",
  "Let a disabled user sign in again",
  { name, database },
  Effect.fn("ally server enable-user")(function* (flags) {
    const user = yield* (yield* usersIn(flags.database)).enable(flags.name)
    yield* result({ name: user, disabled: false }, `${user} is enabled, and ${signsIn(user)}.`)
  }),
)

export const userCommands = [addUser, users, resetPassword, disableUser, enableUser]
