/** Signing in and out. Whatever stops uploads is committed here before any server is told. */
import * as Effect from "effect/Effect"
import type { Redacted } from "effect/Redacted"
import * as Schema from "effect/Schema"
import { typedInvite } from "../../domain/inviteLink.ts"
import { type InvalidServerAddress, serverAddress } from "../../domain/serverAddress.ts"
import { foldTyped } from "../../domain/text.ts"
import type { Credentials, Session } from "../../protocol/accounts.ts"
import type { InviteRefused, NameTaken, WrongCredentials } from "../../protocol/errors.ts"
import type { InvitePreview, SignUp, Team } from "../../protocol/teams.ts"
import { type Account, Accounts, type SignedOut } from "../Accounts.ts"
import type { Action, Lookup } from "./action.ts"
import { Intents } from "../Intents.ts"
import type { TeamError } from "../sync/serverLookups.ts"
import { SyncClient } from "../SyncClient.ts"
import { Uploader } from "../Uploader.ts"

/** `candidates` are those that fit if several do, else all that are signed in. */
export class UnclearAccount extends Schema.TaggedError<UnclearAccount>()("UnclearAccount", {
  typed: Schema.String,
  ambiguous: Schema.Boolean,
  candidates: Schema.Array(Schema.String),
}) {}

export class InviteForOtherServer extends Schema.TaggedError<InviteForOtherServer>()("InviteForOtherServer", {
  server: Schema.String,
}) {}

/** Tells apart accounts of the same name. */
export const fullName = ({ name, url }: Account): string => `${name}@${url.replace(/^https?:\/\//, "")}`

export interface Arrival {
  readonly account: Account
  /** The account that was active before, and uploads no more. */
  readonly left: Account | undefined
}

/** Lets go of the account that was active before `next`, if there was one. */
const handOver = Effect.fnUntraced(function* (before: ReadonlyArray<Account>, next: Account) {
  const uploader = yield* Uploader
  const left = before.find(({ id, active, token }) => active && token !== null && id !== next.id)
  if (left) yield* uploader.leave(left)
  return left
})

const adopt = Effect.fnUntraced(function* (url: string, session: Session) {
  const accounts = yield* Accounts
  const before = yield* accounts.all
  const account = yield* accounts.signIn(url, session)
  // A restore ends every session, so any sign-in may be the first to a server that has forgotten a deletion.
  yield* (yield* Intents).replay(account)
  const left = yield* handOver(before, account)
  yield* (yield* Uploader).sync
  return { account: yield* accounts.reread(account), left }
})

export const signIn: (url: string, payload: Credentials) => Action<Arrival, WrongCredentials> = Effect.fn("signIn")(
  function* (url, payload) {
    return yield* adopt(
      url,
      yield* (yield* SyncClient).call({ url, token: null }, (api) => api.open.signIn({ payload })),
    )
  },
)

export const previewInvite: (url: string, code: Redacted) => Lookup<InvitePreview, InviteRefused> = Effect.fn(
  "previewInvite",
)(function* (url, code) {
  return yield* (yield* SyncClient).call({ url, token: null }, (api) => api.invited.preview({ payload: { code } }))
})

/** Makes the account and joins the invite's team. Whoever has that account already signs in to it and joins. */
export const signUp: (
  url: string,
  signUp: SignUp,
) => Action<Arrival, NameTaken | WrongCredentials | InviteRefused | TeamError> = Effect.fn("signUp")(function* (
  url,
  { code, ...credentials },
) {
  const { call } = yield* SyncClient
  const asExisting = Effect.fnUntraced(function* (taken: NameTaken) {
    const session = yield* call({ url, token: null }, (api) => api.open.signIn({ payload: credentials })).pipe(
      Effect.catchTag("WrongCredentials", () => taken),
    )
    yield* call({ url, token: session.token }, (api) => api.teams.join({ payload: { code } })).pipe(
      Effect.catchIf(
        (error) => error._tag === "InviteRefused" && error.reason === "alreadyMember",
        () => Effect.void,
      ),
    )
    return session
  })
  const signedUp = call({ url, token: null }, (api) => api.invited.signUp({ payload: { code, ...credentials } }))
  return yield* adopt(url, yield* Effect.catchTag(signedUp, "NameTaken", asExisting))
})

/** A link's code is never told to another server than its own. */
export const joinTeam: (
  account: Account,
  typed: string,
) => Lookup<Team, InvalidServerAddress | InviteForOtherServer | InviteRefused | TeamError> = Effect.fn("joinTeam")(
  function* (account, typed) {
    const { server: named, code } = typedInvite(typed)
    const server = named === undefined ? account.url : yield* serverAddress(named)
    if (server !== account.url) return yield* new InviteForOtherServer({ server })
    return yield* (yield* SyncClient).call(account, (api) => api.teams.join({ payload: { code } }))
  },
)

export const switchAccount: (typed: string) => Action<Arrival, UnclearAccount> = Effect.fn("switchAccount")(
  function* (typed) {
    const accounts = yield* Accounts
    const signedIn = (yield* accounts.all).filter(({ token }) => token !== null)
    const fits = signedIn.filter((each) => [each.name, fullName(each)].map(foldTyped).includes(foldTyped(typed)))
    const [account, rival] = fits
    if (account === undefined || rival !== undefined) {
      const candidates = (rival ? fits : signedIn).map(fullName)
      return yield* new UnclearAccount({ typed, ambiguous: rival !== undefined, candidates })
    }
    yield* accounts.activate(account)
    return { account, left: yield* handOver(signedIn, account) }
  },
)

/** `ended` says whether the server, too, has ended the session. */
export const signOut: Action<{ readonly account: Account; readonly ended: boolean }, SignedOut> = Effect.gen(
  function* () {
    const [accounts, uploader, { call }] = yield* Effect.all([Accounts, Uploader, SyncClient])
    const account = yield* accounts.current
    yield* accounts.signOut(account)
    yield* uploader.leave(account)
    const ended = yield* call(account, (api) => api.account.signOut()).pipe(
      Effect.catchTag("NotSignedIn", () => Effect.void),
      Effect.isSuccess,
    )
    return { account, ended }
  },
).pipe(Effect.withSpan("signOut"))
