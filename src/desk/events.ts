import * as HttpApiBuilder from "@effect/platform/HttpApiBuilder"
import * as HttpServerResponse from "@effect/platform/HttpServerResponse"
import * as SqlClient from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Stream from "effect/Stream"
import { DeskApi } from "../protocol/DeskApi.ts"

const event = (name: string, data: object): string => `event: ${name}\ndata: ${JSON.stringify(data)}\n\n`

const stream = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient
  // SQLite counts this connection's writes and other processes' apart. Asking it means that no writer need announce.
  const version = Effect.map(sql`SELECT total_changes(), data_version FROM pragma_data_version`, JSON.stringify)
  const changed = Stream.repeatEffectWithSchedule(version, Schedule.spaced("150 millis")).pipe(
    Stream.changes,
    Stream.as(event("changed", {})),
    Stream.catchAll(() => Stream.empty),
  )
  return HttpServerResponse.stream(Stream.encodeText(changed), { contentType: "text/event-stream" })
})

export const events = HttpApiBuilder.group(DeskApi, "events", (handlers) => handlers.handleRaw("stream", () => stream))
