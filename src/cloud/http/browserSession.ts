/** A browser keeps its token in a cookie that script cannot read, and that no other page can use for a change. */
import * as HttpApiBuilder from "@effect/platform/HttpApiBuilder"
import * as HttpApiSecurity from "@effect/platform/HttpApiSecurity"
import { HttpServerRequest } from "@effect/platform/HttpServerRequest"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { READER_HEADER, type Session, type User } from "../../protocol/accounts.ts"
import { InvalidRequest } from "../../protocol/errors.ts"

const cookie = HttpApiSecurity.apiKey({ in: "cookie", key: "ally_session" })

/** Another origin can send the header only after a preflight, which this server never grants. */
const refuseForgery: Effect.Effect<void, InvalidRequest, HttpServerRequest> = Effect.flatMap(
  HttpServerRequest,
  ({ method, headers }) =>
    method === "GET" || READER_HEADER in headers
      ? Effect.void
      : new InvalidRequest({ problem: `A change by cookie needs the header ${READER_HEADER}` }),
)

/** The browser's Origin says whether it came by HTTPS, which a proxy in between would hide. */
const setCookie = (token: Redacted.Redacted | "", maxAge: number): Effect.Effect<void, never, HttpServerRequest> =>
  Effect.flatMap(HttpServerRequest, ({ headers }) =>
    HttpApiBuilder.securitySetCookie(cookie, token, {
      httpOnly: true,
      sameSite: "strict",
      secure: !headers["origin"]?.startsWith("http://"),
      path: "/v1",
      maxAge,
    }),
  )

const cookieToken = ({ cookies, headers }: HttpServerRequest): string | undefined =>
  "authorization" in headers ? undefined : cookies[cookie.key]

export const presentedToken = (
  bearer: Redacted.Redacted,
): Effect.Effect<Redacted.Redacted, InvalidRequest, HttpServerRequest> =>
  Effect.flatMap(Effect.map(HttpServerRequest, cookieToken), (token) =>
    token === undefined ? Effect.succeed(bearer) : Effect.as(refuseForgery, Redacted.make(token)),
  )

const COOKIE_MILLIS = 30 * 24 * 60 * 60 * 1000

/** Signing in is a change too: another page must not sign the browser in to an account of its choosing. */
export const intoCookie = <E, R>(
  start: Effect.Effect<Pick<Session, "token" | "user">, E, R>,
): Effect.Effect<User, E | InvalidRequest, R | HttpServerRequest> =>
  Effect.zipRight(refuseForgery, start).pipe(
    Effect.flatMap(({ token, user }) => Effect.as(setCookie(token, COOKIE_MILLIS), user)),
  )

export const dropCookie: Effect.Effect<void, never, HttpServerRequest> = Effect.flatMap(HttpServerRequest, (request) =>
  cookieToken(request) === undefined ? Effect.void : setCookie("", 0),
)
