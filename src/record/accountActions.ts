/** Signing in and out. Whatever stops uploads is committed here before any server is told. */
import * as Effect from "effect/Effect"
import type { Redacted } from "effect/Redacted"
import * as Schema from "effect/Schema"
import { foldTyped } from "../domain/text.ts"
import { type Account, Accounts } from "./Accounts.ts"
import { SyncClient } from "./SyncClient.ts"
import { Uploader } from "./Uploader.ts"

/** `candidates` are those that fit if several do, else all that are signed in. */
export class UnclearAccount extends Schema.TaggedError<UnclearAccount>()("UnclearAccount", {
  typed: Schema.String,
  ambiguous: Schema.Boolean,
  candidates: Schema.Array(Schema.String),
}) {}

/** Tells apart accounts of the same name. */
export const fullName = ({ name, url }: Account): string => `${name}@${url.replace(/^https?:\/\//, "")}`

/** Lets go of the account that was active before `next`, if there was one. */
const handOver = Effect.fnUntraced(function* (before: ReadonlyArray<Account>, next: Account) {
  const uploader = yield* Uploader
  const left = before.find(({ id, active, token }) => active && token !== null && id !== next.id)
  if (left) yield* uploader.leave(left)
  return left
})

export const signIn = Effect.fn("signIn")(function* (url: string, name: string, password: Redacted) {
  const [accounts, { call }] = yield* Effect.all([Accounts, SyncClient])
  const session = yield* call({ url, token: null }, (api) => api.open.signIn({ payload: { name, password } }))
  const before = yield* accounts.all
  const account = yield* accounts.signIn(url, session)
  const left = yield* handOver(before, account)
  yield* (yield* Uploader).sync
  return { account: yield* accounts.reread(account), left }
})

export const switchAccount = Effect.fn("switchAccount")(function* (typed: string) {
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
})

/** `ended` says whether the server, too, has ended the session. */
export const signOut = Effect.gen(function* () {
  const [accounts, uploader, { call }] = yield* Effect.all([Accounts, Uploader, SyncClient])
  const account = yield* accounts.current
  yield* accounts.signOut(account)
  yield* uploader.leave(account)
  const ended = yield* call(account, (api) => api.account.signOut()).pipe(
    Effect.catchTag("NotSignedIn", () => Effect.void),
    Effect.isSuccess,
  )
  return { account, ended }
}).pipe(Effect.withSpan("signOut"))
