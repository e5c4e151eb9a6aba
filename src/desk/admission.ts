/** The desk can run code on this machine, so neither another site nor another user of the machine may reach it. */
import { sameSecret } from "../domain/digest.ts"

export interface Visit {
  readonly url: URL
  readonly host: string | undefined
  readonly origin: string | undefined
  readonly authorization: string | undefined
}

/** Any port will do, so that a forwarded one works. A name that was made to point here will not. */
const LOOPBACK = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/

export const admit = (
  { url, host = "", origin, authorization }: Visit,
  token: string,
): "foreign" | "page" | "noToken" | "api" => {
  if (!LOOPBACK.test(host) || (origin !== undefined && origin !== `http://${host}`)) return "foreign"
  if (!/^\/api(\/|$)/.test(url.pathname)) return "page"
  // An event stream can carry no header.
  const given = authorization?.replace(/^Bearer /, "") ?? url.searchParams.get("token") ?? ""
  return sameSecret(given, token) ? "api" : "noToken"
}
