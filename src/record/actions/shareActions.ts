/** Sharing begins on the server, with a confirmed plan. It ends here first, so that it can end offline. */
import * as Effect from "effect/Effect"
import type { WorkspaceMissing } from "../../domain/errors.ts"
import { fitting, idPrefix } from "../../domain/naming.ts"
import type { TeamId } from "../../domain/recordIds.ts"
import { oneLine } from "../../domain/text.ts"
import type { TurnRange } from "../../domain/turnRange.ts"
import type { InvalidCursor } from "../../protocol/errors.ts"
import type { Plan } from "../../protocol/plans.ts"
import type { Task } from "../../protocol/reads.ts"
import type { ProjectShare, TaskShare } from "../../protocol/shares.ts"
import { type Account, Accounts } from "../Accounts.ts"
import type { Action } from "./action.ts"
import { Intents } from "../Intents.ts"
import { type AmbiguousTask, Journal, type UnknownCursor, type UnknownProject, UnknownTask } from "../Journal.ts"
import { folderOfProject, locateProject } from "../capture/locateProject.ts"
import { type LocalProject, Routes } from "../Routes.ts"
import { AmbiguousProject, findProject, type ReadError, readTask } from "../sync/serverLookups.ts"
import { confirmStops, type PlanError, SyncNotEnabled } from "./syncActions.ts"
import { SyncClient } from "../SyncClient.ts"
import { Uploader } from "../Uploader.ts"

type TaskError = UnknownTask | AmbiguousTask | UnknownCursor | InvalidCursor

/** `confirmed` says whether the server has, too. */
type Stopped<What> = What & { readonly confirmed: boolean }

/** `revoking` is revoked here, without the server's word yet. */
type Listed<Share> = ReadonlyArray<Share & { readonly revoking: boolean }>

/** By its id, a project may be one that its folder no longer leads to, as after `git init` above it. */
const projectToShare = Effect.fnUntraced(function* (named: string) {
  const routes = yield* Routes
  const known = (yield* routes.projects).find(({ id }) => id === named)
  const met = yield* routes.meet(known?.folder ?? named)
  return known === undefined || known.folder === met.folder ? met : { ...known, branch: null }
})

// Both plans sync first: a revocation that still waited would end the new share, and a preview must hold every turn.
export const planProjectShare: (
  account: Account,
  folderOrId: string,
  team: TeamId,
) => Action<{ readonly project: LocalProject; readonly plan: Plan }, SyncNotEnabled | WorkspaceMissing | PlanError> =
  Effect.fn("planProjectShare")(function* (account, folderOrId, team) {
    const { device } = account
    if (device === null) return yield* new SyncNotEnabled()
    yield* (yield* Uploader).sync
    const project = yield* projectToShare(folderOrId)
    const { secret } = yield* (yield* Accounts).collector
    const { id, alias: projectAlias, branch } = project
    const payload = { kind: "project", team, device, secret, project: id, projectAlias, branch } as const
    return { project, plan: yield* (yield* SyncClient).call(account, (api) => api.plans.prepare({ payload })) }
  })

export const planTurnShare: (
  account: Account,
  typed: string,
  team: TeamId,
  turns: TurnRange | undefined,
) => Action<{ readonly task: Task; readonly plan: Plan }, TaskError | PlanError> = Effect.fn("planTurnShare")(
  function* (account, typed, team, turns) {
    yield* (yield* Uploader).sync
    const { task } = yield* readTask(account, typed, { limit: 1 })
    const payload = { kind: "turns", team, task: task.id, ...turns } as const
    return { task, plan: yield* (yield* SyncClient).call(account, (api) => api.plans.prepare({ payload })) }
  },
)

/** A project's share holds on this device once the sync that follows has learnt its route. */
export const confirmShare: (account: Account, plan: Pick<Plan, "id" | "hash">) => Action<void, PlanError> = Effect.fn(
  "confirmShare",
)(function* (account, { id, hash }) {
  yield* (yield* SyncClient).call(account, (api) => api.plans.confirm({ path: { plan: id }, payload: { hash } }))
  yield* (yield* Uploader).sync
})

