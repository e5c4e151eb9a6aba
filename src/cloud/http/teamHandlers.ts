/** The endpoints for teams and shares. */
import * as HttpApiBuilder from "@effect/platform/HttpApiBuilder"
import type { HttpServerRequest } from "@effect/platform/HttpServerRequest"
import * as Effect from "effect/Effect"
import type { Session } from "../../protocol/accounts.ts"
import { InvalidRequest, NameTaken } from "../../protocol/errors.ts"
import type {
  InviteRefused,
  LimitReached,
  NotFound,
  RateLimited,
  ServerUnavailable,
  WrongCredentials,
} from "../../protocol/errors.ts"
import { SyncApi } from "../../protocol/SyncApi.ts"
import type { SignUp } from "../../protocol/teams.ts"
import { CloudRepo } from "../CloudRepo.ts"
import type { SignIn } from "../SignIn.ts"
import { signUp } from "../signUp.ts"
import { asCaller, unfitPassword } from "./asCaller.ts"
import { Traffic } from "./Traffic.ts"
import { orUnavailable } from "./unavailable.ts"

const UNFIT_NAME = "A user name has 1 to 64 letters, digits and . _ @ + -, and begins with a letter or digit"

type SignUpRefusal =
  InvalidRequest | NameTaken | InviteRefused | LimitReached | NotFound | WrongCredentials | RateLimited

export const admitSignUp: (
  payload: SignUp,
) => Effect.Effect<Session, SignUpRefusal | ServerUnavailable, Traffic | CloudRepo | SignIn | HttpServerRequest> =
  Effect.fnUntraced(
    function* (payload: SignUp) {
      const traffic = yield* Traffic
      yield* traffic.admitStranger
      return yield* signUp(payload, yield* traffic.address)
    },
    Effect.catchTags({
      UnfitPassword: unfitPassword,
      InvalidUserName: () => new InvalidRequest({ problem: UNFIT_NAME }),
      UserExists: () => new NameTaken(),
    }),
    (work) => orUnavailable(work),
  )

export const invited = HttpApiBuilder.group(SyncApi, "invited", (handlers) =>
  Effect.map(Effect.all([CloudRepo, Traffic]), ([repo, traffic]) =>
    handlers
      .handle("preview", ({ payload }) =>
        orUnavailable(Effect.zipRight(traffic.admitStranger, repo.previewInvite(payload.code))),
      )
      .handle("signUp", ({ payload }) => admitSignUp(payload)),
  ),
)

export const teams = HttpApiBuilder.group(SyncApi, "teams", (handlers) =>
  Effect.map(CloudRepo, (repo) =>
    handlers
      .handle("list", () => asCaller(({ user }) => Effect.all({ teams: repo.teams(user) })))
      .handle("create", ({ payload }) => asCaller(({ user }) => repo.createTeam(user, payload.name)))
      .handle("join", ({ payload }) => asCaller(({ user }) => repo.join(user, payload.code)))
      .handle("invite", ({ path, payload }) =>
        asCaller(({ user }) => repo.invite({ actor: user, ...path }, payload.days)),
      )
      .handle("invites", ({ path }) =>
        asCaller(({ user }) => Effect.all({ invites: repo.invites({ actor: user, ...path }) })),
      )
      .handle("revokeInvite", ({ path: { team, invite } }) =>
        asCaller(({ user }) => repo.revokeInvite({ actor: user, team }, invite)),
      )
      .handle("changeRole", ({ path: { team, member }, urlParams, payload }) =>
        asCaller(({ user }) => repo.changeRole({ actor: user, team, ...urlParams }, member, payload.role)),
      )
      .handle("remove", ({ path: { team, member }, urlParams }) =>
        asCaller(({ user }) => repo.removeMember({ actor: user, team, ...urlParams }, member)),
      )
      .handle("dissolve", ({ path, urlParams }) =>
        asCaller(({ user }) => repo.dissolve({ actor: user, ...path, ...urlParams })),
      )
      .handle("hide", ({ path: { team, task } }) => asCaller(({ user }) => repo.hide({ actor: user, team }, task))),
  ),
)
