/** `ally share`. */
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { shortId } from "../../domain/naming.ts"
import { lines } from "../../domain/text.ts"
import { turnRange } from "../../domain/turnRange.ts"
import { Accounts } from "../../record/Accounts.ts"
import { Collector } from "../../record/Collector.ts"
import { Routes } from "../../record/Routes.ts"
import { readTask } from "../../record/sync/serverLookups.ts"
import * as Shares from "../../record/actions/shareActions.ts"
import { SyncClient } from "../../record/SyncClient.ts"
import { tellingHost } from "../../threads/HostSignal.ts"
import { command, group } from "../kit/command.ts"
import { parsedOption, pathArgument, pathOption } from "../kit/options.ts"
import { result } from "../kit/output.ts"
import { planWords } from "../sync/planWords.ts"
import { consent } from "../kit/prompts.ts"
import { STOPPED_HERE } from "../sync/syncWords.ts"
import { taskName } from "../record/taskLists.ts"
import { projectOrTask, taskArgument, taskOption } from "../record/taskOptions.ts"
import { inTeam, requiredTeam } from "./teamOptions.ts"
import { count, shellWord, table } from "../kit/text.ts"

const project = command(
  "project",
  "Share a project's new tasks with one team",
  { folder: pathArgument("DIR", "Any folder in the project"), team: requiredTeam },
  Effect.fn("ally share project")(function* (input) {
    const { account, team } = yield* inTeam(input.team)
    const { project, plan } = yield* Shares.planProjectShare(account, input.folder, team.id)
    yield* consent(lines(`The project is ${project.folder}.`, planWords(plan.terms, account.url)))
    yield* Shares.confirmShare(account, plan)
    const inForce = (yield* (yield* Routes).find(project.folder))?.team?.id === team.id
    yield* result(
      { project: project.id, alias: project.alias, team: plan.terms.team, inForce },
      lines(
        `New tasks in ${project.alias} go to ${team.name}${inForce ? "" : " once this device syncs again: see `ally sync status`"}.`,
        project.excluded && "The project is excluded, so nothing is captured or shared until `ally record include`.",
        `To take it back: ally share revoke --project ${shellWord(project.folder)}`,
      ),
    )
  }, tellingHost),
)

const task = command(
  "task",
  "Share some turns of one task with one team",
  {
    id: taskArgument,
    team: requiredTeam,
    turns: parsedOption("turns", "A-B", "Only these, as `ally show` numbers them", "like 3 or 2-5", turnRange),
  },
  Effect.fn("ally share task")(function* (input) {
    const { account, team } = yield* inTeam(input.team)
    const { task, plan } = yield* Shares.planTurnShare(account, input.id, team.id, input.turns)
    yield* consent(planWords(plan.terms, account.url))
    yield* Shares.confirmShare(account, plan)
    const events = plan.terms.events?.length ?? 0
    yield* result(
      { task: task.id, team: plan.terms.team, events },
      lines(
        `Shared ${count(events, "event")} of ${taskName(task)} with ${team.name}.`,
        `To take it back: ally share revoke --task ${shortId(task.id)}`,
      ),
    )
  }),
)

const list = command(
  "list",
  "Show who can see what of yours",
  {},
  Effect.fn("ally share list")(function* () {
    const shares = yield* Shares.listShares(yield* (yield* Accounts).current)
    const orStopped = (revoking: boolean, sees: string): string => (revoking ? STOPPED_HERE.toLowerCase() : sees)
    const rows = [
      ...shares.projects.map(({ team, project, alias, device, taskCount, takesNewTasks, revoking }) => [
        team.name,
        orStopped(revoking, `${count(taskCount, "task")}, and ${takesNewTasks ? "every" : "no"} new one`),
        `project ${shortId(project)} ${alias} on ${device}`,
      ]),
      ...shares.tasks.map(({ team, task, title, hidden, sharedEvents, eventCount, revoking }) => [
        team.name,
        orStopped(revoking, hidden ? "nothing: an admin hid it" : `${sharedEvents} of ${count(eventCount, "event")}`),
        taskName({ id: task, title }),
      ]),
    ].toSorted(([a = ""], [b = ""]) => a.localeCompare(b))
    const words = `${table([["TEAM", "SEES", "OF"], ...rows])}\n\nAll else is private.`
    yield* result(shares, rows.length === 0 ? "No team sees anything of yours." : words)
  }),
)

const revokedWords = (what: string, confirmed: boolean): string =>
  confirmed
    ? `No team sees ${what} now. You keep it, and what follows is private.`
    : `${STOPPED_HERE}. Nothing more of ${what} is sent to a team, but what it has stays until the next sync.`

const revoke = command(
  "revoke",
  "Take a share back, for good",
  {
    task: taskOption,
    project: pathOption("project", "DIR", "A project and all its tasks, by a folder in it, its alias or its id"),
  },
  Effect.fn("ally share revoke")(function* (input) {
    const subject = yield* projectOrTask(input)
    const account = yield* (yield* Accounts).current
    yield* (yield* Collector).drain
    if ("task" in subject) {
      const { task, confirmed } = yield* Shares.revokeTask(account, subject.task)
      return yield* result({ task: task.id, confirmed }, revokedWords(taskName(task), confirmed))
    }
    const { project, confirmed } = yield* Shares.revokeProject(account, subject.folder)
    // A clone on another device, or the folder before it was moved, is a project of its own.
    const shared = confirmed ? yield* Effect.option(Shares.listShares(account)) : Option.none()
    const namesakes = (Option.getOrUndefined(shared)?.projects ?? []).filter(({ alias }) => alias === project.alias)
    yield* result(
      { project: project.id, confirmed, namesakes },
      lines(
        revokedWords(`project ${project.alias}`, confirmed),
        ...namesakes.map(
          ({ team, alias, device, project: id }) =>
            `${team.name} still sees another project named ${alias}, on ${device}. To end that too: ally share revoke --project ${shortId(id)}`,
        ),
      ),
    )
  }, tellingHost),
)

const hide = command(
  "hide",
  "As an admin, take a shared task out of the team's sight",
  { id: taskArgument, team: requiredTeam },
  Effect.fn("ally share hide")(function* (input) {
    const { account, team } = yield* inTeam(input.team)
    const { task } = yield* readTask(account, input.id, { team: team.id, limit: 1 })
    yield* consent(`Ally will hide ${taskName(task)} from ${team.name} for good. ${task.owner} keeps it.`)
    yield* (yield* SyncClient).call(account, (api) => api.teams.hide({ path: { team: team.id, task: task.id } }))
    yield* result({ task: task.id, team: team.id, hidden: true }, `Hid ${taskName(task)} from ${team.name}.`)
  }),
)

export const share = group([project, task, list, revoke, hide])
