/** What an author shares, and the trail of who granted or ended what. */
import * as Schema from "effect/Schema"
import { ProjectId, TaskId } from "../domain/recordIds.ts"
import { Role } from "../domain/teamRules.ts"
import { Time } from "./fields.ts"
import { TeamName } from "./teams.ts"

export const ProjectShare = Schema.Struct({
  project: ProjectId,
  alias: Schema.String,
  device: Schema.String,
  team: TeamName,
  /** False once the project's new tasks go to another team. Its earlier tasks stay with this one. */
  takesNewTasks: Schema.Boolean,
  taskCount: Schema.Number,
})
export type ProjectShare = typeof ProjectShare.Type

export const TaskShare = Schema.Struct({
  task: TaskId,
  title: Schema.String,
  team: TeamName,
  /** By one of the team's admins. The team then sees none of it. */
  hidden: Schema.Boolean,
  sharedEvents: Schema.Number,
  eventCount: Schema.Number,
})
export type TaskShare = typeof TaskShare.Type

/** A task that its project's share covers is counted there, unless it was hidden. */
export const Shares = Schema.Struct({ projects: Schema.Array(ProjectShare), tasks: Schema.Array(TaskShare) })
export type Shares = typeof Shares.Type

/** `lapsed` is with its author's membership, and `suspended` because the server was restored or the author disabled. */
export const ShareEnding = Schema.Literal("revoked", "hidden", "deleted", "lapsed", "suspended")
export type ShareEnding = typeof ShareEnding.Type

export const AuditAction = Schema.Literal(
  ...ShareEnding.literals,
  "shared",
  "rerouted",
  "created",
  "invited",
  "inviteRevoked",
  "joined",
  "left",
  "removed",
  "roleChanged",
  "dissolved",
)
export type AuditAction = typeof AuditAction.Type

/** It holds ids, names and counts, and never a task's text. */
export const AuditEntry = Schema.Struct({
  at: Time,
  action: AuditAction,
  actor: Schema.String,
  /** Whose share or membership it is about. */
  subject: Schema.NullOr(Schema.String),
  team: TeamName,
  task: Schema.NullOr(TaskId),
  project: Schema.NullOr(ProjectId),
  projectAlias: Schema.NullOr(Schema.String),
  role: Schema.NullOr(Role),
  eventCount: Schema.NullOr(Schema.Number),
}).annotations({ identifier: "AuditEntry" })
export type AuditEntry = typeof AuditEntry.Type

/** Newest first. */
export const AuditPage = Schema.Struct({ entries: Schema.Array(AuditEntry), next: Schema.NullOr(Schema.String) })
export type AuditPage = typeof AuditPage.Type
