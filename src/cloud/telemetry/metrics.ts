/** What the server counts. A label's values come from the code, never from a request, so their number is bounded. */
import * as Effect from "effect/Effect"
import * as Metric from "effect/Metric"
import * as MetricBoundaries from "effect/MetricBoundaries"
import * as MetricLabel from "effect/MetricLabel"
import type * as Scope from "effect/Scope"

const requestSeconds = Metric.histogram(
  "ally_request_duration_seconds",
  MetricBoundaries.fromIterable([0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10]),
  "Time until an answer begins",
)
const events = Metric.counter("ally_events_total", { description: "Uploaded events, by verdict", incremental: true })
const openStreams = Metric.gauge("ally_open_streams", { description: "Event streams that are open" })

export const certificateExpiry: Metric.Metric.Gauge<number> = Metric.gauge("ally_certificate_expiry_seconds", {
  description: "When the certificate in use expires, in Unix time",
})

export const countRequest = (route: string, status: number, seconds: number): Effect.Effect<void> =>
  Metric.update(
    Metric.taggedWithLabels(requestSeconds, [
      MetricLabel.make("route", route),
      MetricLabel.make("status", `${status}`),
    ]),
    seconds,
  )

const STATUSES = ["accepted", "duplicate", "rejected"] as const
type Status = (typeof STATUSES)[number]

export const countEvents = (results: ReadonlyArray<{ readonly status: Status }>): Effect.Effect<void> =>
  Effect.forEach(
    STATUSES,
    (status) =>
      Metric.incrementBy(Metric.tagged(events, "status", status), results.filter((r) => r.status === status).length),
    { discard: true },
  )

export const countOpenStream: Effect.Effect<void, never, Scope.Scope> = Effect.acquireRelease(
  Metric.incrementBy(openStreams, 1),
  () => Metric.incrementBy(openStreams, -1),
)

/** A series that first appears with a count has no rise, so an alert would miss the first rejection. */
export const startAtZero: Effect.Effect<void> = Effect.zipRight(countEvents([]), Metric.incrementBy(openStreams, 0))
