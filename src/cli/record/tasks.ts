/** `ally tasks`. */
import * as Effect from "effect/Effect"
import { LIMITS } from "../../domain/event.ts"
import { shortId } from "../../domain/naming.ts"
import type { TaskId } from "../../domain/recordIds.ts"
import type { TaskPage, TaskQuery } from "../../protocol/reads.ts"
import type { Account } from "../../record/Accounts.ts"
import { Collector } from "../../record/Collector.ts"
import { Journal } from "../../record/Journal.ts"
import { Routes } from "../../record/Routes.ts"
import { findMember, findProject, readTask } from "../../record/sync/serverLookups.ts"
import { SyncClient } from "../../record/SyncClient.ts"
import { RecordServices, withBundle } from "../bundles.ts"
import { action, WrongUsage } from "../kit/command.ts"
import { pathOption, textOption } from "../kit/options.ts"
import { result, styledResult } from "../kit/output.ts"
import { currentScreen } from "../kit/screen.ts"
import type { Scope } from "../teams/teamOptions.ts"
import { changeLine, taskTable } from "./taskLists.ts"
import { moreWords, readingOptions, scopeToRead } from "./taskOptions.ts"

const printPage = Effect.fnUntraced(function* (
  { tasks, next }: Omit<TaskPage, "changes">,
  whenEmpty: string,
  ofTeam = false,
) {
  const screen = yield* currentScreen
  yield* styledResult({ tasks, next }, () => [
    ...(tasks.length > 0 ? taskTable(tasks, screen, ofTeam) : [whenEmpty]),
    moreWords(next),
  ])
})

const printChange = Effect.fnUntraced(function* (account: Account, id: TaskId, { team, project, member }: TaskQuery) {
  const page = yield* Effect.catchTag(readTask(account, id, { team, limit: 1 }), "UnknownTask", () =>
    Effect.succeed(null),
  )
  if (page === null)
    return yield* result({ removed: id }, `${shortId(id)}  ${team ? "no longer shared" : "deleted or linked"}`)
  const { task } = page
  if (task.projectId === (project ?? task.projectId) && task.ownerId === (member ?? task.ownerId))
    yield* result({ task }, changeLine(task, yield* currentScreen))
})

/** The server knows no folders, so this device tells which project one is. */
const whichProject = ({ account, team }: Scope, typed: string) =>
  Effect.catchTag(findProject(account, typed, team), "UnknownProject", (unknown) =>
    Effect.gen(function* () {
      const here = yield* (yield* Routes).find(typed)
      if (here === undefined) return yield* unknown
      return yield* Effect.catchTag(findProject(account, here.id, team), "UnknownProject", () => unknown)
    }).pipe(withBundle(RecordServices)),
  )

export const tasks = action(
  {
    search: textOption("search", "TEXT", "Only tasks that hold these words"),
    project: pathOption("project", "PROJECT", "Only this project's, by its alias, its id or a folder in it"),
    member: textOption("member", "USER", "With --team, only this member's"),
    ...readingOptions,
  },
  Effect.fn("ally tasks")(function* (input) {
    const paging = { limit: input.limit, cursor: input.cursor }
    const { search, project: typedProject, member: typedMember } = input
    if ((search ?? "").length > LIMITS.nameCharacters) {
      return yield* new WrongUsage({ problem: `--search takes at most ${LIMITS.nameCharacters} characters` })
    }
    if (input.follow && search !== undefined) {
      return yield* new WrongUsage({ problem: "--follow cannot go with --search" })
    }
    if (typedMember !== undefined && input.team === undefined) {
      return yield* new WrongUsage({ problem: "--member needs --team" })
    }
    const noMatch = (search ?? typedProject ?? typedMember) === undefined ? undefined : "No task matches."

    const scope = yield* scopeToRead(input)
    if (scope === undefined) {
      yield* (yield* Collector).drain
      const page = yield* (yield* Journal).tasks({ ...paging, search, project: typedProject })
      return yield* printPage(
        page,
        noMatch ?? "No tasks on this device yet. `ally record enable` records Codex's work.",
      )
    }

    const [{ account, team }, { call, follow }] = [scope, yield* SyncClient]
    const project = typedProject === undefined ? undefined : (yield* whichProject(scope, typedProject)).id
    const member = team && typedMember !== undefined ? (yield* findMember(account, team, typedMember)).id : undefined
    const urlParams = { ...paging, team, project, member }
    const page = yield* call(account, ({ reads }) =>
      search === undefined ? reads.tasks({ urlParams }) : reads.search({ payload: { ...urlParams, search } }),
    )
    const none = team
      ? "Nothing is shared with this team."
      : "No tasks on the server yet. See `ally sync status`, or `ally tasks --local`."
    yield* printPage(page, noMatch ?? none, team !== undefined)
    if (!input.follow) return
    return yield* follow(account, { team, cursor: page.changes }, (changes) =>
      Effect.forEach(changes, ({ task }) => printChange(account, task, urlParams), { discard: true }),
    )
  }),
)
