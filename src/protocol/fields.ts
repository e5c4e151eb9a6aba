import type { Redacted } from "effect/Redacted"
import * as Schema from "effect/Schema"
import { LIMITS, storable } from "../domain/event.ts"
import { TaskId } from "../domain/recordIds.ts"

/** Every id in the API is 32 hex digits. */
export const wireId = <Id extends string>(id: Schema.Schema<Id, string>): Schema.Schema<Id, string> =>
  id.pipe(Schema.pattern(/^[0-9a-f]{32}$/))

/** A short label that a person chose: a device's name, a project's alias, a branch. */
export const Label: Schema.Schema<string> = Schema.String.pipe(
  Schema.minLength(1),
  Schema.maxLength(LIMITS.nameCharacters),
  Schema.filter((text) => text === storable(text) && !/\p{Cc}/u.test(text), { jsonSchema: {} }),
)

/** A task's id, or a start of it that fits one task, of at least six digits. */
export const TaskRef: Schema.Schema<TaskId, string> = TaskId.pipe(Schema.pattern(/^[0-9a-f]{6,32}$/))

export const Count: Schema.Schema<number> = Schema.Int.pipe(Schema.nonNegative())

/** ISO 8601, in UTC. */
export const Time: Schema.Schema<string> = Schema.String.annotations({
  jsonSchema: { type: "string", format: "date-time" },
})

export const Secret: Schema.Schema<Redacted, string> = Schema.Redacted(Schema.String.pipe(Schema.maxLength(1024)))
