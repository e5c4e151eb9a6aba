/** How commands name a team. */
import * as Args from "@effect/cli/Args"
import * as Options from "@effect/cli/Options"
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import type { TeamId } from "../../domain/recordIds.ts"
import type { Team } from "../../protocol/teams.ts"
import { type Account, Accounts, type SignedOut } from "../../record/Accounts.ts"
import { findTeam } from "../../record/sync/serverLookups.ts"
import type { SyncClient } from "../../record/SyncClient.ts"
import { argument, type Optional, requiredOption, textOption } from "../kit/options.ts"

const DESCRIPTION = "The team's name or id, as `ally team list` shows"

export const teamArgument: Args.Args<string> = argument("TEAM", DESCRIPTION)

export const requiredTeam: Options.Options<string> = requiredOption("team", "TEAM", DESCRIPTION)

export const optionalTeam: Optional<string> = textOption("team", "TEAM", "This team's, instead of your own")

/** Whose record is meant: the active account's, or a team's as that account sees it. */
export interface Scope {
  readonly account: Account
  readonly team: TeamId | undefined
}

export type WithTeam<A, E = never> = Effect.Effect<
  A,
  E | SignedOut | SqlError | Effect.Effect.Error<ReturnType<typeof findTeam>>,
  Accounts | SyncClient
>

export const inTeam: (typed: string) => WithTeam<{ readonly account: Account; readonly team: Team }> =
  Effect.fnUntraced(function* (typed) {
    const account = yield* (yield* Accounts).current
    return { account, team: yield* findTeam(account, typed) }
  })

export const inScope: (typed: string | undefined) => WithTeam<Scope> = Effect.fnUntraced(function* (typed) {
  const account = yield* (yield* Accounts).current
  return { account, team: typed === undefined ? undefined : (yield* findTeam(account, typed)).id }
})
