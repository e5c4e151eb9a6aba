/** The one way into the journal, for hooks and for backfill. */
import type { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { cutToLimit, type EventKind, storable } from "../domain/event.ts"
import { mask } from "../domain/masking.ts"
import type { TaskId, TurnKey } from "../domain/recordIds.ts"
import { type Destination, turnOrderOf } from "../domain/stamping.ts"
import { positionOf, summarize, type TaskSummary } from "../domain/taskSummary.ts"
import { firstRowOf } from "../sql/rows.ts"

export interface Arrival {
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
const slotRow = firstRowOf(Schema.Struct({ own: MaybeNumber, previous: MaybeNumber, ordinal: MaybeNumber }))
const seqRow = firstRowOf(Schema.Struct({ seq: Schema.Number }))

/** Masked first, because a secret that has been cut in two is no longer recognised. */
export const asKept = (text: string): ReturnType<typeof cutToLimit> => cutToLimit(mask(storable(text)))

/** Gives the event's sequence number, and folds it into the task's summary, which the caller stores. */
export const appendEvent: (sql: SqlClient, task: OpenTask, arrival: Arrival) => Effect.Effect<number, SqlError> =
  Effect.fnUntraced(function* (sql, task, { turn, opening, kind, at, to, ...said }) {
    const slot = yield* slotRow(sql`SELECT
      (SELECT turn_order FROM events WHERE task = ${task.id} AND turn = ${turn} LIMIT 1) AS own,
      (SELECT max(turn_order) FROM events WHERE task = ${task.id}) AS previous,
      (SELECT max(ordinal) + 1 FROM events WHERE task = ${task.id} AND turn = ${turn} AND kind = ${kind}) AS ordinal`)
    const ordinal = slot?.ordinal ?? 0
    const turnOrder = slot?.own ?? turnOrderOf(opening, slot?.previous ?? undefined)
    const { text, cut } = asKept(said.text)
    const [device, stamp, reason] =
      to.status === "pending" ? [to.device, JSON.stringify(to.stamp), null] : [null, null, to.reason]
    const inserted = yield* seqRow(sql`
      INSERT INTO events
        (task, turn, kind, ordinal, turn_order, occurred_at, cut, bytes, account, device, stamp, status, reason, text)
      VALUES (${task.id}, ${turn}, ${kind}, ${ordinal}, ${turnOrder}, ${at}, ${Number(cut)}, ${Buffer.byteLength(text)},
        ${task.account}, ${device}, ${stamp}, ${to.status}, ${reason}, ${text})
      RETURNING source_seq AS seq`)
    const seq = inserted?.seq ?? 0
    const position = positionOf({ kind, ordinal, sourceSeq: seq })
    task.summary = summarize(task.summary ?? undefined, { turnOrder, position, kind, text })
    return seq
  })
