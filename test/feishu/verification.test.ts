import * as Option from "effect/Option"
import * as Redacted from "effect/Redacted"
import { describe, expect, it } from "vitest"
import { decrypt, verify } from "../../src/feishu/verification.ts"
import { encrypt, signatureHeaders } from "../support/feishuCrypto.ts"

const secrets = { encryptKey: Redacted.make("key"), verificationToken: Redacted.make("token") }
const event = (token = "token") => JSON.stringify({ header: { event_type: "kind", token }, event: { text: "你好" } })
const challenge = (token = "token") => JSON.stringify({ type: "url_verification", challenge: "echo", token })
const sealed = (plain: string, key = "key") => JSON.stringify({ encrypt: encrypt(key, plain) })
const unsigned = (body: string) => verify(secrets, { body: Buffer.from(body), headers: {} })
const signed = (body: string, key = "key", over = body) =>
  verify(secrets, { body: Buffer.from(body), headers: signatureHeaders(key, over) })

describe("webhook verification", () => {
  it("decrypts Feishu's published example", () => {
    const plain = decrypt(Redacted.make("test key"), "P37w+VZImNgPEO1RBhJ6RtKl7n6zymIbEG1pReEzghk=")
    expect(plain).toEqual(Option.some("hello world"))
  })

  it("accepts a signed event, encrypted or not, however its JSON is spaced", () => {
    for (const body of [sealed(event()), event(), JSON.stringify(JSON.parse(event()), null, 3)]) {
      expect(signed(body)).toMatchObject({ _tag: "Event", type: "kind", event: { text: "你好" } })
    }
  })

  it("answers an unsigned challenge that has the token", () => {
    for (const body of [challenge(), sealed(challenge())]) {
      expect(unsigned(body)).toMatchObject({ _tag: "Challenge", challenge: "echo" })
    }
  })

  it.each([
    ["a plain event with no signature", () => unsigned(event())],
    ["an encrypted event with no signature", () => unsigned(sealed(event()))],
    ["a signature by another key", () => signed(event(), "other")],
    ["a body changed after signing", () => signed(`${event()} `, "key", event())],
    ["a signed event with the wrong token", () => signed(sealed(event("other")))],
    ["a challenge with the wrong token", () => unsigned(sealed(challenge("")))],
    ["unsigned ciphertext with bad padding", () => unsigned(sealed(challenge(), "other"))],
    ["unsigned ciphertext that is no JSON", () => unsigned(sealed("words"))],
  ])("refuses %s", (_, verdict) => expect(verdict()._tag).toBe("Unauthenticated"))

  it.each(["", "{", "null", "7", "[]", '{"encrypt":"x"}', '{"header":{}}'])("calls a signed %j malformed", (body) =>
    expect(signed(body)._tag).toBe("Malformed"),
  )
})
