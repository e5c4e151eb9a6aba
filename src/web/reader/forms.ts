/** Reads what was typed, or refuses it in words. */
import * as Either from "effect/Either"
import * as Redacted from "effect/Redacted"
import { isPassword, isUserName, PASSWORD_LENGTH } from "../../domain/credentials.ts"
import { typedLabel } from "../../domain/naming.ts"
import { field } from "../kit/Field.tsx"
import { Unfit } from "./failures.ts"

export const label = (form: FormData, name: string): string =>
  Either.getOrThrowWith(
    typedLabel(name, field(form, name)),
    ({ limit }) => new Unfit({ en: `A name has 1 to ${limit} characters.`, zh: `名称须为 1 至 ${limit} 个字符。` }),
  )

export const secret = (form: FormData, name: string): Redacted.Redacted => Redacted.make(field(form, name))

export const newUserName = (form: FormData, name: string): string => {
  if (isUserName(field(form, name))) return label(form, name)
  throw new Unfit({
    en: "A user name has up to 64 letters, digits and . _ @ + -, and begins with a letter or digit.",
    zh: "用户名最多 64 个字符，可用文字、数字和 . _ @ + -，并以文字或数字开头。",
  })
}

export const newPassword = (form: FormData, name: string): Redacted.Redacted => {
  if (isPassword(field(form, name))) return secret(form, name)
  const { shortest, longest } = PASSWORD_LENGTH
  throw new Unfit({
    en: `A password has ${shortest} to ${longest} characters.`,
    zh: `密码须为 ${shortest} 至 ${longest} 个字符。`,
  })
}
