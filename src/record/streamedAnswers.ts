/** The two answers that are read as they arrive. The derived client would wait for the whole body. */
import * as Sse from "@effect/experimental/Sse"
import * as HttpClient from "@effect/platform/HttpClient"
import * as HttpClientResponse from "@effect/platform/HttpClientResponse"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import type { ExportQuery } from "../protocol/export.ts"
import { Changes, type FeedQuery } from "../protocol/reads.ts"

/** A connection can die without a word, so one that stays silent this long is given up. */
const SILENCE = "45 seconds"

const decodeChanges = Schema.decode(Schema.parseJson(Changes))

/** Reads the server's event stream until it ends or breaks. */
export const changesOn = <E, R>(
  client: HttpClient.HttpClient,
  query: FeedQuery,
  handOver: (changes: Changes) => Effect.Effect<void, E, R>,
): Effect.Effect<void, E, R> =>
  HttpClientResponse.stream(HttpClient.filterStatusOk(client).get("/v1/stream", { urlParams: query })).pipe(
    Stream.timeout(SILENCE),
    Stream.decodeText(),
    Stream.pipeThroughChannel(Sse.makeChannel()),
    Stream.takeWhile(({ event }) => event !== "ended"),
    Stream.filter(({ event }) => event === "changes"),
    Stream.mapEffect(({ data }) => decodeChanges(data)),
    Stream.catchAll(() => Stream.empty),
    Stream.runForEach(handOver),
  )

export const exportOn = <E>(
  client: HttpClient.HttpClient,
  query: ExportQuery,
  cutShort: () => E,
): Stream.Stream<string, E> =>
  HttpClientResponse.stream(HttpClient.filterStatusOk(client).get("/v1/export", { urlParams: query })).pipe(
    Stream.mapError(cutShort),
    Stream.timeoutFail(cutShort, SILENCE),
    Stream.decodeText(),
  )
