/** What the commands on tasks share. */
import * as Args from "@effect/cli/Args"
import * as Options from "@effect/cli/Options"
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import { LIMITS } from "../../domain/event.ts"
import { type Account, Accounts } from "../../record/Accounts.ts"
import { WrongUsage } from "../kit/command.ts"
import { argument, numberOption, type Optional, refusal, switchOption, textOption } from "../kit/options.ts"
import { inScope, optionalTeam, type Scope, type WithTeam } from "../teams/teamOptions.ts"

export const taskArgument: Args.Args<string> = argument("ID", "The task's id, or at least its first six digits")

export const taskOption: Optional<string> = textOption(
  "task",
  "ID",
  "One task, by its id or at least its first six digits",
)

export const readingOptions = {
  local: switchOption("local", "Read this device's journal, not the server"),
  team: optionalTeam,
  limit: numberOption("limit", 1, LIMITS.pageSize, `How many a page holds, up to ${LIMITS.pageSize}`),
  cursor: Options.mapEffect(textOption("cursor", "CURSOR", "Go on where the previous page ended"), (typed) =>
    (typed ?? "").length > 1000 ? refusal("That is too long for a --cursor") : Effect.succeed(typed?.trim()),
  ),
  follow: switchOption("follow", "Keep printing what arrives, until Ctrl-C"),
}

/** Ends a page that has another after it. */
export const moreWords = (next: string | null): string => (next === null ? "" : `\n\nFor more, add --cursor=${next}`)

/** For a command on either a project or a task. */
export const projectOrTask = ({
  project,
  task,
}: Readonly<Record<"project" | "task", string | undefined>>): Effect.Effect<
  { readonly folder: string } | { readonly task: string },
  WrongUsage
> => {
  if (project !== undefined && task === undefined) return Effect.succeed({ folder: project })
  if (task !== undefined && project === undefined) return Effect.succeed({ task })
  return new WrongUsage({ problem: "Give either --project DIR or --task ID" })
}

/** The account whose server to read, or nothing for the journal. */
export const accountToRead = (local: boolean): Effect.Effect<Account | undefined, SqlError, Accounts> =>
  local
    ? Effect.succeed(undefined)
    : Effect.flatMap(Accounts, ({ current }) => Effect.catchTag(current, "SignedOut", () => Effect.succeed(undefined)))

/** Whose record to read on the server, or nothing for the journal. */
export const scopeToRead: (input: {
  readonly local: boolean
  readonly follow?: boolean
  readonly team: string | undefined
}) => WithTeam<Scope | undefined, WrongUsage> = Effect.fnUntraced(function* (input) {
  const needsServer = input.follow || input.team !== undefined
  if (needsServer && input.local) {
    return yield* new WrongUsage({ problem: "--team and --follow read the server, so they cannot go with --local" })
  }
  return needsServer || (yield* accountToRead(input.local)) ? yield* inScope(input.team) : undefined
})
