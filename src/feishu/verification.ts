/**
 * Decides whether a webhook request comes from Feishu.
 *
 * - An event needs both the signature over its raw bytes and the verification token.
 * - Feishu never signs a challenge, so a challenge needs only the token, and yields nothing but its own echo.
 * - Every unsigned request that fails gets the same verdict, so that decryption cannot be used as a padding oracle.
 */
import * as Data from "effect/Data"
import * as Option from "effect/Option"
import * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import { createDecipheriv, createHash, hash } from "node:crypto"
import { sameSecret } from "../domain/digest.ts"

export interface WebhookSecrets {
  readonly encryptKey: Redacted.Redacted
  readonly verificationToken: Redacted.Redacted
}

export interface WebhookRequest {
  readonly headers: Readonly<Record<string, string | undefined>>
  readonly body: Buffer
}

export type Verdict = Data.TaggedEnum<{
  Challenge: { readonly challenge: string }
  Event: { readonly type: string; readonly event: unknown }
  Malformed: {}
  Unauthenticated: {}
}>
export const Verdict: Data.TaggedEnum.Constructor<Verdict> = Data.taggedEnum<Verdict>()

const parseObject = Schema.decodeOption(Schema.parseJson(Schema.Object))
const isEncrypted = Schema.is(Schema.Struct({ encrypt: Schema.String }))
const isChallenge = Schema.is(
  Schema.Struct({ type: Schema.Literal("url_verification"), challenge: Schema.String, token: Schema.String }),
)
const isEvent = Schema.is(
  Schema.Struct({ header: Schema.Struct({ event_type: Schema.String, token: Schema.String }), event: Schema.Object }),
)

export const decrypt: (key: Redacted.Redacted, base64: string) => Option.Option<string> = Option.liftThrowable(
  (key: Redacted.Redacted, base64: string) => {
    const bytes = Buffer.from(base64, "base64")
    const decipher = createDecipheriv(
      "aes-256-cbc",
      hash("sha256", Redacted.value(key), "buffer"),
      bytes.subarray(0, 16),
    )
    return Buffer.concat([decipher.update(bytes.subarray(16)), decipher.final()]).toString()
  },
)

const isSigned = (key: Redacted.Redacted, { headers, body }: WebhookRequest): boolean => {
  const expected = createHash("sha256")
    .update(headers["x-lark-request-timestamp"] ?? "")
    .update(headers["x-lark-request-nonce"] ?? "")
    .update(Redacted.value(key))
    .update(body)
    .digest("hex")
  return sameSecret(headers["x-lark-signature"] ?? "", expected)
}

export const verify = ({ encryptKey, verificationToken }: WebhookSecrets, request: WebhookRequest): Verdict => {
  const outer = Option.getOrUndefined(parseObject(request.body.toString()))
  if (outer === undefined) return Verdict.Malformed()

  const payload = isEncrypted(outer)
    ? decrypt(encryptKey, outer.encrypt).pipe(Option.flatMap(parseObject), Option.getOrUndefined)
    : outer
  const ifToken = (token: string, verdict: Verdict): Verdict =>
    sameSecret(token, Redacted.value(verificationToken)) ? verdict : Verdict.Unauthenticated()

  if (isChallenge(payload)) return ifToken(payload.token, Verdict.Challenge({ challenge: payload.challenge }))
  if (!isSigned(encryptKey, request)) return Verdict.Unauthenticated()
  if (!isEvent(payload)) return Verdict.Malformed()
  return ifToken(payload.header.token, Verdict.Event({ type: payload.header.event_type, event: payload.event }))
}
