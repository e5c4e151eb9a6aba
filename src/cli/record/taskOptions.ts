/** What the commands on tasks share. */
import * as Args from "@effect/cli/Args"
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { LIMITS } from "../../domain/event.ts"
import { type Account, Accounts } from "../../record/Accounts.ts"
import { WrongUsage } from "../kit/command.ts"
import { switchOption, textOption } from "../kit/options.ts"
import { inScope, optionalTeam } from "../teams/teamOptions.ts"

export const taskArgument: Args.Args<string> = Args.text({ name: "ID" }).pipe(
  Args.withDescription("The task's id, or at least its first six digits"),
)

export const readingOptions = {
  local: switchOption("local", "Read this device's journal, not the server"),
  team: optionalTeam,
  limit: textOption("limit", "N", `How many a page holds, up to ${LIMITS.pageSize}`),
  cursor: textOption("cursor", "CURSOR", "Go on where the previous page ended"),
  follow: switchOption("follow", "Keep printing what arrives, until Ctrl-C"),
}

interface Paging {
  readonly limit: number | undefined
  readonly cursor: string | undefined
}

export const pagingOf = (input: Record<keyof Paging, Option.Option<string>>): Effect.Effect<Paging, WrongUsage> => {
  const limit = Option.getOrUndefined(Option.map(input.limit, (typed) => Number(typed.normalize("NFKC"))))
  const cursor = Option.getOrUndefined(input.cursor)?.trim()
  if (limit !== undefined && !(Number.isInteger(limit) && limit >= 1 && limit <= LIMITS.pageSize)) {
    return new WrongUsage({ problem: `--limit takes a whole number from 1 to ${LIMITS.pageSize}` })
  }
  return (cursor ?? "").length > 1000
    ? new WrongUsage({ problem: "That is too long for a --cursor" })
    : Effect.succeed({ limit, cursor })
}

/** The account whose server to read, or nothing for the journal. */
export const accountToRead = (local: boolean): Effect.Effect<Account | undefined, SqlError, Accounts> =>
  local
    ? Effect.succeed(undefined)
    : Effect.flatMap(Accounts, ({ current }) => Effect.catchTag(current, "SignedOut", () => Effect.succeed(undefined)))

/** Whose record to read on the server, or nothing for the journal. */
export const scopeToRead = Effect.fnUntraced(function* (input: {
  local: boolean
  follow: boolean
  team: Option.Option<string>
}) {
  const needsServer = input.follow || Option.isSome(input.team)
  if (needsServer && input.local) {
    return yield* new WrongUsage({ problem: "--team and --follow read the server, so they cannot go with --local" })
  }
  return needsServer || (yield* accountToRead(input.local)) ? yield* inScope(input.team) : undefined
})
