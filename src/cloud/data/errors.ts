import * as Schema from "effect/Schema"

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
