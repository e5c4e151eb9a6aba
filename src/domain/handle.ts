import * as Effect from "effect/Effect"
import * as Random from "effect/Random"
import { Handle } from "./ids.ts"
import { foldTyped } from "./text.ts"

// No 0/o or 1/l/i. One digit keeps a handle from spelling a word such as "force", and a leading letter from being a number.
const LETTERS = "abcdefghjkmnpqrstuvwxyz"
const DIGITS = "23456789"

const pick = (alphabet: string): Effect.Effect<string> =>
  Effect.map(Random.nextIntBetween(0, alphabet.length), (index) => alphabet.charAt(index))

/** Four characters at first, growing to six as `collisions` show that the short ones are running out. */
export const randomHandle = (collisions: number): Effect.Effect<Handle> => {
  const rest = Array.from({ length: Math.min(2 + Math.floor(collisions / 3), 4) }, () => pick(LETTERS + DIGITS))
  return Effect.map(Effect.all([pick(LETTERS), pick(DIGITS), ...rest]), (characters) =>
    Handle.make(characters.join("")),
  )
}

/** What a pasted handle means: case, width, spaces, quotes and a sentence's closing mark do not count. */
export const readHandle = (typed: string): Handle => Handle.make(foldTyped(typed).replace(/[\s`<>\p{P}]/gu, ""))
