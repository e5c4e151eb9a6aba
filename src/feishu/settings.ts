/** Reads what people paste from Feishu's developer console. */
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { foldTyped } from "../domain/text.ts"

export const Language = Schema.Literal("zh", "en")
export type Language = typeof Language.Type

/** How often a progress card is updated. Each update is one call of the tenant's monthly quota. */
export const Progress = Schema.Literal("sparing", "lively")
export type Progress = typeof Progress.Type

export class InvalidFeishuSetting extends Schema.TaggedError<InvalidFeishuSetting>()("InvalidFeishuSetting", {
  message: Schema.String,
}) {}

const invalid = (message: string): Either.Either<never, InvalidFeishuSetting> =>
  Either.left(new InvalidFeishuSetting({ message }))

const feishu = "https://open.feishu.cn"
const lark = "https://open.larksuite.com"

/** `feishu`, `lark`, or the address of a private deployment. The app secret goes there, so never in the clear. */
export const readDomain = (typed: string): Either.Either<string, InvalidFeishuSetting> => {
  const domain = foldTyped(typed)
  if (domain === "feishu") return Either.right(feishu)
  if (domain === "lark") return Either.right(lark)
  const url = URL.canParse(domain) ? new URL(domain) : undefined
  const local = url?.protocol === "http:" && ["127.0.0.1", "[::1]", "localhost"].includes(url.hostname)
  return url?.protocol === "https:" || local
    ? Either.right(url.origin)
    : invalid("--domain takes `feishu`, `lark` or an https:// address. Plain http:// works only for this machine.")
}

/** Where apps are created: beside the API on Feishu and Lark, and at the same address on any other deployment. */
export const accountsHost = (origin: string): string => new URL(origin).host.replace(/^open\./, "accounts.")

/** Someone on Lark can scan Feishu's code, and the app then lives on Lark. */
export const originFor = (brand: string | undefined, asked: string): string =>
  brand === "lark" && asked === feishu ? lark : asked

export const defaultLanguage = (origin: string): Language => (origin === lark ? "en" : "zh")

const readId =
  (prefix: string, advice: string) =>
  (typed: string): Either.Either<string, InvalidFeishuSetting> => {
    const id = typed.normalize("NFKC").replace(/[\s`"'\p{Default_Ignorable_Code_Point}]/gu, "")
    return id.startsWith(prefix) && /^[\w-]{4,128}$/.test(id) ? Either.right(id) : invalid(advice)
  }

export const readAppId: (typed: string) => Either.Either<string, InvalidFeishuSetting> = readId(
  "cli_",
  "An app id starts with `cli_`. Copy it from Credentials & Basic Info in the developer console.",
)

export const readOpenId: (typed: string) => Either.Either<string, InvalidFeishuSetting> = readId(
  "ou_",
  "An open id starts with `ou_`. To let someone in without knowing theirs, run `ally feishu pair`.",
)
