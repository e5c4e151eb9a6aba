import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"

const Reason = Schema.Literal(
  /** The same call may succeed later. */
  "Unavailable",
  "TokenRejected",
  "TooLong",
  /** The tenant's content audit refused the text. */
  "Audited",
  /** The message replied to was withdrawn, or takes no replies. */
  "AnchorGone",
  /** No call succeeds until somebody mends the app's set-up. */
  "Misconfigured",
  /** Any other refusal of this one call. */
  "Refused",
)
type Reason = typeof Reason.Type

/** A failed call to Feishu. `reason` says what a caller can do about it, and `message` what a person can. */
export class FeishuError extends Schema.TaggedError<FeishuError>()("FeishuError", {
  reason: Reason,
  message: Schema.String,
  retryAfterSeconds: Schema.optional(Schema.Number),
}) {}

/** For a call that a person is waiting on. */
export const retryBriefly = <A, E>(call: Effect.Effect<A, E>): Effect.Effect<A, E> =>
  Effect.retry(call, {
    while: (error) => error instanceof FeishuError && error.reason === "Unavailable",
    schedule: Schedule.spaced("1 second"),
    times: 2,
  })

const reasons: Readonly<Record<number, Reason>> = {
  99991400: "Unavailable",
  230020: "Unavailable",
  230049: "Unavailable",
  99991663: "TokenRejected",
  99991665: "TokenRejected",
  230025: "TooLong",
  230022: "Audited",
  230028: "Audited",
  230011: "AnchorGone",
  230019: "AnchorGone",
  230050: "AnchorGone",
  230054: "AnchorGone",
  230071: "AnchorGone",
  230072: "AnchorGone",
  230110: "AnchorGone",
  230111: "AnchorGone",
}

const reconnect = "Run `ally feishu connect` with the values from the developer console."

const setUpFaults: Readonly<Record<number, string>> = {
  514: `Feishu refused the app id or secret. ${reconnect}`,
  10003: `Feishu does not know this app id. ${reconnect}`,
  10014: `Feishu refused the app secret. ${reconnect}`,
  230002: "The bot is not a member of the chat. Add it to the group again.",
  230006: "The app has no bot. Add the bot feature in the developer console and publish a version.",
  230013:
    "The app is not available to this person. Add them to its availability in the developer console and publish a version.",
  230018: "The group's settings keep the bot from posting. Ask the group's owner to allow it.",
  230027:
    "The app lacks a permission. Reading a quote in a group needs `im:message.group_msg`, and an external group needs external sharing. Add it in the developer console and publish a version.",
  230035: "The bot may not post in the chat. It is muted or blocked there, or the tenant forbids it.",
  99991403: "The tenant has used up this month's API calls. Raise the quota in the admin console, or wait.",
  99991672:
    "The app lacks a permission. Add `im:message:send_as_bot` and `im:message:readonly` in the developer console and publish a version.",
  1000040345: `Feishu refused the app id or secret. ${reconnect}`,
  1000040350: "The app has too many connections. Stop the other programs that use it.",
  1000040351: "The app belongs to the other domain. Run `ally feishu connect` with `--domain feishu` or `lark`.",
}

export const noAnswer = (origin: string): FeishuError =>
  new FeishuError({
    reason: "Unavailable",
    message: `No usable answer came from ${origin}. Check the network, and any proxy in HTTPS_PROXY or ALL_PROXY.`,
  })

/** Sorts a response whose body has no `code: 0`. */
export const refusal = (response: {
  readonly origin: string
  readonly status: number
  readonly code?: number
  readonly msg?: string | undefined
  readonly retryAfterSeconds: number | undefined
}): FeishuError => {
  const { origin, status, code, msg = "no reason given", retryAfterSeconds } = response
  if (code === undefined) {
    // A gateway or a captive portal answered, which says nothing about the call itself.
    const message = `${origin} answered with HTTP ${status}, not as Feishu does. Check the network and the domain.`
    return new FeishuError({ reason: "Unavailable", message, retryAfterSeconds })
  }
  const fault = setUpFaults[code]
  if (fault !== undefined) return new FeishuError({ reason: "Misconfigured", message: `${fault} (code ${code})` })
  return new FeishuError({
    reason: reasons[code] ?? (status >= 500 || status === 429 ? "Unavailable" : "Refused"),
    message: `Feishu refused a call: ${msg.replace(/\p{Cc}/gu, " ").slice(0, 200)} (code ${code})`,
    retryAfterSeconds,
  })
}
