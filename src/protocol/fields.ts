import type { Redacted } from "effect/Redacted"
import * as Schema from "effect/Schema"
import { LIMITS } from "../domain/event.ts"
import { TaskId } from "../domain/recordIds.ts"

/** Every id in the API is 32 hex digits. */
export const wireId = <Id extends string>(id: Schema.Schema<Id, string>): Schema.Schema<Id, string> =>
  id.pipe(Schema.pattern(/^[0-9a-f]{32}$/))

// An upload has a thousand labels and counts to decode, and a declaration is far quicker than a filter.

/** A short label that a person chose: a device's name, a project's alias, a branch. */
export const Label: Schema.Schema<string> = Schema.declare(
  (text): text is string =>
    typeof text === "string" &&
    text.length > 0 &&
    text.length <= LIMITS.nameCharacters &&
    !/[\p{Cc}\p{Cs}]/u.test(text),
  {
    description: `a string of 1 to ${LIMITS.nameCharacters} characters on one line`,
    jsonSchema: { type: "string", minLength: 1, maxLength: LIMITS.nameCharacters },
  },
)

export const countBelow = (limit: number): Schema.Schema<number> =>
  Schema.declare(
    (count): count is number => typeof count === "number" && Number.isInteger(count) && count >= 0 && count < limit,
    {
      jsonSchema: { type: "integer", minimum: 0, exclusiveMaximum: limit },
    },
  )

export const Count: Schema.Schema<number> = countBelow(2 ** 53)

/** A task's id, or a start of it that fits one task, of at least six digits. */
export const TaskRef: Schema.Schema<TaskId, string> = TaskId.pipe(Schema.pattern(/^[0-9a-f]{6,32}$/))

/** ISO 8601, in UTC. */
export const Time: Schema.Schema<string> = Schema.String.annotations({
  jsonSchema: { type: "string", format: "date-time" },
})

export const Secret: Schema.Schema<Redacted, string> = Schema.Redacted(Schema.String.pipe(Schema.maxLength(1024)))
