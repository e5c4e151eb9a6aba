import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as FiberRef from "effect/FiberRef"
import * as HashSet from "effect/HashSet"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import { type InvalidTelemetrySetting, otelSettings } from "./otelSettings.ts"

/** One flat object to a line. A cause is left out, since it may quote someone's text. */
const jsonLines = Logger.make(({ date, logLevel, message, annotations }) => {
  const [text, ...details] = Arr.ensure(message)
  return JSON.stringify({
    time: date,
    level: logLevel.label.toLowerCase(),
    message: text,
    ...Object.fromEntries(annotations),
    ...(details.length > 0 && { details }),
  })
})

const exporters = Layer.unwrapEffect(
  Effect.flatMap(otelSettings, (settings) =>
    settings.traces || settings.metrics || settings.logs
      ? Effect.promise(() => import("./otlp.ts").then((otlp) => otlp.layer(settings)))
      : Effect.succeed(Layer.empty),
  ),
)

/** JSON logs on stderr, and export to the collector that the environment names, if any. */
export const layer: Layer.Layer<never, InvalidTelemetrySetting> = Layer.provideMerge(
  exporters,
  Layer.locallyScoped(FiberRef.currentLoggers, HashSet.make(Logger.withConsoleError(jsonLines))),
)
