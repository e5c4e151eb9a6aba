import * as Effect from "effect/Effect"
import type { Session } from "../protocol/accounts.ts"
import type { InviteRefused, LimitReached, NotFound, RateLimited, WrongCredentials } from "../protocol/errors.ts"
import type { SignUp } from "../protocol/teams.ts"
import { CloudRepo } from "./CloudRepo.ts"
import { type AddUserError, SignIn } from "./SignIn.ts"

/** The only way in without the operator. The account and the membership are made together, or neither is. */
export const signUp: (
  signUp: SignUp,
  address: string,
) => Effect.Effect<
  Session,
  AddUserError | InviteRefused | LimitReached | NotFound | WrongCredentials | RateLimited,
  CloudRepo | SignIn
> = Effect.fn("signUp")(function* ({ code, name, password }, address) {
  const [repo, accounts] = yield* Effect.all([CloudRepo, SignIn])
  // Asked first, so that a stranger can neither make the server hash a password nor learn which names are taken.
  yield* repo.previewInvite(code)
  yield* accounts.addUser(name, password, ({ id }) => repo.join(id, code))
  return { ...(yield* accounts.signIn({ name, password }, address)), serverId: repo.capabilities.serverId }
})
