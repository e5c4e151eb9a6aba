/** Reads the journal's events as the API takes them, for the outbox and for an import. */
import type { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import type { Fragment } from "@effect/sql/Statement"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { eventIdOf } from "../../domain/digest.ts"
import { LIMITS } from "../../domain/event.ts"
import { asLabel } from "../../domain/naming.ts"
import { ProjectId, TaskId, TurnKey } from "../../domain/recordIds.ts"
import { type BatchResult, type ImportProof, UploadEvent } from "../../protocol/uploads.ts"
import { Flag, rowsOf } from "../../sql/rows.ts"

/** One request's events, and what to do with its answer. */
export interface Sending {
  readonly events: ReadonlyArray<UploadEvent>
  readonly import?: ImportProof
  readonly settle: (answer: BatchResult) => Effect.Effect<void, SqlError>
}

const eventRows = rowsOf(
  Schema.Struct({
    ...UploadEvent.omit("id").fields,
    // The client checks the form of each id as it sends them.
    task: TaskId,
    turn: TurnKey,
    project: ProjectId,
    cut: Flag,
    projectAlias: Schema.String,
    branch: Schema.NullOr(Schema.String),
    stamp: Schema.parseJson(UploadEvent.fields.stamp),
  }),
)

const ENVELOPE_BYTES = 4096
/** Two labels at their longest, and the ids and numbers. */
const MOST_BESIDES_TEXT = 2 * 6 * LIMITS.nameCharacters + 800

/** A folder or a branch can be named anything, and a name that the API refuses would hold up the queue. */
const sendable = (name: string): string => asLabel(name) || "unnamed"

/**
 * The oldest events of `source`, as many as one request holds. It is a FROM and a WHERE that call them `e`. `stamp`
 * gives each one's stamp as JSON, and may name its task `t` and its project `p`.
 */
export const readBatch: (
  sql: SqlClient,
  source: Fragment,
  stamp: Fragment,
) => Effect.Effect<ReadonlyArray<UploadEvent>, SqlError> = Effect.fnUntraced(function* (sql, source, stamp) {
  // Sizes come first, so that no more text is read than can be sent.
  const rows = yield* eventRows(sql`
    WITH oldest AS (SELECT e.source_seq, e.bytes ${source} ORDER BY e.source_seq LIMIT ${LIMITS.batchEvents}),
      sized AS (SELECT source_seq, sum(bytes) OVER (ORDER BY source_seq) AS total FROM oldest)
    SELECT task, turn, kind, ordinal, turn_order AS turnOrder, source_seq AS sourceSeq, occurred_at AS occurredAt,
      text, cut, project, alias AS projectAlias, branch, ${stamp} AS stamp
    FROM sized CROSS JOIN events USING (source_seq) JOIN tasks t ON t.id = task JOIN projects p ON p.id = project
    WHERE total <= ${LIMITS.batchBytes} ORDER BY source_seq`)
  const events = rows.map((row) => ({
    ...row,
    id: eventIdOf(row),
    projectAlias: sendable(row.projectAlias),
    branch: row.branch === null ? null : sendable(row.branch),
  }))
  // Most batches fit however they are escaped, and need not be written out to be measured.
  if (
    events.reduce((most, { text }) => most + 6 * text.length + MOST_BESIDES_TEXT, ENVELOPE_BYTES) <= LIMITS.batchBytes
  )
    return events
  let bytes = ENVELOPE_BYTES
  return Arr.takeWhile(events, (event) => (bytes += Buffer.byteLength(JSON.stringify(event)) + 1) <= LIMITS.batchBytes)
})
