import * as Schema from "effect/Schema"

export class DatabaseUnreadable extends Schema.TaggedError<DatabaseUnreadable>()("DatabaseUnreadable", {
  database: Schema.String,
  reason: Schema.String,
}) {}

export class DatabaseTooNew extends Schema.TaggedError<DatabaseTooNew>()("DatabaseTooNew", {
  database: Schema.String,
  version: Schema.Number,
  supported: Schema.Number,
}) {}

export class DatabaseNotLive extends Schema.TaggedError<DatabaseNotLive>()("DatabaseNotLive", {
  database: Schema.String,
  standing: Schema.Literal("backup", "moved"),
}) {}

/** The driver's own words for a failure, such as "database or disk is full". */
export const rootReason = (error: unknown): string =>
  error instanceof Error ? (error.cause === undefined ? error.message : rootReason(error.cause)) : String(error)

export const NO_SSLMODE = "it is on another machine, and its URL has no sslmode"
