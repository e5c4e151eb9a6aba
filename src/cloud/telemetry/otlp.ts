/** Export by OTLP over HTTP. This is loaded only when a collector is named. */
import * as OtlpLogger from "@effect/opentelemetry/OtlpLogger"
import * as OtlpMetrics from "@effect/opentelemetry/OtlpMetrics"
import * as OtlpSerialization from "@effect/opentelemetry/OtlpSerialization"
import * as OtlpTracer from "@effect/opentelemetry/OtlpTracer"
import * as NodeHttpClient from "@effect/platform-node/NodeHttpClient"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import manifest from "../../../package.json" with { type: "json" }
import { randomId } from "../../domain/digest.ts"
import { discreetTracer } from "./discreetTracer.ts"
import type { Destination, OtelSettings } from "./otelSettings.ts"

export const layer = ({ serviceName, traces, metrics, logs }: OtelSettings): Layer.Layer<never> => {
  // Without an id of its own, one replica's counts would overwrite another's.
  const resource = { serviceName, serviceVersion: manifest.version, attributes: { "service.instance.id": randomId() } }
  const optionsFor = ({ url, headers }: Destination) => ({ url, headers, resource, shutdownTimeout: 1000 })
  const encoding = ({ json }: Destination) => (json ? OtlpSerialization.layerJson : OtlpSerialization.layerProtobuf)

  const tracing = (to: Destination) =>
    Effect.zipWith(OtlpTracer.make(optionsFor(to)), Effect.tracer, discreetTracer).pipe(
      Effect.map(Layer.setTracer),
      Layer.unwrapScoped,
      Layer.provide(encoding(to)),
    )
  const counting = (to: Destination) => Layer.provide(OtlpMetrics.layer(optionsFor(to)), encoding(to))
  const logging = (to: Destination) =>
    OtlpLogger.make(optionsFor(to)).pipe(
      Effect.map(Logger.mapInputOptions((line: Logger.Logger.Options<unknown>) => ({ ...line, cause: Cause.empty }))),
      Logger.addScoped,
      Layer.provide(encoding(to)),
    )

  return Layer.mergeAll(
    traces ? tracing(traces) : Layer.empty,
    metrics ? counting(metrics) : Layer.empty,
    logs ? logging(logs) : Layer.empty,
  ).pipe(Layer.provide(NodeHttpClient.layer))
}
