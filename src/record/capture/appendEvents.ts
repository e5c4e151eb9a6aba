/** The one way into the journal, for hooks and for backfill. */
import type { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { cutToLimit, type EventKind, storable } from "../../domain/event.ts"
import { mask } from "../../domain/masking.ts"
import type { TaskId, TurnKey } from "../../domain/recordIds.ts"
import { type Destination, turnOrderOf } from "../../domain/stamping.ts"
import { positionOf, summarizeAll, type TaskSummary } from "../../domain/taskSummary.ts"
import { rowsOf } from "../../sql/rows.ts"

export interface Arrival {
  readonly task: OpenTask
  readonly turn: TurnKey
  /** Places the turn, if this is its first event. */
  readonly opening: Parameters<typeof turnOrderOf>[0]
  readonly kind: EventKind
  readonly text: string
  readonly at: number
  readonly to: Destination
}

interface OpenTask {
  readonly id: TaskId
  readonly account: number | null
  summary: TaskSummary | null
}

const MaybeNumber = Schema.NullOr(Schema.Number)
const slotRows = rowsOf(Schema.Struct({ own: MaybeNumber, previous: MaybeNumber, ordinal: MaybeNumber }))
const seqRows = rowsOf(Schema.Struct({ seq: Schema.Number }))

/** Masked first, because a secret that has been cut in two is no longer recognised. */
export const asKept = (text: string): ReturnType<typeof cutToLimit> => cutToLimit(mask(storable(text)))

const ROWS_PER_INSERT = 100

/** Reads what the journal holds once for all of them, and counts on from there. */
const placed = Effect.fnUntraced(function* (sql: SqlClient, arrivals: ReadonlyArray<Arrival>) {
  const wanted = JSON.stringify(arrivals.map(({ task, turn, kind }) => [task.id, turn, kind]))
  const held = yield* slotRows(sql`
    WITH w AS MATERIALIZED (SELECT key, value ->> 0 AS task, value ->> 1 AS turn, value ->> 2 AS kind FROM json_each(${wanted}))
    SELECT
      (SELECT turn_order FROM events WHERE task = w.task AND turn = w.turn LIMIT 1) AS own,
      (SELECT max(turn_order) FROM events WHERE task = w.task) AS previous,
      (SELECT max(ordinal) + 1 FROM events WHERE task = w.task AND turn = w.turn AND kind = w.kind) AS ordinal
    FROM w ORDER BY key`)
  const highest = new Map<TaskId, number>()
  const turnOrders = new Map<string, number>()
  const ordinals = new Map<string, number>()
  return Arr.zipWith(arrivals, held, (arrival, slot) => {
    const { task, turn, kind, opening, at, to } = arrival
    const [inTurn, ofKind] = [`${task.id} ${turn}`, `${task.id} ${turn} ${kind}`]
    const previous = highest.get(task.id) ?? slot.previous ?? undefined
    const turnOrder = turnOrders.get(inTurn) ?? slot.own ?? turnOrderOf(opening, previous)
    const ordinal = ordinals.get(ofKind) ?? slot.ordinal ?? 0
    highest.set(task.id, Math.max(turnOrder, previous ?? turnOrder))
    turnOrders.set(inTurn, turnOrder)
    ordinals.set(ofKind, ordinal + 1)
    const { text, cut } = asKept(arrival.text)
    return { task, turn, kind, at, to, text, cut, turnOrder, ordinal }
  })
})

/**
 * Call it in a transaction. Gives the events' sequence numbers, and folds each into its task's summary, which the caller
 * stores.
 */
export const appendEvents: (
  sql: SqlClient,
  arrivals: ReadonlyArray<Arrival>,
) => Effect.Effect<ReadonlyArray<number>, SqlError> = Effect.fnUntraced(function* (sql, arrivals) {
  const numbers: Array<number> = []
  for (const some of Arr.chunksOf(arrivals, ROWS_PER_INSERT)) {
    const events = yield* placed(sql, some)
    const rows = events.map(({ task, turn, kind, ordinal, turnOrder, at, cut, text, to }) => ({
      task: task.id,
      turn,
      kind,
      ordinal,
      turn_order: turnOrder,
      occurred_at: at,
      cut: Number(cut),
      bytes: Buffer.byteLength(text),
      account: task.account,
      device: to.status === "pending" ? to.device : null,
      stamp: to.status === "pending" ? JSON.stringify(to.stamp) : null,
      status: to.status,
      reason: to.status === "pending" ? null : to.reason,
      text,
    }))
    // Rows are numbered in the order given, but may be returned in any.
    const inserted = yield* seqRows(sql`INSERT INTO events ${sql.insert(rows)} RETURNING source_seq AS seq`)
    const ascending = inserted.map(({ seq }) => seq).sort((a, b) => a - b)
    const positioned = Arr.zipWith(events, ascending, ({ task, turnOrder, kind, ordinal, text }, sourceSeq) => ({
      task,
      turnOrder,
      kind,
      text,
      position: positionOf({ kind, ordinal, sourceSeq }),
    }))
    for (const added of Object.values(Arr.groupBy(positioned, ({ task }): string => task.id))) {
      const [{ task }] = added
      task.summary = summarizeAll(task.summary ?? undefined, added)
    }
    numbers.push(...ascending)
  }
  return numbers
})
