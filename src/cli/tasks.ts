/** `ally tasks`. */
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { LIMITS } from "../domain/event.ts"
import { shortId } from "../domain/naming.ts"
import type { ProjectId, TaskId } from "../domain/recordIds.ts"
import type { TaskPage } from "../protocol/reads.ts"
import type { Account } from "../record/Accounts.ts"
import { Collector } from "../record/Collector.ts"
import { Journal } from "../record/Journal.ts"
import { findProject, readTask } from "../record/serverLookups.ts"
import { SyncClient } from "../record/SyncClient.ts"
import { action, WrongUsage } from "./command.ts"
import { textOption } from "./options.ts"
import { result, styledResult } from "./output.ts"
import { changeLine, taskTable } from "./taskLists.ts"
import { accountToRead, FOLLOW_NEEDS_SERVER, pagingOf, readingOptions } from "./taskOptions.ts"
import { currentScreen } from "./threadLists.ts"

const printPage = Effect.fnUntraced(function* ({ tasks, next }: Omit<TaskPage, "changes">, whenEmpty: string) {
  const screen = yield* currentScreen
  const more = next === null ? "" : `\n\nFor more, add --cursor=${next}`
  yield* styledResult({ tasks, next }, () => [...(tasks.length > 0 ? taskTable(tasks, screen) : [whenEmpty]), more])
})

const printChange = Effect.fnUntraced(function* (account: Account, id: TaskId, project: ProjectId | undefined) {
  const page = yield* Effect.catchTag(readTask(account, id, { limit: 1 }), "UnknownTask", () => Effect.succeed(null))
  if (page === null) return yield* result({ removed: id }, `${shortId(id)}  deleted`)
  const { task } = page
  if (project === undefined || task.projectId === project)
    yield* result({ task }, changeLine(task, yield* currentScreen))
})

export const tasks = action(
  {
    search: textOption("search", "TEXT", "Only tasks that hold these words"),
    project: textOption("project", "PROJECT", "Only this project's, by its alias or id"),
    ...readingOptions,
  },
  Effect.fn("ally tasks")(function* (input) {
    const paging = yield* pagingOf(input)
    const [search, typedProject] = [Option.getOrUndefined(input.search), Option.getOrUndefined(input.project)]
    if ((search ?? "").length > LIMITS.nameCharacters) {
      return yield* new WrongUsage({ problem: `--search takes at most ${LIMITS.nameCharacters} characters` })
    }
    if (input.follow && search !== undefined) {
      return yield* new WrongUsage({ problem: "--follow cannot go with --search" })
    }
    const noMatch = search === undefined && typedProject === undefined ? undefined : "No task matches."

    const account = yield* accountToRead(input.local)
    if (account === undefined) {
      if (input.follow) return yield* new WrongUsage({ problem: FOLLOW_NEEDS_SERVER })
      yield* (yield* Collector).drain
      const page = yield* (yield* Journal).tasks({ ...paging, search, project: typedProject })
      return yield* printPage(
        page,
        noMatch ?? "No tasks on this device yet. `ally record enable` records Codex's work.",
      )
    }

    const { call, follow } = yield* SyncClient
    const project = typedProject === undefined ? undefined : (yield* findProject(account, typedProject)).id
    const page = yield* call(account, (api) => api.reads.tasks({ urlParams: { ...paging, search, project } }))
    yield* printPage(page, noMatch ?? "No tasks on the server yet. See `ally sync status`, or `ally tasks --local`.")
    if (!input.follow) return
    return yield* follow(account, { cursor: page.changes }, (changes) =>
      Effect.forEach(changes, ({ task }) => printChange(account, task, project), { discard: true }),
    )
  }),
)
