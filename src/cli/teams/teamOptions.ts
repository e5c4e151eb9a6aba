/** How commands name a team. */
import * as Args from "@effect/cli/Args"
import * as Options from "@effect/cli/Options"
import * as Effect from "effect/Effect"
import type * as Option from "effect/Option"
import { Accounts } from "../../record/Accounts.ts"
import { findTeam } from "../../record/serverLookups.ts"
import { textOption } from "../kit/options.ts"

const DESCRIPTION = "The team's name or id, as `ally team list` shows"

export const teamArgument: Args.Args<string> = Args.text({ name: "TEAM" }).pipe(Args.withDescription(DESCRIPTION))

export const requiredTeam: Options.Options<string> = Options.text("team").pipe(
  Options.withPseudoName("TEAM"),
  Options.withDescription(DESCRIPTION),
)

export const optionalTeam: Options.Options<Option.Option<string>> = textOption(
  "team",
  "TEAM",
  "This team's, instead of your own",
)

export const inTeam = Effect.fnUntraced(function* (typed: string) {
  const account = yield* (yield* Accounts).current
  return { account, team: yield* findTeam(account, typed) }
})

/** The active account, and the team if one is named. */
export const inScope = Effect.fnUntraced(function* (typed: Option.Option<string>) {
  const account = yield* (yield* Accounts).current
  return { account, team: typed._tag === "Some" ? (yield* findTeam(account, typed.value)).id : undefined }
})
