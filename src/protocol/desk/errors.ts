import * as HttpApiSchema from "@effect/platform/HttpApiSchema"
import * as Schema from "effect/Schema"

export const Bilingual = Schema.Struct({ en: Schema.String, zh: Schema.String })
export type Bilingual = typeof Bilingual.Type

/** An expected failure, already in words. `code` is its tag, as in the CLI's JSON. */
export class Refused extends Schema.TaggedError<Refused>()(
  "Refused",
  { code: Schema.String, words: Bilingual },
  HttpApiSchema.annotations({ status: 409 }),
) {}

/** The token is missing, or is from an earlier run of the host. */
export class TokenRequired extends Schema.TaggedError<TokenRequired>()(
  "TokenRequired",
  {},
  HttpApiSchema.annotations({ status: 401 }),
) {}
