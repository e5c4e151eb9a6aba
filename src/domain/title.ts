import * as Either from "effect/Either"
import { InvalidTitle } from "./errors.ts"
import { oneLine } from "./text.ts"
import { TITLE_LIMIT } from "./thread.ts"

/** A title that a person gives is kept whole or refused; only those that Ally derives are cut. */
export const readTitle = (typed: string): Either.Either<string, InvalidTitle> => {
  const title = oneLine(typed, TITLE_LIMIT + 1)
  return title === "" || Array.from(title).length > TITLE_LIMIT
    ? Either.left(new InvalidTitle({ limit: TITLE_LIMIT }))
    : Either.right(title)
}
