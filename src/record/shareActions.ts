/** Sharing begins on the server, with a confirmed plan. It ends here first, so that it can end offline. */
import * as Effect from "effect/Effect"
import { idPrefix } from "../domain/naming.ts"
import type { TeamId } from "../domain/recordIds.ts"
import { oneLine } from "../domain/text.ts"
import type { TurnRange } from "../domain/turnRange.ts"
import type { Plan } from "../protocol/plans.ts"
import { type Account, Accounts } from "./Accounts.ts"
import { Intents } from "./Intents.ts"
import { Journal, UnknownTask } from "./Journal.ts"
import { Routes } from "./Routes.ts"
import { findProject, readTask } from "./serverLookups.ts"
import { confirmStops, SyncNotEnabled } from "./syncActions.ts"
import { SyncClient } from "./SyncClient.ts"
import { Uploader } from "./Uploader.ts"

// Both plans sync first: a revocation that still waited would end the new share, and a preview must hold every turn.
export const planProjectShare = Effect.fn("planProjectShare")(function* (
  account: Account,
  folder: string,
  team: TeamId,
) {
  const { device } = account
  if (device === null) return yield* new SyncNotEnabled()
  yield* (yield* Uploader).sync
  const project = yield* (yield* Routes).meet(folder)
  const { secret } = yield* (yield* Accounts).collector
  const { id, alias: projectAlias, branch } = project
  const payload = { kind: "project", team, device, secret, project: id, projectAlias, branch } as const
  return { project, plan: yield* (yield* SyncClient).call(account, (api) => api.plans.prepare({ payload })) }
})

export const planTurnShare = Effect.fn("planTurnShare")(function* (
  account: Account,
  typed: string,
  team: TeamId,
  turns: TurnRange | undefined,
) {
  yield* (yield* Uploader).sync
  const { task } = yield* readTask(account, typed, { limit: 1 })
  const payload = { kind: "turns", team, task: task.id, ...turns } as const
  return { task, plan: yield* (yield* SyncClient).call(account, (api) => api.plans.prepare({ payload })) }
})

/** A project's share holds on this device once the sync that follows has learnt its route. */
export const confirmShare = Effect.fn("confirmShare")(function* (
  account: Account,
  { id, hash }: Pick<Plan, "id" | "hash">,
) {
  yield* (yield* SyncClient).call(account, (api) => api.plans.confirm({ path: { plan: id }, payload: { hash } }))
  yield* (yield* Uploader).sync
})

/** One of the account's tasks. The journal is asked first, so that this device's own can be named offline. */
export const findOwnTask = Effect.fn("findOwnTask")(function* (account: Account, typed: string) {
  // A digit or two might fit one task by chance.
  if (idPrefix(typed) === undefined) return yield* new UnknownTask({ typed: oneLine(typed, 60) })
  return yield* (yield* Journal).events(typed, { limit: 1 }).pipe(
    Effect.map(({ task }) => ({ task, inJournal: true })),
    Effect.catchTag("UnknownTask", () =>
      Effect.map(readTask(account, typed, { limit: 1 }), ({ task }) => ({ task, inJournal: false })),
    ),
  )
})

export const revokeTask = Effect.fn("revokeTask")(function* (account: Account, typed: string) {
  const { task } = yield* findOwnTask(account, typed)
  yield* (yield* Routes).revoke(account, { kind: "revokeTask", task: task.id })
  return { task, confirmed: yield* confirmStops(account) }
})

/** `typed` is a folder on this device, or else the alias or id of any of the account's projects. */
export const revokeProject = Effect.fn("revokeProject")(function* (account: Account, typed: string) {
  const routes = yield* Routes
  const here = yield* routes.find(typed)
  const { id, alias } = here ?? (yield* findProject(account, typed))
  // A folder that was shared before `git init` is two projects by now.
  const alike = (yield* routes.projects).filter(({ folder }) => folder === here?.folder).map((each) => each.id)
  for (const project of here ? alike : [id]) yield* routes.revoke(account, { kind: "revokeProject", project })
  return { project: { id, alias }, confirmed: yield* confirmStops(account) }
})

/** What the server shows to teams, and which of it has been revoked here without the server's word yet. */
export const listShares = Effect.fn("listShares")(function* (account: Account) {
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
