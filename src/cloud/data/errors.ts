import type { SqlError } from "@effect/sql/SqlError"
import type { Effect } from "effect/Effect"
import * as Schema from "effect/Schema"
import type { DatabaseNotLive, DatabaseTooNew, DatabaseUnreadable } from "../../sql/errors.ts"
import type { CopyNotWritten } from "../../sql/snapshot.ts"

export class NoServerDatabase extends Schema.TaggedError<NoServerDatabase>()("NoServerDatabase", {
  database: Schema.String,
}) {}

/** The job is one for SQLite, and PostgreSQL has its own tools for it. */
export class UsePostgresTools extends Schema.TaggedError<UsePostgresTools>()("UsePostgresTools", {
  job: Schema.Literal("backup", "restore", "copy"),
  database: Schema.String,
}) {}

export class BackupExists extends Schema.TaggedError<BackupExists>()("BackupExists", { file: Schema.String }) {}

export class DatabaseInUse extends Schema.TaggedError<DatabaseInUse>()("DatabaseInUse", { database: Schema.String }) {}

export class TargetNotEmpty extends Schema.TaggedError<TargetNotEmpty>()("TargetNotEmpty", {
  database: Schema.String,
  table: Schema.String,
}) {}

export class CopyDiffers extends Schema.TaggedError<CopyDiffers>()("CopyDiffers", { table: Schema.String }) {}

export type DataFailure =
  NoServerDatabase | UsePostgresTools | BackupExists | DatabaseInUse | TargetNotEmpty | CopyDiffers

/** Work on a whole database, which opens and closes it by itself. */
export type DataJob<A> = Effect<
  A,
  DataFailure | CopyNotWritten | DatabaseUnreadable | DatabaseTooNew | DatabaseNotLive | SqlError
>
