import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { foldWidth } from "./text.ts"

/** It holds no copy of the address, which may carry a password. */
export class InvalidServerAddress extends Schema.TaggedError<InvalidServerAddress>()("InvalidServerAddress", {
  problem: Schema.Literal("malformed", "plainHttp", "extras"),
}) {}

/** Takes a socket's address or a URL's host name. */
export const isLoopback = (host: string): boolean => /^((::ffff:)?127(\.\d+){3}|::1|\[::1\]|localhost)$/.test(host)

/** A server's address in its one stored form. Without a scheme it is HTTPS, or HTTP on this machine. */
export const serverAddress = (typed: string): Either.Either<string, InvalidServerAddress> => {
  const refuse = (problem: InvalidServerAddress["problem"]) => Either.left(new InvalidServerAddress({ problem }))
  const text = foldWidth(typed).trim()
  const hasScheme = text.includes("://")
  const url = URL.parse(hasScheme ? text : `http://${text}`)
  if (url === null || !["http:", "https:"].includes(url.protocol)) return refuse("malformed")
  if (url.username || url.password || url.search || url.hash) return refuse("extras")
  if (url.protocol === "http:" && !isLoopback(url.hostname)) {
    return hasScheme ? refuse("plainHttp") : serverAddress(`https://${text}`)
  }
  return Either.right(url.origin + url.pathname.replace(/(?<!\/)\/+$/, ""))
}
