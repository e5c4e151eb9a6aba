/** What a new account's name and password must be. */
import { foldTyped } from "./text.ts"

export const isUserName = (typed: string): boolean =>
  /^[\p{L}\p{N}][\p{L}\p{M}\p{N}._@+-]{0,63}$/u.test(foldTyped(typed))

export const PASSWORD_LENGTH = { shortest: 8, longest: 256 } as const

/** The same password must fit when an input method makes it full-width, or a file adds a BOM or a line end. */
export const passwordAsMeant = (typed: string): string => typed.normalize("NFKC").trim()

export const isPassword = (typed: string): boolean => {
  const { length } = Array.from(passwordAsMeant(typed))
  return length >= PASSWORD_LENGTH.shortest && length <= PASSWORD_LENGTH.longest
}
