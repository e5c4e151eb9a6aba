/** Writes what hooks said into the journal. `domain/stamping.ts` decides whose it is. */
import type { SqlError } from "@effect/sql/SqlError"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { HookPayload } from "../../codex/hooksPayload.ts"
import { type WholeAnswer, wholeAnswers } from "../../codex/transcript.ts"
import { taskIdOf, turnKeyOf } from "../../domain/digest.ts"
import type { EventKind } from "../../domain/event.ts"
import { ProjectId, RouteId, TaskId, TurnKey } from "../../domain/recordIds.ts"
import * as Stamping from "../../domain/stamping.ts"
import { TaskSummary } from "../../domain/taskSummary.ts"
import { firstRowOf, Flag } from "../../sql/rows.ts"
import { appendEvents, type Arrival } from "./appendEvents.ts"
import { locateProject, projectAt } from "./locateProject.ts"
import { policyInTables } from "./policyInTables.ts"
import type { Stores } from "./takeIn.ts"

export interface Fired {
  readonly payload: HookPayload
  readonly at: number
  /** What was in force then, if that can be known. */
  readonly policy: Stamping.CapturePolicy | undefined
}

interface Said {
  readonly turn: TurnKey
  readonly startedAt: number | undefined
  readonly kind: EventKind
  readonly text: string
}

type Place = ReturnType<typeof locateProject> & { readonly project: ProjectId }

const TaskRow = Schema.mutable(
  Schema.Struct({
    id: TaskId,
    project: ProjectId,
    account: Schema.NullOr(Schema.Number),
    route: Schema.NullOr(RouteId),
    unowned: Schema.NullOr(Stamping.Unowned),
    deleted: Flag,
    summary: Schema.NullOr(Schema.parseJson(TaskSummary)),
  }),
)
type TaskRow = typeof TaskRow.Type

const taskRow = firstRowOf(TaskRow)
const turnRow = firstRowOf(Schema.Struct({ turn: TurnKey }))

const saidIn = (payload: Extract<HookPayload, { turn_id: string }>, wholeAnswer: WholeAnswer | undefined): Said => {
  const [turn, startedAt] = [turnKeyOf(payload.turn_id), Stamping.timeOfId(payload.turn_id)]
  switch (payload.hook_event_name) {
    case "UserPromptSubmit":
      return { turn, startedAt, kind: "prompt", text: payload.prompt }
    case "Stop": {
      const last = payload.last_assistant_message ?? ""
      return {
        turn,
        startedAt,
        kind: "answer",
        text: wholeAnswer?.(payload.transcript_path ?? "", payload.turn_id, last) ?? last,
      }
    }
    case "Interrupt":
      return { turn, startedAt, kind: "interrupt", text: "" }
  }
}

/** Call it in a transaction, with the hooks in the order they fired. */
export const journalHooks: (stores: Stores, hooks: ReadonlyArray<Fired>) => Effect.Effect<void, SqlError> = Effect.fn(
  "journalHooks",
)(function* ({ sql, threads }: Stores, hooks: ReadonlyArray<Fired>) {
  const policyNow = yield* policyInTables(sql)
  const wholeAnswer = wholeAnswers()
  const tasks = new Map<TaskId, TaskRow>()
  const places = new Map<string, Place>()
  const latest = new Map<Arrival["task"], { seq: number; at: number }>()

  const locate = Effect.fnUntraced(function* (cwd: string) {
    const located = locateProject(cwd)
    const place = { ...located, project: yield* projectAt(sql, located) }
    places.set(cwd, place)
    return place
  })

  const stored = (id: TaskId): Effect.Effect<TaskRow | undefined, SqlError> =>
    taskRow(
      sql`SELECT id, project, account, route, local_reason AS unowned, deleted, summary FROM tasks WHERE id = ${id}`,
    )

  const settle = Effect.fnUntraced(function* (id: TaskId, { payload, policy }: Fired, place: Place) {
    const codexId = payload.session_id
    const { project, branch, exists: folderExists } = place
    const source = payload.hook_event_name === "SessionStart" ? payload.source : undefined
    const madeIn = yield* threads.madeIn(codexId)
    const { account, route, unowned } = Stamping.settle(policy, { codexId, source, madeIn, project, folderExists })
    yield* sql`
      INSERT INTO tasks (id, codex_id, project, branch, account, route, local_reason)
      VALUES (${id}, ${codexId}, ${project}, ${branch}, ${account}, ${route}, ${unowned})`
    return { id, project, account, route, unowned, deleted: false, summary: null }
  })

  const waiting: Array<Arrival> = []
  const append = (task: TaskRow, { turn, startedAt, kind, text }: Said, fired: Fired): void => {
    const at = Math.max(0, Math.floor(fired.at))
    const opening = { startedAt: startedAt ?? at, byPrompt: kind === "prompt" }
    waiting.push({ task, turn, kind, text, opening, at, to: Stamping.destinationOf(fired.policy, task) })
  }
  const flush = Effect.gen(function* () {
    const arrivals = waiting.splice(0)
    for (const [{ task, at }, seq] of Arr.zip(arrivals, yield* appendEvents(sql, arrivals)))
      latest.set(task, { seq, at })
  })

  for (const fired of hooks) {
    const { payload, policy = policyNow } = fired
    if (payload.agent_id || Stamping.isFromDisabledHome(policy, payload.transcript_path ?? "")) continue
    const id = taskIdOf(payload.session_id)
    const known = tasks.get(id) ?? (yield* stored(id))
    // A thread that is unloaded before its first prompt has not begun, and is not settled by that.
    if (known === undefined && payload.hook_event_name === "SessionEnd") continue
    const place = places.get(payload.cwd) ?? (yield* locate(payload.cwd))
    const task = known ?? (yield* settle(id, fired, place))
    tasks.set(id, task)

    const { project, folder } = place
    if ([policy, policyNow].some((each) => Stamping.isExcluded(each, [id, task.project, project], folder))) {
      if ("turn_id" in payload)
        yield* sql`INSERT OR IGNORE INTO excluded_turns VALUES (${id}, ${turnKeyOf(payload.turn_id)})`
      continue
    }
    if ("turn_id" in payload)
      append(task, saidIn(payload, Stamping.beganRecorded(task) ? wholeAnswer : undefined), fired)
    else if (payload.hook_event_name === "SessionEnd") {
      yield* flush
      if (task.summary?.last.kind !== "prompt") continue
      // A turn that fails fires no hook of its own.
      const open = yield* turnRow(sql`SELECT turn FROM events WHERE task = ${id} ORDER BY turn_order DESC LIMIT 1`)
      if (open) append(task, { turn: open.turn, startedAt: undefined, kind: "interrupt", text: "" }, fired)
    }
  }

  yield* flush
  for (const [{ id, summary }, { seq, at }] of latest) {
    yield* sql`
      UPDATE tasks SET summary = ${JSON.stringify(summary)}, last_seq = ${seq}, last_active_at = ${at} WHERE id = ${id}`
  }
})
