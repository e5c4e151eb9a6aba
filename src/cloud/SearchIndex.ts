import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import type { Statement } from "@effect/sql/Statement"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Queue from "effect/Queue"
import * as Ref from "effect/Ref"
import * as Schedule from "effect/Schedule"
import type * as Scope from "effect/Scope"
import type { TaskId, UserId } from "../domain/recordIds.ts"
import type { Search } from "../domain/search.ts"
import type { Visibility } from "./repo/Visibility.ts"
import { find, type FindOptions, type Found } from "./search/find.ts"
import { indexOldest } from "./search/indexer.ts"
import { addSegment, unindexTask } from "./search/segments.ts"

/** Search over the server's record. Indexing follows the commit, so that no upload waits for it. A search does. */
export class SearchIndex extends Context.Tag("ally/SearchIndex")<
  SearchIndex,
  {
    /** In a transaction, runs a statement that returns `pk` and `bytes` of a batch of events, and queues them for indexing. */
    readonly enqueue: (owner: UserId, storing: Statement<object>) => Effect.Effect<void, SqlError>
    /** Tells the indexer that such a transaction has committed. */
    readonly wake: Effect.Effect<void>
    /** Removes a task's tokens. Call it in the transaction that deletes its events, before they go. */
    readonly forget: (task: TaskId) => Effect.Effect<void, SqlError>
    /** A page of the visible tasks that match, newest match first. No task is on two pages. */
    readonly find: (view: Visibility, search: Search, options: FindOptions) => Effect.Effect<Found, SqlError>
  }
>() {}

/** Lets the upload's answer leave first, and small batches gather. */
const SETTLE = "25 millis"
/** While events come this fast, as from a device that catches up, storing them goes first. */
const FLOOD = { bytes: 100_000, every: "100 millis", longestWait: "3 seconds" } as const
/** Picks up what a replica queued just before it died. */
const SWEEP = "30 seconds"

export const make: Effect.Effect<SearchIndex["Type"], never, SqlClient.SqlClient | Scope.Scope> = Effect.gen(
  function* () {
    const sql = yield* SqlClient.SqlClient
    const woken = yield* Queue.dropping<void>(1)
    const arrived = yield* Ref.make(0)

    const awaitLull = Ref.getAndSet(arrived, 0).pipe(
      Effect.repeat({ while: (bytes) => bytes >= FLOOD.bytes, schedule: Schedule.spaced(FLOOD.every) }),
      Effect.timeoutOption(FLOOD.longestWait),
    )
    // Once begun it empties the queue, flood or not, and only lets requests have their turn between rounds.
    yield* indexOldest(sql).pipe(
      Effect.repeat({ while: (more) => more, schedule: Schedule.spaced("1 millis") }),
      Effect.tapError(() => Effect.logWarning("The database failed while indexing for search. Trying again.")),
      Effect.retry(Schedule.union(Schedule.exponential("250 millis"), Schedule.spaced(SWEEP))),
      Effect.zipRight(Effect.timeoutOption(Queue.take(woken), SWEEP)),
      Effect.zipRight(Effect.sleep(SETTLE)),
      Effect.zipRight(awaitLull),
      Effect.forever,
      Effect.forkScoped,
    )

    const wake = Effect.asVoid(Queue.offer(woken, undefined))
    return {
      enqueue: Effect.fn("SearchIndex.enqueue")(function* (owner, storing) {
        const size = yield* addSegment(sql, owner, storing)
        yield* Ref.update(arrived, (bytes) => bytes + size)
      }),
      wake,
      forget: Effect.fn("SearchIndex.forget")((task) => Effect.zipRight(unindexTask(sql, task), wake)),
      find: Effect.fn("SearchIndex.find")((view, search, options) => find(sql, view, search, options)),
    }
  },
)

export const layer: Layer.Layer<SearchIndex, never, SqlClient.SqlClient> = Layer.scoped(SearchIndex, make)
