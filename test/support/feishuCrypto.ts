/** Ids, encryption and signatures as Feishu makes them. */
import { createCipheriv, createHash, randomBytes } from "node:crypto"

export const newId = (prefix: string) => `${prefix}_${randomBytes(16).toString("hex")}`

export const encrypt = (key: string, plain: string): string => {
  const iv = randomBytes(16)
  const cipher = createCipheriv("aes-256-cbc", createHash("sha256").update(key).digest(), iv)
  return Buffer.concat([iv, cipher.update(plain), cipher.final()]).toString("base64")
}

export const signatureHeaders = (key: string, body: string): Record<string, string> => {
  const timestamp = String(Math.floor(Date.now() / 1000))
  const nonce = randomBytes(8).toString("hex")
  return {
    "x-lark-request-timestamp": timestamp,
    "x-lark-request-nonce": nonce,
    "x-lark-signature": createHash("sha256").update(`${timestamp}${nonce}${key}${body}`).digest("hex"),
  }
}
