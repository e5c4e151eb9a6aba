import * as Duration from "effect/Duration"

export const maxAge: Duration.Duration = Duration.minutes(10)

/** `superseded`: written before the chat last chose a thread. `stale`: written too long ago. */
export type Lateness = "superseded" | "stale"

/**
 * Feishu redelivers for hours and promises no order. Running such a message would send it to a thread that its
 * writer did not mean, or undo a later choice of thread.
 */
export const lateness = (times: {
  readonly writtenAt: number
  readonly reboundAt: number | undefined
  readonly now: number
}): Lateness | undefined => {
  if (times.now - times.writtenAt > Duration.toMillis(maxAge)) return "stale"
  return times.reboundAt !== undefined && times.writtenAt < times.reboundAt ? "superseded" : undefined
}

/** How far this machine's clock may be ahead of Feishu's. */
const clockSlack = Duration.seconds(2)

/**
 * The moment, by this machine's clock, after which nothing can be what a message answers. An `/approve` that Feishu
 * delivers minutes late must not approve a request that came in between.
 */
export const answersUpTo = (writtenAt: number, receivedAt: number): number =>
  Math.min(receivedAt, writtenAt + Duration.toMillis(clockSlack))
