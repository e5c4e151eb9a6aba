/** How people name devices, projects and tasks: by a label that they chose, or by the start of an id. */
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { LIMITS, storable } from "./event.ts"
import { foldTyped, oneLine } from "./text.ts"

export class InvalidLabel extends Schema.TaggedError<InvalidLabel>()("InvalidLabel", {
  what: Schema.String,
  limit: Schema.Number,
}) {}

export const shortId = (id: string): string => id.slice(0, 8)

/** What was typed, if it can be an id or enough of one. */
export const idPrefix = (typed: string): string | undefined => /^[0-9a-f]{6,32}$/.exec(foldTyped(typed))?.[0]

/** Everything that `typed` may mean. Choosing among several is left to the person. */
export const fitting = <A extends { readonly id: string }>(
  all: ReadonlyArray<A>,
  typed: string,
  nameOf: (each: A) => string,
): ReadonlyArray<A> => {
  const prefix = idPrefix(typed)
  return all.filter((each) => foldTyped(nameOf(each)) === foldTyped(typed) || (prefix && each.id.startsWith(prefix)))
}

/** A label that a person typed, on one line. */
export const typedLabel = (what: string, typed: string): Either.Either<string, InvalidLabel> => {
  const label = oneLine(storable(typed), Infinity)
  const limit = LIMITS.nameCharacters
  return label === "" || label.length > limit ? Either.left(new InvalidLabel({ what, limit })) : Either.right(label)
}

/** A folder's or branch's name as the API takes it. A character may take two of a label's UTF-16 units. */
export const asLabel = (name: string): string => oneLine(storable(name), LIMITS.nameCharacters / 2)
