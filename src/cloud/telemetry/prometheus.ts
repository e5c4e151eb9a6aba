/** The server's metrics in Prometheus's text format. */
import type * as HttpApp from "@effect/platform/HttpApp"
import { HttpServerRequest } from "@effect/platform/HttpServerRequest"
import * as HttpServerResponse from "@effect/platform/HttpServerResponse"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Metric from "effect/Metric"
import type { MetricPair } from "effect/MetricPair"
import * as MetricState from "effect/MetricState"
import * as Option from "effect/Option"

const samples = ({ metricKey: { name, tags }, metricState: state }: MetricPair.Untyped): ReadonlyArray<string> => {
  const sample = (suffix: string, amount: number | bigint, ...more: ReadonlyArray<string>): string => {
    const labels = [...tags.map(({ key, value }) => `${key}=${JSON.stringify(value)}`), ...more]
    return `${name}${suffix}${labels.length === 0 ? "" : `{${labels.join()}}`} ${amount}`
  }
  if (MetricState.isCounterState(state)) return [sample("", state.count)]
  if (MetricState.isGaugeState(state)) return [sample("", state.value)]
  if (!MetricState.isHistogramState(state)) return []
  return [
    ...state.buckets.map(([bound, count]) => sample("_bucket", count, `le="${bound === Infinity ? "+Inf" : bound}"`)),
    sample("_sum", state.sum),
    sample("_count", state.count),
  ]
}

const family = (pairs: Arr.NonEmptyReadonlyArray<MetricPair.Untyped>): ReadonlyArray<string> => {
  const [{ metricKey, metricState: state }] = pairs
  const type = MetricState.isCounterState(state) ? "counter" : MetricState.isGaugeState(state) ? "gauge" : "histogram"
  return [
    `# HELP ${metricKey.name} ${Option.getOrElse(metricKey.description, () => "")}`,
    `# TYPE ${metricKey.name} ${type}`,
    ...pairs.flatMap(samples),
  ]
}

const exposition: Effect.Effect<string> = Effect.map(Metric.snapshot, (pairs) => {
  const own = pairs.filter(({ metricKey }) => metricKey.name.startsWith("ally_"))
  const { user, system } = process.cpuUsage()
  return [
    ...Object.values(Arr.groupBy(own, ({ metricKey }) => metricKey.name)).flatMap(family),
    "# HELP process_resident_memory_bytes Resident memory",
    "# TYPE process_resident_memory_bytes gauge",
    `process_resident_memory_bytes ${process.memoryUsage.rss()}`,
    "# HELP process_cpu_seconds_total User and system time",
    "# TYPE process_cpu_seconds_total counter",
    `process_cpu_seconds_total ${(user + system) / 1e6}`,
    "",
  ].join("\n")
})

export const metricsApp: HttpApp.Default = Effect.flatMap(HttpServerRequest, ({ url }) =>
  url.split("?")[0] === "/metrics"
    ? Effect.map(exposition, (text) => HttpServerResponse.text(text, { contentType: "text/plain; version=0.0.4" }))
    : HttpServerResponse.empty({ status: 404 }),
)
