import type { Redacted } from "effect/Redacted"
import * as Schema from "effect/Schema"
import { LIMITS } from "../domain/event.ts"
import { TaskId } from "../domain/recordIds.ts"

/** Every id in the API is 32 hex digits. */
export const wireId = <Id extends string>(id: Schema.Schema<Id, string>): Schema.Schema<Id, string> =>
  id.pipe(Schema.pattern(/^[0-9a-f]{32}$/))

/** A short label that a person chose: a device's name, a project's alias, a branch. */
export const Label: Schema.Schema<string> = Schema.String.pipe(
  Schema.filter((text) => text.length > 0 && text.length <= LIMITS.nameCharacters && !/[\p{Cc}\p{Cs}]/u.test(text), {
    jsonSchema: { minLength: 1, maxLength: LIMITS.nameCharacters },
  }),
)

/** A task's id, or a start of it that fits one task, of at least six digits. */
export const TaskRef: Schema.Schema<TaskId, string> = TaskId.pipe(Schema.pattern(/^[0-9a-f]{6,32}$/))

/** One filter and not a stack of them, since an upload has hundreds of these to decode. */
export const countBelow = (limit: number): Schema.Schema<number> =>
  Schema.Number.pipe(
    Schema.filter((count) => Number.isInteger(count) && count >= 0 && count < limit, {
      jsonSchema: { type: "integer", minimum: 0, exclusiveMaximum: limit },
    }),
  )

export const Count: Schema.Schema<number> = countBelow(2 ** 53)

/** ISO 8601, in UTC. */
export const Time: Schema.Schema<string> = Schema.String.annotations({
  jsonSchema: { type: "string", format: "date-time" },
})

export const Secret: Schema.Schema<Redacted, string> = Schema.Redacted(Schema.String.pipe(Schema.maxLength(1024)))
