/**
 * Whose a captured event is, and where it may go.
 *
 * - Only the policy in force when the hook ran counts. An event whose policy is unknown stays local.
 * - A task's account and route are settled when it is first seen, and resuming it changes neither.
 * - Only a provably new task gets an account. Any other may hold someone else's context.
 * - An event is queued only for its task's own account, and only while that account is the one that syncs.
 * - An event carries its task's route or none. When a share ends, later events are private and never another team's.
 */
import * as Schema from "effect/Schema"
import { isInside } from "./assistant.ts"
import { DeviceId, ProjectId, RouteId, TaskId } from "./recordIds.ts"

/** Why an account that has a device does not sync now. */
export const Halt = Schema.Literal("paused", "pausedRemotely", "needsResume", "restored", "revoked")
export type Halt = typeof Halt.Type

/** Why a task belongs to no account, until it is imported. */
export const Unowned = Schema.Literal("policyUnknown", "notNew", "folderGone", "signedOut")
export type Unowned = typeof Unowned.Type

/** Why an event was not queued. */
export const LocalReason = Schema.Literal(
  ...Unowned.literals,
  ...Halt.literals,
  "otherAccount",
  "syncOff",
  "deleted",
  "backfilled",
)
export type LocalReason = typeof LocalReason.Type

export const CapturePolicy = Schema.Struct({
  /** The active account, if it is signed in. */
  account: Schema.NullOr(
    Schema.Struct({
      id: Schema.Number,
      device: Schema.NullOr(DeviceId),
      deviceEpoch: Schema.Number,
      halt: Schema.NullOr(Halt),
    }),
  ),
  /** That account's routes. Only a `current` one takes new tasks. */
  routes: Schema.Array(Schema.Struct({ id: RouteId, project: ProjectId, current: Schema.Boolean })),
  unsharedTasks: Schema.Array(TaskId),
  /** By project or task id. One that was never excluded is left out. */
  epochs: Schema.Record({ key: Schema.String, value: Schema.Number }),
  /** Project and task ids. */
  excluded: Schema.Array(Schema.String),
  /** Nothing is captured in or below these: the excluded projects' folders. */
  excludedFolders: Schema.Array(Schema.String),
  /** Codex homes, each with when its recording began, or null if that has been disabled. */
  homes: Schema.Array(Schema.Struct({ path: Schema.String, since: Schema.NullOr(Schema.Number) })),
})
export type CapturePolicy = typeof CapturePolicy.Type

/** When Codex made a thread or began a turn, in milliseconds, if its id is a UUID of version 7. */
export const timeOfId = (id: string): number | undefined =>
  /^[0-9a-f]{8}-[0-9a-f]{4}-7/.test(id) ? Number.parseInt(id.slice(0, 8) + id.slice(9, 13), 16) : undefined

export interface FirstSight {
  readonly codexId: string
  /** What the SessionStart said, if the task was first seen by one. */
  readonly source: string | undefined
  /** The Codex home in which Ally made the thread, empty. */
  readonly madeIn: string | undefined
  readonly project: ProjectId
  readonly folderExists: boolean
}

// An empty thread that Ally made reports `resume`. If its home has been recorded all its life, no turn came before.
const isProvablyNew = ({ homes }: CapturePolicy, { codexId, source, madeIn }: FirstSight): boolean =>
  source === "startup" ||
  source === "clear" ||
  (source === "resume" &&
    homes.some(({ path, since }) => path === madeIn && since !== null && since <= (timeOfId(codexId) ?? 0)))

export interface Settlement {
  readonly account: number | null
  readonly route: RouteId | null
  readonly unowned: Unowned | null
}

export const settle = (policy: CapturePolicy | undefined, sight: FirstSight): Settlement => {
  const nobodys = (unowned: Unowned): Settlement => ({ account: null, route: null, unowned })
  if (policy === undefined) return nobodys("policyUnknown")
  if (!isProvablyNew(policy, sight)) return nobodys("notNew")
  if (!sight.folderExists) return nobodys("folderGone")
  if (policy.account === null) return nobodys("signedOut")
  const [route, rival] = policy.routes.filter(({ project, current }) => current && project === sight.project)
  return { account: policy.account.id, route: route && !rival ? route.id : null, unowned: null }
}

/** Whether the task began under Ally's eyes. Any other has a past in Codex that nobody has asked Ally to read. */
export const beganRecorded = ({ unowned }: Settlement): boolean => unowned !== "notNew" && unowned !== "policyUnknown"

export interface SettledTask extends Settlement {
  readonly id: TaskId
  readonly project: ProjectId
  readonly deleted: boolean
}

export interface Stamp {
  readonly deviceEpoch: number
  readonly projectEpoch: number
  readonly taskEpoch: number
  readonly route: RouteId | null
}

export type Destination =
  | { readonly status: "pending"; readonly device: DeviceId; readonly stamp: Stamp }
  | { readonly status: "local"; readonly reason: LocalReason }

export const destinationOf = (policy: CapturePolicy | undefined, task: SettledTask): Destination => {
  const local = (reason: LocalReason): Destination => ({ status: "local", reason })
  if (task.deleted) return local("deleted")
  if (task.account === null) return local(task.unowned ?? "signedOut")
  if (policy === undefined) return local("policyUnknown")
  const { account, routes, unsharedTasks, epochs } = policy
  if (account === null) return local("signedOut")
  if (account.id !== task.account) return local("otherAccount")
  if (account.device === null) return local("syncOff")
  if (account.halt !== null) return local(account.halt)
  const shared = routes.some(({ id }) => id === task.route) && !unsharedTasks.includes(task.id)
  const stamp = {
    deviceEpoch: account.deviceEpoch,
    projectEpoch: epochs[task.project] ?? 0,
    taskEpoch: epochs[task.id] ?? 0,
    route: shared ? task.route : null,
  }
  return { status: "pending", device: account.device, stamp }
}

/** `subjects` are the ids of the task, of its project, and of the project that it works in now. */
export const isExcluded = (
  policy: Pick<CapturePolicy, "excluded" | "excludedFolders">,
  subjects: ReadonlyArray<string>,
  folder: string,
): boolean =>
  subjects.some((id) => policy.excluded.includes(id)) ||
  policy.excludedFolders.some((excluded) => isInside(folder, excluded))

/** A Codex that is still running keeps firing the hooks that it loaded before they were removed. */
export const isFromDisabledHome = ({ homes }: CapturePolicy, transcript: string): boolean =>
  homes.some(({ path, since }) => since === null && isInside(transcript, `${path}/sessions`))

/** The place of a turn not seen before. A prompt opens the latest turn, whatever the clock says. */
export const turnOrderOf = (turn: { startedAt: number; byPrompt: boolean }, previous: number | undefined): number =>
  turn.byPrompt && previous !== undefined ? Math.max(turn.startedAt, previous + 1) : turn.startedAt
