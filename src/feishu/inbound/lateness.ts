import * as Duration from "effect/Duration"

export const maxAge: Duration.Duration = Duration.minutes(10)

/** `superseded`: written before the chat last chose a thread. `stale`: written too long ago. */
export type Lateness = "superseded" | "stale"

/**
 * Feishu redelivers for hours and promises no order. Running such a message would send it to a thread that its
 * writer did not mean, or undo a later choice of thread. All three times are by Feishu's clock.
 */
export const lateness = (times: {
  readonly writtenAt: number
  readonly reboundAt: number | undefined
  readonly now: number
}): Lateness | undefined => {
  if (times.now - times.writtenAt > Duration.toMillis(maxAge)) return "stale"
  return times.reboundAt !== undefined && times.writtenAt < times.reboundAt ? "superseded" : undefined
}

/** Feishu's time is known only to the second, plus the way from there. */
const clockSlack = Duration.seconds(2)

/**
 * How long ago a message was surely written. An `/approve` that Feishu delivers minutes late must not approve a request
 * that came in between.
 */
export const leastAge = (since: { readonly written: number; readonly received: number }): number =>
  Math.max(0, since.received, since.written - Duration.toMillis(clockSlack))
