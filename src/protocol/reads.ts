/** What a reader asks for and gets. Without `team`, every read is of the caller's own record. */
import * as Schema from "effect/Schema"
import { EventKind, LIMITS } from "../domain/event.ts"
import { DeviceId, EventId, ProjectId, TaskId, TeamId, UserId } from "../domain/recordIds.ts"
import { TaskState } from "../domain/taskSummary.ts"
import { Time, wireId } from "./fields.ts"
import { TeamName } from "./teams.ts"

/** Text around a match. `matches` are `[start, end)` offsets into `text`, in UTF-16 units. */
export const Snippet = Schema.Struct({
  text: Schema.String,
  matches: Schema.Array(Schema.Tuple(Schema.Number, Schema.Number)),
})
export type Snippet = typeof Snippet.Type

export const Task = Schema.Struct({
  id: TaskId,
  title: Schema.String,
  preview: Schema.String,
  project: Schema.String,
  projectId: ProjectId,
  branch: Schema.NullOr(Schema.String),
  device: Schema.String,
  owner: Schema.String,
  ownerId: UserId,
  state: TaskState,
  eventCount: Schema.Number,
  /** When the server last received an event that this reader sees. */
  lastActiveAt: Time,
  /** The team that can see some or all of it now. */
  sharedWith: Schema.NullOr(TeamName),
  /** Only in search results. */
  snippet: Schema.optional(Snippet),
}).annotations({ identifier: "Task" })
export type Task = typeof Task.Type

export const TaskEvent = Schema.Struct({
  id: EventId,
  kind: EventKind,
  text: Schema.String,
  cut: Schema.Boolean,
  /** Counts the turns that this reader sees, from 1. */
  turn: Schema.Number,
  occurredAt: Time,
  receivedAt: Time,
  /** The device's clock was off when it sent this, so `occurredAt` may be too. */
  clockSkewed: Schema.Boolean,
}).annotations({ identifier: "TaskEvent" })
export type TaskEvent = typeof TaskEvent.Type

export const Project = Schema.Struct({
  id: ProjectId,
  alias: Schema.String,
  owner: Schema.String,
  device: Schema.String,
  deviceId: DeviceId,
  taskCount: Schema.Number,
}).annotations({ identifier: "Project" })
export type Project = typeof Project.Type

const Cursor = Schema.String.pipe(Schema.maxLength(1000))

export const ScopeQuery = Schema.Struct({ team: Schema.optional(wireId(TeamId)) })

const PageSize = Schema.Int.pipe(Schema.between(1, LIMITS.pageSize))

export const PageQuery = Schema.Struct({
  ...ScopeQuery.fields,
  limit: Schema.optional(Schema.compose(Schema.NumberFromString, PageSize)),
  cursor: Schema.optional(Cursor),
})
export type PageQuery = typeof PageQuery.Type

export const TaskQuery = Schema.Struct({
  ...PageQuery.fields,
  project: Schema.optional(wireId(ProjectId)),
  member: Schema.optional(wireId(UserId)),
})
export type TaskQuery = typeof TaskQuery.Type

export const SearchQuery = Schema.Struct({
  ...TaskQuery.fields,
  limit: Schema.optional(PageSize),
  search: Schema.String.pipe(Schema.maxLength(LIMITS.nameCharacters)),
})
export type SearchQuery = typeof SearchQuery.Type

/** Newest activity first; in a search, newest match first. */
export const TaskPage = Schema.Struct({
  tasks: Schema.Array(Task),
  next: Schema.NullOr(Schema.String),
  /** A feed cursor from just before this page was read. */
  changes: Schema.String,
})
export type TaskPage = typeof TaskPage.Type

/** In turn order. */
export const EventPage = Schema.Struct({
  task: Task,
  events: Schema.Array(TaskEvent),
  next: Schema.NullOr(Schema.String),
  /** Goes on after the last event here, also on the last page. */
  tail: Schema.NullOr(Schema.String),
  changes: Schema.String,
})
export type EventPage = typeof EventPage.Type

export const FeedQuery = Schema.Struct({ ...ScopeQuery.fields, cursor: Cursor })
export type FeedQuery = typeof FeedQuery.Type

/** References only, in commit order. A task that changed several times is named once. */
export const Changes = Schema.Struct({
  changes: Schema.Array(Schema.Struct({ task: TaskId, removed: Schema.Boolean })),
  cursor: Schema.String,
  more: Schema.Boolean,
})
export type Changes = typeof Changes.Type
