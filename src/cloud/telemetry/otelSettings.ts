/** OpenTelemetry's usual environment variables. */
import * as Config from "effect/Config"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { unescape } from "node:querystring"

/** It holds no copy of the value, which may be a credential. */
export class InvalidTelemetrySetting extends Schema.TaggedError<InvalidTelemetrySetting>()("InvalidTelemetrySetting", {
  variable: Schema.String,
  wanted: Schema.String,
}) {}

export interface Destination {
  readonly url: string
  readonly headers: Readonly<Record<string, string>>
  readonly json: boolean
}

export interface OtelSettings {
  readonly serviceName: string
  readonly traces: Destination | undefined
  readonly metrics: Destination | undefined
  readonly logs: Destination | undefined
}

const variable = (name: string): Effect.Effect<string> =>
  Effect.map(Effect.orDie(Config.withDefault(Config.string(name), "")), (value) => value.trim())

const pairsIn = (list: string): Record<string, string> =>
  Object.fromEntries(
    [...list.matchAll(/([^=,]+)=([^,]*)/g)].map(([, key = "", value = ""]) => [key.trim(), unescape(value.trim())]),
  )

const destinationOf = Effect.fnUntraced(function* (signal: "TRACES" | "METRICS" | "LOGS") {
  const setting = Effect.fnUntraced(function* (key: string) {
    const own = (yield* variable(`OTEL_EXPORTER_OTLP_${signal}_${key}`)) !== ""
    const name = own ? `OTEL_EXPORTER_OTLP_${signal}_${key}` : `OTEL_EXPORTER_OTLP_${key}`
    return { name, own, value: yield* variable(name) }
  })
  const endpoint = yield* setting("ENDPOINT")
  const disabled =
    /^true$/i.test(yield* variable("OTEL_SDK_DISABLED")) || /^none$/i.test(yield* variable(`OTEL_${signal}_EXPORTER`))
  if (disabled || endpoint.value === "") return undefined
  if (!/^https?:$/.test(URL.parse(endpoint.value)?.protocol ?? "")) {
    return yield* new InvalidTelemetrySetting({ variable: endpoint.name, wanted: "an http:// or https:// URL" })
  }
  const protocol = yield* setting("PROTOCOL")
  if (!/^(http\/(protobuf|json))?$/i.test(protocol.value)) {
    return yield* new InvalidTelemetrySetting({ variable: protocol.name, wanted: "http/protobuf or http/json" })
  }
  return {
    url: endpoint.own ? endpoint.value : `${endpoint.value.replace(/\/+$/, "")}/v1/${signal.toLowerCase()}`,
    headers: pairsIn((yield* setting("HEADERS")).value),
    json: /json$/i.test(protocol.value),
  }
})

export const otelSettings: Effect.Effect<OtelSettings, InvalidTelemetrySetting> = Effect.all({
  serviceName: Effect.zipWith(
    variable("OTEL_SERVICE_NAME"),
    variable("OTEL_RESOURCE_ATTRIBUTES"),
    (name, attributes) => name || pairsIn(attributes)["service.name"] || "ally",
  ),
  traces: destinationOf("TRACES"),
  metrics: destinationOf("METRICS"),
  logs: destinationOf("LOGS"),
})
