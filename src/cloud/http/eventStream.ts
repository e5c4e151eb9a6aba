import * as HttpServerResponse from "@effect/platform/HttpServerResponse"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Stream from "effect/Stream"
import type { NotSignedIn } from "../../protocol/errors.ts"
import type { FeedQuery } from "../../protocol/reads.ts"
import { Caller } from "../../protocol/SyncApi.ts"
import { CloudRepo } from "../CloudRepo.ts"
import type { ReadError } from "../repo/reads.ts"
import { SignIn } from "../SignIn.ts"
import { countOpenStream } from "../telemetry/metrics.ts"
import { Shutdown } from "./Shutdown.ts"

const event = (name: "changes" | "ended", data: object): string => `event: ${name}\ndata: ${JSON.stringify(data)}\n\n`

// Well within the minute after which proxies drop a quiet connection.
const heartbeats = Stream.as(Stream.fromSchedule(Schedule.spaced("15 seconds")), ": heartbeat\n\n")

/** The feed as server-sent events, for as long as the caller's access and session last, and the server runs. */
export const eventStream: (
  query: FeedQuery,
) => Effect.Effect<HttpServerResponse.HttpServerResponse, ReadError, Caller | CloudRepo | SignIn | Shutdown> =
  Effect.fn("eventStream")(function* (query) {
    const caller = yield* Caller
    const repo = yield* CloudRepo
    const stillSignedIn = (yield* SignIn).confirm(caller)
    // A bad cursor or team gets its status, which cannot be sent once the stream has begun.
    yield* repo.changes(caller.user, query)

    const changes = Stream.mapEffect(repo.follow(caller.user, query), (page) =>
      Effect.as(stillSignedIn, event("changes", page)),
    )
    const signedOut = Effect.forever(Effect.delay(stillSignedIn, "1 second"))
    const events = Stream.merge(changes, heartbeats).pipe(
      Stream.interruptWhen(Effect.raceFirst(signedOut, (yield* Shutdown).portClosed)),
      // When only the database failed, the stream just closes, and the reader comes back with its last cursor.
      Stream.catchAll((error: ReadError | NotSignedIn) =>
        error._tag === "SqlError" ? Stream.empty : Stream.make(event("ended", error)),
      ),
      Stream.encodeText,
    )
    return HttpServerResponse.stream(Stream.unwrapScoped(Effect.as(countOpenStream, events)), {
      contentType: "text/event-stream",
      headers: { "x-accel-buffering": "no" },
    })
  })
