/** The two answers that are read as they arrive. The derived client would wait for the whole body. */
import * as Sse from "@effect/experimental/Sse"
import * as HttpClient from "@effect/platform/HttpClient"
import * as HttpClientResponse from "@effect/platform/HttpClientResponse"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { EXPORT_HEADER, exportFormats, type ExportQuery } from "../../protocol/export.ts"
import { Changes, type FeedQuery } from "../../protocol/reads.ts"
import { ExportCutShort } from "../SyncClient.ts"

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

const cutShort = (): ExportCutShort => new ExportCutShort()

/** Passes on whole lines, all but the last, and fails unless that one is `expected`. */
const endingIn = (
  text: Stream.Stream<string, ExportCutShort>,
  expected: string,
): Stream.Stream<string, ExportCutShort> =>
  Stream.suspend(() => {
    let lastLine = ""
    const earlierLines = Stream.map(text, (piece) => {
      const held = lastLine + piece
      const start = held.slice(0, -1).lastIndexOf("\n") + 1
      lastLine = held.slice(start)
      return held.slice(0, start)
    })
    return Stream.concat(
      earlierLines,
      Stream.suspend(() => (lastLine === expected ? Stream.empty : Stream.failSync(cutShort))),
    )
  })

/** The export's text as it arrives. It ends only if all of it came. */
export const exportOn = (client: HttpClient.HttpClient, query: ExportQuery): Stream.Stream<string, ExportCutShort> =>
  HttpClient.filterStatusOk(client)
    .get("/v1/export", { urlParams: query })
    .pipe(
      Effect.mapBoth({
        onFailure: cutShort,
        onSuccess: ({ headers: { [EXPORT_HEADER]: id }, stream }) =>
          id === undefined
            ? Stream.failSync(cutShort)
            : endingIn(
                Stream.decodeText(Stream.mapError(stream, cutShort)),
                exportFormats[query.format ?? "jsonl"].lastLine(id),
              ),
      }),
      Stream.unwrap,
      Stream.timeoutFail(cutShort, SILENCE),
    )