/** One of the account's tasks. The journal is asked first, so that this device's own can be named offline. */
export const findOwnTask: (
  account: Account,
  typed: string,
) => Action<{ readonly task: Task; readonly inJournal: boolean }, TaskError> = Effect.fn("findOwnTask")(
  function* (account, typed) {
    // A digit or two might fit one task by chance.
    if (idPrefix(typed) === undefined) return yield* new UnknownTask({ typed: oneLine(typed, 60) })
    return yield* (yield* Journal).events(typed, { limit: 1 }).pipe(
      Effect.map(({ task }) => ({ task, inJournal: true })),
      Effect.catchTag("UnknownTask", () =>
        Effect.map(readTask(account, typed, { limit: 1 }), ({ task }) => ({ task, inJournal: false })),
      ),
    )
  },
)

export const revokeTask: (account: Account, typed: string) => Action<Stopped<{ readonly task: Task }>, TaskError> =
  Effect.fn("revokeTask")(function* (account, typed) {
    const { task } = yield* findOwnTask(account, typed)
    yield* (yield* Routes).revoke(account, { kind: "revokeTask", task: task.id })
    return { task, confirmed: yield* confirmStops(account) }
  })

/** The server lists a project from its first task on, and its share may be older than that. */
const findShared = (account: Account, typed: string) =>
  Effect.catchTag(findProject(account, typed), "UnknownProject", (unknown) =>
    Effect.gen(function* () {
      const { projects } = yield* listShares(account)
      const shared = projects.map(({ project: id, alias, device }) => ({ id, alias, label: `${alias} on ${device}` }))
      const candidates = fitting(shared, typed, ({ alias }) => alias)
      if (candidates.some(({ id }) => id !== candidates[0]?.id))
        return yield* new AmbiguousProject({ typed, candidates })
      return candidates[0] ?? (yield* unknown)
    }),
  )

/** A word such as `docs` may be both a folder in this project and the alias of another. */
const refuseNamesake = Effect.fnUntraced(function* (account: Account, typed: string, here: LocalProject) {
  if (fitting([here], typed, ({ alias }) => alias).length > 0 || /^\.\.?$|\//.test(typed)) return
  const [local] = fitting(yield* (yield* Routes).projects, typed, ({ alias }) => alias)
  const other =
    local ??
    (yield* Effect.catchTag(findShared(account, typed), "UnknownProject", "ServerUnreachable", () =>
      Effect.succeed(here),
    ))
  if (other.id === here.id) return
  return yield* new AmbiguousProject({
    typed,
    candidates: [here, other].map(({ id, alias }) => ({ id, label: alias })),
  })
})

/** The project with this id, or all that the folder is or once was: `git init` in it or above it makes a new one. */
const projectsHere = (all: ReadonlyArray<LocalProject>, typed: string): ReadonlyArray<LocalProject> => {
  const byId = all.filter(({ id }) => id === typed)
  if (byId.length > 0) return byId
  const place = locateProject(typed)
  return all.filter(({ folder }) => folder === folderOfProject(place.path) || folder === place.folder)
}

/** `typed` is a folder on this device, or else the alias or id of any of the account's projects. */
export const revokeProject: (
  account: Account,
  typed: string,
) => Action<
  Stopped<{ readonly project: Pick<LocalProject, "id" | "alias"> }>,
  AmbiguousProject | UnknownProject | ReadError
> = Effect.fn("revokeProject")(function* (account, typed) {
  const routes = yield* Routes
  const alike = projectsHere(yield* routes.projects, typed)
  const here = alike.find(({ team }) => team !== null) ?? alike.at(-1)
  if (here) yield* refuseNamesake(account, typed, here)
  const { id, alias } = here ?? (yield* findShared(account, typed))
  for (const { id: project } of here ? alike : [{ id }])
    yield* routes.revoke(account, { kind: "revokeProject", project })
  return { project: { id, alias }, confirmed: yield* confirmStops(account) }
})

/** What the server shows to teams. */
export const listShares: (
  account: Account,
) => Action<{ readonly projects: Listed<ProjectShare>; readonly tasks: Listed<TaskShare> }, ReadError> = Effect.fn(
  "listShares",
)(function* (account) {
  const intents = yield* Intents
  if ((yield* intents.waiting(account)).length > 0) yield* (yield* Uploader).sync
  const shares = yield* (yield* SyncClient).call(account, (api) => api.reads.shares())
  const stopped = (yield* intents.waiting(account)).map(({ intent }) => intent)
  return {
    projects: shares.projects.map((share) => ({
      ...share,
      revoking: stopped.some((intent) => "project" in intent && intent.project === share.project),
    })),
    tasks: shares.tasks.map((share) => ({
      ...share,
      revoking: stopped.some((intent) => "task" in intent && intent.task === share.task),
    })),
  }
})
