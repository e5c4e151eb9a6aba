/** What a server does to its database unasked. Every replica does it, and none relies on being the only one. */
import * as SqlClient from "@effect/sql/SqlClient"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as Schedule from "effect/Schedule"
import { logFailure } from "../domain/logFailure.ts"
import { scrub } from "../sql/scrub.ts"
import { daysBefore, pruningSteps } from "./data/pruning.ts"
import { expireSome } from "./data/retention.ts"
import type { SearchIndex } from "./SearchIndex.ts"
import { ServerSettings } from "./ServerSettings.ts"

const sweep = Effect.gen(function* () {
  const [sql, { retentionDays }] = yield* Effect.all([SqlClient.SqlClient, ServerSettings])
  const now = yield* Clock.currentTimeMillis
  const expiry = retentionDays === null ? [] : [expireSome(daysBefore(now, retentionDays))]
  for (const step of [...pruningSteps(sql, now), ...expiry]) {
    // The rest between batches lets requests have their turn.
    yield* logFailure(Effect.repeat(step, { while: (more) => more, schedule: Schedule.spaced("5 millis") }))
  }
})

/** Prunes and enforces retention, at the start and then every hour. */
export const layer: Layer.Layer<never, never, SqlClient.SqlClient | SearchIndex | ServerSettings> = Layer.scopedDiscard(
  Effect.forkScoped(Effect.repeat(sweep, Schedule.spaced("1 hour"))),
)

/** Goes right above the database, so that it closes once everything else has stopped writing. */
export const scrubAtStop: Layer.Layer<never, never, SqlClient.SqlClient> = Layer.scopedDiscard(
  Effect.flatMap(SqlClient.SqlClient, (sql) =>
    Effect.addFinalizer((exit) =>
      // A server that could not start, as on a busy port, must not lock the file under the one that runs.
      Exit.isFailure(exit) && !Exit.isInterrupted(exit)
        ? Effect.void
        : sql.onDialectOrElse({ pg: () => Effect.void, orElse: () => logFailure(scrub) }),
    ),
  ),
)
