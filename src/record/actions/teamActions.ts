/** What a member does to a team, where that takes more than one request. */
import * as Effect from "effect/Effect"
import { fitting } from "../../domain/naming.ts"
import type { TeamId } from "../../domain/recordIds.ts"
import { NotFound } from "../../protocol/errors.ts"
import type { Invite, Team } from "../../protocol/teams.ts"
import type { Account } from "../Accounts.ts"
import type { Action, Lookup } from "./action.ts"
import type { TeamError } from "../sync/serverLookups.ts"
import { SyncClient } from "../SyncClient.ts"
import { Uploader } from "../Uploader.ts"

/** So that this device stops stamping for a team that it has lost. */
const learnRoutes = Effect.flatMap(Uploader, ({ sync }) => sync)

export const leaveTeam: (account: Account, team: TeamId) => Action<void, TeamError> = Effect.fn("leaveTeam")(
  function* (account, team) {
    const request = { path: { team, member: account.userId }, urlParams: {} }
    yield* (yield* SyncClient).call(account, (api) => api.teams.remove(request))
    yield* learnRoutes
  },
)

/** It is refused if the team has changed since it was read. */
export const dissolveTeam: (account: Account, team: Team) => Action<void, TeamError> = Effect.fn("dissolveTeam")(
  function* (account, { id: team, version }) {
    yield* (yield* SyncClient).call(account, (api) => api.teams.dissolve({ path: { team }, urlParams: { version } }))
    yield* learnRoutes
  },
)

/** Closes the one open invite whose id is, or begins with, `typed`. */
export const closeInvite: (account: Account, team: TeamId, typed: string) => Lookup<Invite, TeamError> = Effect.fn(
  "closeInvite",
)(function* (account, team, typed) {
  const { call } = yield* SyncClient
  const { invites } = yield* call(account, (api) => api.teams.invites({ path: { team } }))
  const [only, rival] = fitting(invites, typed, ({ id }) => id)
  if (only === undefined || rival !== undefined) return yield* new NotFound({ what: "invite" })
  yield* call(account, (api) => api.teams.revokeInvite({ path: { team, invite: only.id } }))
  return only
})
