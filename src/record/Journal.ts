import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Handle } from "../domain/ids.ts"
import { TaskId } from "../domain/recordIds.ts"
import type { LocalReason } from "../domain/stamping.ts"
import type { Task, TaskEvent } from "../protocol/reads.ts"

export class UnknownTask extends Schema.TaggedError<UnknownTask>()("UnknownTask", { typed: Schema.String }) {}

export class AmbiguousTask extends Schema.TaggedError<AmbiguousTask>()("AmbiguousTask", {
  typed: Schema.String,
  candidates: Schema.Array(TaskId),
}) {}

export class UnknownProject extends Schema.TaggedError<UnknownProject>()("UnknownProject", { typed: Schema.String }) {}

/** The cursor did not come from this listing of the journal. */
export class UnknownCursor extends Schema.TaggedError<UnknownCursor>()("UnknownCursor", {}) {}

/** A task of no account has an empty `owner` and `ownerId`. */
export interface LocalTask extends Task {
  readonly handle: Handle | null
  /** Why its latest event was not queued for upload. Null if it was. */
  readonly staysLocal: LocalReason | null
}

export interface Paging {
  readonly limit?: number | undefined
  readonly cursor?: string | undefined
}

export interface LocalTaskQuery extends Paging {
  readonly search?: string | undefined
  /** A project's alias, id or folder. */
  readonly project?: string | undefined
}

export interface LocalTaskPage {
  readonly tasks: ReadonlyArray<LocalTask>
  readonly next: string | null
}

export interface LocalEventPage {
  readonly task: LocalTask
  readonly events: ReadonlyArray<TaskEvent>
  readonly next: string | null
  /** Goes on after the last event here, also on the last page. */
  readonly tail: string | null
}

/** What this machine has captured. A task of any account but the active one looks as if it did not exist. */
export class Journal extends Context.Tag("ally/Journal")<
  Journal,
  {
    /** Newest activity first. */
    readonly tasks: (query: LocalTaskQuery) => Effect.Effect<LocalTaskPage, UnknownProject | UnknownCursor | SqlError>
    /** The task with this id, or the only one whose id begins so. */
    readonly resolve: (typed: string) => Effect.Effect<TaskId, UnknownTask | AmbiguousTask | SqlError>
    /** A task's events in turn order. `typed` is as for `resolve`. */
    readonly events: (
      typed: string,
      paging: Paging,
    ) => Effect.Effect<LocalEventPage, UnknownTask | AmbiguousTask | UnknownCursor | SqlError>
    /** Removes a task's text, queued events included. It keeps its account, and its later events stay local. */
    readonly forget: (task: TaskId) => Effect.Effect<void, SqlError>
  }
>() {}
