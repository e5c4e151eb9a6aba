/** Writes a thread's past into the journal, as far as hooks have not. None of it is queued for upload. */
import type { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { PastEvent } from "../../codex/history.ts"
import type { CodexThread } from "../../codex/protocol.ts"
import { taskIdOf, turnKeyOf } from "../../domain/digest.ts"
import { storable } from "../../domain/event.ts"
import { ProjectId } from "../../domain/recordIds.ts"
import { isExcluded } from "../../domain/stamping.ts"
import { TaskSummary } from "../../domain/taskSummary.ts"
import { firstRowOf, Flag, rowsOf } from "../../sql/rows.ts"
import { appendEvents, asKept } from "./appendEvents.ts"
import { locateProject, projectAt } from "./locateProject.ts"
import { exclusionsInTables } from "./policyInTables.ts"

/** Why none of a thread is copied. */
export type Skip = "otherAccount" | "excluded" | "deleted"

const taskRow = firstRowOf(
  Schema.Struct({
    project: ProjectId,
    account: Schema.NullOr(Schema.Number),
    others: Flag,
    excluded: Flag,
    deleted: Flag,
    summary: Schema.NullOr(Schema.parseJson(TaskSummary)),
  }),
)
const textRows = rowsOf(Schema.Struct({ text: Schema.String }))

/** Of one turn's events of one kind. A hook may have worded one differently, so no more are added than are lacking. */
const lacking = (past: ReadonlyArray<PastEvent>, held: ReadonlyArray<string>): ReadonlyArray<PastEvent> => {
  if (held.length === 0) return past
  const unmatched = [...held]
  const unseen = past.filter(({ text }) => {
    const at = unmatched.indexOf(asKept(text).text)
    return at < 0 || unmatched.splice(at, 1).length === 0
  })
  return unseen.slice(unmatched.length)
}

/** Call it in a transaction. Gives how many events it added. */
export const journalHistory: (
  sql: SqlClient,
  thread: CodexThread,
  past: ReadonlyArray<PastEvent>,
) => Effect.Effect<number | Skip, SqlError> = Effect.fn("journalHistory")(function* (sql, thread, past) {
  const id = taskIdOf(thread.id)
  const known = yield* taskRow(sql`
    SELECT project, account, coalesce(NOT a.active, 0) AS others, excluded, deleted, summary
    FROM tasks t LEFT JOIN accounts a ON a.id = t.account WHERE t.id = ${id}`)
  if (known?.others) return "otherAccount"
  const deletions = yield* sql`
    SELECT 1 FROM intents WHERE account IN (SELECT id FROM accounts) AND confirmed IN (0, 1)
      AND intent = ${JSON.stringify({ kind: "delete", task: id })}`
  if (known?.deleted || deletions.length > 0) return "deleted"
  const place = locateProject(thread.cwd)
  const project = yield* projectAt(sql, place)
  const { exclusions, projects } = yield* exclusionsInTables(sql)
  if (known?.excluded || isExcluded(exclusions, [project], place.folder) || (known && projects.includes(known.project)))
    return "excluded"

  const wanted = new Set<PastEvent>()
  for (const alike of Object.values(Arr.groupBy(past, ({ turnId, kind }) => `${turnId} ${kind}`))) {
    const inTurn = sql`task = ${id} AND turn = ${turnKeyOf(alike[0].turnId)}`
    if ((yield* sql`SELECT 1 FROM excluded_turns WHERE ${inTurn}`).length > 0) continue
    const rows = yield* textRows(sql`SELECT text FROM events WHERE ${inTurn} AND kind = ${alike[0].kind}`)
    const held = rows.map(({ text }) => text)
    for (const event of lacking(alike, held)) wanted.add(event)
  }
  if (known === undefined && wanted.size === 0) return 0

  // The branch that is checked out today says nothing of a past thread.
  const branch = thread.gitInfo?.branch ? storable(thread.gitInfo.branch) : null
  yield* sql`
    INSERT INTO tasks (id, codex_id, project, branch, local_reason, backfilled)
    VALUES (${id}, ${thread.id}, ${project}, ${branch}, 'notNew', 1) ON CONFLICT DO UPDATE SET backfilled = 1`
  if (wanted.size === 0) return 0
  const task = { id, account: known?.account ?? null, summary: known?.summary ?? null }
  const to = { status: "local", reason: "backfilled" } as const
  const arrivals = past
    .filter((event) => wanted.has(event))
    .map(({ turnId, startedAt, ...said }) => ({
      ...said,
      task,
      turn: turnKeyOf(turnId),
      opening: { startedAt, byPrompt: false },
      to,
    }))
  const seq = (yield* appendEvents(sql, arrivals)).at(-1) ?? 0
  const latest = arrivals.reduce((most, { at }) => Math.max(most, at), 0)
  yield* sql`
    UPDATE tasks SET summary = ${JSON.stringify(task.summary)}, last_seq = iif(last_active_at > ${latest}, last_seq, ${seq}),
      last_active_at = max(last_active_at, ${latest})
    WHERE id = ${id}`
  return wanted.size
})
