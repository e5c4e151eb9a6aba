/** `ally login`, `logout` and `account`. */
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import { typedInvite } from "../../domain/inviteLink.ts"
import { typedLabel } from "../../domain/naming.ts"
import { serverAddress } from "../../domain/serverAddress.ts"
import { lines } from "../../domain/text.ts"
import { Secret } from "../../protocol/fields.ts"
import type { TeamName } from "../../protocol/teams.ts"
import { fullName, previewInvite, signIn, signOut, signUp, switchAccount } from "../../record/actions/accountActions.ts"
import { type Account, Accounts } from "../../record/Accounts.ts"
import { Intents } from "../../record/Intents.ts"
import { SyncClient } from "../../record/SyncClient.ts"
import { tellingHost } from "../../threads/HostSignal.ts"
import { eachUsing, ReadingServices, RecordServices } from "../bundles.ts"
import { action, command, group, WrongUsage } from "../kit/command.ts"
import { newSecret, PASSWORD, passwordStdin, secret } from "../kit/secrets.ts"
import { tableOr } from "../kit/text.ts"
import { joinedWords } from "../teams/invites.ts"
import { argument, requiredOption, switchOption } from "../kit/options.ts"
import { note, result } from "../kit/output.ts"
import { haltWords, STOPPED_HERE } from "./syncWords.ts"

const withinLimit = <E, R>(
  asked: Effect.Effect<Redacted.Redacted, E, R>,
): Effect.Effect<Redacted.Redacted, E | WrongUsage, R> =>
  Effect.filterOrFail(asked, Schema.is(Secret), () => new WrongUsage({ problem: "That is too long to be a password" }))

const shown = ({ name, url, active, token, device, halt }: Account) => ({
  name,
  server: url,
  active,
  signedIn: token !== null,
  sync: device === null ? "off" : (halt ?? "on"),
})

const arrived = (verb: string, account: Account, left: Account | undefined, joined?: TeamName): Effect.Effect<void> =>
  result(
    { ...shown({ ...account, active: true }), joined },
    lines(
      `${verb} ${account.name} at ${account.url}.`,
      joined && joinedWords(joined.name),
      left?.device && `Uploads for ${fullName(left)} have stopped. Its tasks and its queue stay its own.`,
      account.device === null
        ? "Read your record with `ally tasks`. To upload this device's work too, run `ally sync enable`."
        : account.halt && haltWords[account.halt],
    ),
  )

export const login = action(
  {
    url: argument("URL", "The server, such as https://ally.example.com, or an invite link"),
    user: requiredOption("user", "NAME", "Your name there"),
    passwordStdin,
  },
  Effect.fn("ally login")(function* (input) {
    const { server, code } = typedInvite(input.url)
    const url = yield* serverAddress(server ?? input.url)
    const name = yield* typedLabel("user name", input.user)
    if (server === undefined) {
      const { account, left } = yield* signIn(url, {
        name,
        password: yield* withinLimit(secret(PASSWORD, input.passwordStdin)),
      })
      return yield* arrived("Signed in as", account, left)
    }
    const { team, invitedBy } = yield* previewInvite(url, code)
    yield* note(`${invitedBy} invites you to the team ${team.name}.`)
    const chosen = yield* withinLimit(newSecret(PASSWORD, input.passwordStdin))
    const { account, left } = yield* signUp(url, { code, name, password: chosen })
    yield* arrived("Signed in as", account, left, team)
  }, tellingHost),
)

export const logout = action(
  {},
  Effect.fn("ally logout")(function* () {
    const { account, ended } = yield* signOut
    const confirmed = ended && (yield* (yield* Intents).waiting(account)).length === 0
    yield* result(
      { name: account.name, server: account.url, confirmed },
      lines(
        `Signed out of ${fullName(account)}.`,
        account.device && "Nothing more is uploaded until you sign in and run `ally sync resume`.",
        !confirmed && `${STOPPED_HERE}. What you stopped or deleted meanwhile is sent when you next sign in.`,
        !ended && "The server still holds the session. `ally account password` on another device ends it.",
      ),
    )
  }, tellingHost),
)

const list = command(
  "list",
  "List the accounts that this machine knows",
  {},
  Effect.fn("ally account list")(function* () {
    const accounts = (yield* (yield* Accounts).all).map(shown)
    const rows = accounts.map(({ name, server, active, signedIn, sync }) => [
      name,
      server,
      signedIn ? (active ? "active" : "signed in") : "signed out",
      sync.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`),
    ])
    const none = "No accounts yet. Sign in with `ally login URL --user NAME`."
    yield* result({ accounts }, tableOr(none, ["NAME", "SERVER", "STATE", "SYNC"], rows))
  }),
)

const switchTo = command(
  "switch",
  "Make another signed-in account the active one",
  { name: argument("NAME", "Its name, or NAME@SERVER") },
  Effect.fn("ally account switch")(function* ({ name }) {
    const { account, left } = yield* switchAccount(name)
    yield* arrived("Switched to", account, left)
  }, tellingHost),
)

const rename = command(
  "rename",
  "Change the name that readers see",
  { name: argument("DISPLAY_NAME", "The new name. You still sign in with the old one") },
  Effect.fn("ally account rename")(function* ({ name }) {
    const payload = { displayName: yield* typedLabel("display name", name) }
    const user = yield* (yield* SyncClient).call(yield* (yield* Accounts).current, (api) =>
      api.account.rename({ payload }),
    )
    yield* result(user, `Your work now shows as by ${user.displayName}. You still sign in as ${user.name}.`)
  }),
)

const changePassword = command(
  "password",
  "Change your password, and sign out your other devices",
  { passwordStdin: switchOption("password-stdin", "Read the current and the new password from stdin, a line each") },
  Effect.fn("ally account password")(function* (input) {
    const account = yield* (yield* Accounts).current
    const current = yield* withinLimit(secret(PASSWORD, input.passwordStdin))
    const next = yield* withinLimit(
      newSecret({ label: "new password", variable: "ALLY_NEW_PASSWORD" }, input.passwordStdin),
    )
    yield* (yield* SyncClient).call(account, (api) => api.account.changePassword({ payload: { current, next } }))
    yield* result({ changed: true }, "Changed your password. Your other devices must sign in again.")
  }),
)

export const account = group([
  ...eachUsing(ReadingServices, group([list])),
  ...eachUsing(RecordServices, group([switchTo, rename, changePassword])),
])
