import * as SqlClient from "@effect/sql/SqlClient"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import { logFailure } from "../../domain/logFailure.ts"
import { rowsOf } from "../../sql/rows.ts"

export interface ScopeWatch {
  /** Completes once the scope's counter is no longer at `seq`. */
  readonly movedFrom: (scope: string, seq: number) => Effect.Effect<void>
  /** This replica has committed something, so there is no need to wait for the next look. */
  readonly lookNow: Effect.Effect<void>
}

interface Waiter {
  readonly scope: string
  readonly seq: number
  readonly wake: () => void
}

// How late another replica's write can be noticed.
const LOOK_EVERY = "100 millis"

const seqRows = rowsOf(Schema.Struct({ id: Schema.String, seq: Schema.Number }))

/**
 * One query looks at the counters of all open streams, and none runs while there are none. LISTEN would need this
 * beside it anyway, since it goes silent when its connection dies.
 */
export const watchScopes: Effect.Effect<ScopeWatch, never, SqlClient.SqlClient | Scope.Scope> = Effect.gen(
  function* () {
    const sql = yield* SqlClient.SqlClient
    const waiters = new Set<Waiter>()
    const anyWaiter = yield* Effect.makeLatch()
    const nudged = yield* Effect.makeLatch()

    const look = Effect.gen(function* () {
      // Those who begin to wait during the query may know a later counter than it reads.
      const waiting = [...waiters]
      const seqs = new Map<string, number>()
      for (const scopes of Arr.chunksOf(new Set(waiting.map(({ scope }) => scope)), 1000)) {
        const rows = yield* seqRows(sql`SELECT id, seq FROM scopes WHERE id IN ${sql.in(scopes)}`)
        for (const { id, seq } of rows) seqs.set(id, seq)
      }
      for (const { scope, seq, wake } of waiting) if (seqs.get(scope) !== seq) wake()
    })

    yield* Effect.gen(function* () {
      if (waiters.size === 0) anyWaiter.unsafeClose()
      yield* anyWaiter.await
      yield* Effect.timeoutOption(nudged.await, LOOK_EVERY)
      yield* nudged.close
      yield* logFailure(Effect.tapError(look, () => Effect.sleep("1 second")))
    }).pipe(Effect.forever, Effect.interruptible, Effect.forkScoped)

    const movedFrom = (scope: string, seq: number): Effect.Effect<void> =>
      Effect.async((resume) => {
        const waiter: Waiter = { scope, seq, wake: () => waiters.delete(waiter) && resume(Effect.void) }
        waiters.add(waiter)
        anyWaiter.unsafeOpen()
        return Effect.sync(() => waiters.delete(waiter))
      })
    return { movedFrom, lookNow: nudged.open }
  },
)
