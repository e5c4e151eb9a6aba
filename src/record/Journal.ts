import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Order from "effect/Order"
import * as Schema from "effect/Schema"
import { eventIdOf } from "../domain/digest.ts"
import { EventKind, LIMITS } from "../domain/event.ts"
import type { Handle } from "../domain/ids.ts"
import { ProjectId, TaskId, TeamId, TurnKey, UserId } from "../domain/recordIds.ts"
import { LocalReason } from "../domain/stamping.ts"
import { outlineOf, positionOf, TaskSummary } from "../domain/taskSummary.ts"
import { foldTyped, oneLine } from "../domain/text.ts"
import type { Snippet, Task, TaskEvent } from "../protocol/reads.ts"
import { Flag, rowsOf } from "../sql/rows.ts"
import { searcher } from "./history/journalSearch.ts"
import { locateProject } from "./capture/locateProject.ts"
import { ManagedThreads } from "./ManagedThreads.ts"

export class UnknownTask extends Schema.TaggedError<UnknownTask>()("UnknownTask", { typed: Schema.String }) {}

export class AmbiguousTask extends Schema.TaggedError<AmbiguousTask>()("AmbiguousTask", {
  typed: Schema.String,
  candidates: Schema.Array(TaskId),
}) {}

export class UnknownProject extends Schema.TaggedError<UnknownProject>()("UnknownProject", { typed: Schema.String }) {}

/** The cursor did not come from this listing of the journal. */
export class UnknownCursor extends Schema.TaggedError<UnknownCursor>()("UnknownCursor", {}) {}

/** A task of no account has an empty `owner` and `ownerId`. */
export interface LocalTask extends Task {
  readonly handle: Handle | null
  /** Why its latest event was not queued for upload. Null if it was. */
  readonly staysLocal: LocalReason | null
  readonly excluded: boolean
}

export interface Paging {
  readonly limit?: number | undefined
  readonly cursor?: string | undefined
}

export interface LocalTaskQuery extends Paging {
  readonly search?: string | undefined
  /** A project's alias, id or folder. */
  readonly project?: string | undefined
}

export interface LocalTaskPage {
  readonly tasks: ReadonlyArray<LocalTask>
  readonly next: string | null
}

export interface LocalEventPage {
  readonly task: LocalTask
  readonly events: ReadonlyArray<TaskEvent>
  readonly next: string | null
  /** Goes on after the last event here, also on the last page. */
  readonly tail: string | null
}

/** What this machine has captured. A task of any account but the active one looks as if it did not exist. */
export class Journal extends Context.Tag("ally/Journal")<
  Journal,
  {
    /** Newest activity first. */
    readonly tasks: (query: LocalTaskQuery) => Effect.Effect<LocalTaskPage, UnknownProject | UnknownCursor | SqlError>
    /** The task with this id, or the only one whose id begins so. */
    readonly resolve: (typed: string) => Effect.Effect<TaskId, UnknownTask | AmbiguousTask | SqlError>
    /** A task's events in turn order. `typed` is as for `resolve`. */
    readonly events: (
      typed: string,
      paging: Paging,
    ) => Effect.Effect<LocalEventPage, UnknownTask | AmbiguousTask | UnknownCursor | SqlError>
    /** Removes a task's text, queued events included. It keeps its account, and its later events stay local. */
    readonly forget: (task: TaskId) => Effect.Effect<void, SqlError>
  }
>() {}

const DEFAULT_LIMIT = 50
/** All the text of this many tasks is in memory together. */
const SEARCHED_AT_ONCE = 32

const TaskRow = Schema.Struct({
  id: TaskId,
  codexId: Schema.String,
  project: Schema.String,
  projectId: ProjectId,
  branch: Schema.NullOr(Schema.String),
  device: Schema.String,
  owner: Schema.String,
  ownerId: UserId,
  sharedWith: Schema.NullOr(Schema.parseJson(Schema.Struct({ id: TeamId, name: Schema.String }))),
  staysLocal: Schema.NullOr(LocalReason),
  excluded: Flag,
  summary: Schema.parseJson(TaskSummary),
  lastSeq: Schema.Number,
  activeAt: Schema.Number,
})
type Listed = typeof TaskRow.Type & { readonly snippet?: Snippet }

const taskRows = rowsOf(TaskRow)
const projectRows = rowsOf(Schema.Struct({ id: ProjectId, alias: Schema.String, path: Schema.String }))
const slotRows = rowsOf(
  Schema.Struct({
    sourceSeq: Schema.Number,
    turn: TurnKey,
    kind: EventKind,
    ordinal: Schema.Number,
    turnOrder: Schema.Number,
  }),
)
const contentRows = rowsOf(Schema.Struct({ seq: Schema.Number, text: Schema.String, cut: Flag, at: Schema.Number }))

/** A cursor is the sequence number of an event, under a letter that says which listing it is for. */
const seqIn = (listing: "t" | "e", cursor: string): Effect.Effect<number, UnknownCursor> =>
  new RegExp(`^${listing}\\d{1,15}$`).test(cursor) ? Effect.succeed(Number(cursor.slice(1))) : new UnknownCursor()

type Needs = SqlClient.SqlClient | ManagedThreads

export const make: Effect.Effect<Journal["Type"], never, Needs> = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient
  const threads = yield* ManagedThreads

  // Every read begins here, so that one condition decides what can be seen.
  const visible = sql.literal(`
    SELECT t.id, t.codex_id AS codexId, p.alias AS project, p.id AS projectId, t.branch, t.summary, t.excluded,
      t.last_seq AS lastSeq, t.last_active_at AS activeAt,
      coalesce((SELECT device_name FROM accounts WHERE active), 'this device') AS device,
      coalesce(a.name, '') AS owner, coalesce(a.user_id, '') AS ownerId,
      (SELECT json_object('id', team, 'name', team_name) FROM routes WHERE id = t.route AND NOT t.unshared) AS sharedWith,
      (SELECT reason FROM events WHERE source_seq = t.last_seq AND status = 'local') AS staysLocal
    FROM tasks t JOIN projects p ON p.id = t.project LEFT JOIN accounts a ON a.id = t.account
    WHERE t.summary NOT NULL AND (t.account IS NULL OR a.active)`)

  /** Gives the way to describe any of these tasks. */
  const describer = Effect.fnUntraced(function* (rows: ReadonlyArray<Listed>) {
    const [now, handles] = [yield* Clock.currentTimeMillis, yield* threads.handles(rows.map(({ codexId }) => codexId))]
    return (row: Listed): LocalTask => {
      const { codexId, summary, activeAt, lastSeq: _, ...fields } = row
      return {
        ...fields,
        ...outlineOf(summary, now - activeAt),
        lastActiveAt: new Date(activeAt).toISOString(),
        handle: handles.get(codexId) ?? null,
      }
    }
  })

  const projectsNamed = Effect.fnUntraced(function* (typed: string) {
    const projects = yield* projectRows(sql`SELECT id, alias, path FROM projects`)
    const [name, place] = [foldTyped(typed), locateProject(typed)]
    const named = projects.filter(({ id, alias }) => id === name || foldTyped(alias) === name)
    const found = named.length > 0 ? named : projects.filter(({ path }) => path === place.path)
    return found.length > 0 ? found.map(({ id }) => id) : yield* new UnknownProject({ typed: oneLine(typed, 60) })
  })

  const tasks = Effect.fn("Journal.tasks")(function* (query: LocalTaskQuery) {
    const limit = Math.min(query.limit ?? DEFAULT_LIMIT, LIMITS.pageSize)
    const inProject = query.project === undefined ? sql`1` : sql.in("t.project", yield* projectsNamed(query.project))
    const matchesIn = query.search === undefined ? undefined : yield* searcher(sql, query.search)
    const step = matchesIn ? SEARCHED_AT_ONCE : limit + 1
    // One more than the page holds tells whether there is a next page.
    const found: Array<Listed> = []
    let before = query.cursor === undefined ? Number.MAX_SAFE_INTEGER : yield* seqIn("t", query.cursor)
    while (found.length <= limit) {
      const rows = yield* taskRows(
        sql`${visible} AND ${inProject} AND t.last_seq < ${before} ORDER BY t.last_seq DESC LIMIT ${step}`,
      )
      found.push(...(matchesIn ? yield* matchesIn(rows) : rows))
      const last = rows[step - 1]
      if (last === undefined) break
      before = last.lastSeq
    }
    const page = found.slice(0, limit)
    return { tasks: page.map(yield* describer(page)), next: found.length > limit ? `t${page.at(-1)?.lastSeq}` : null }
  })

  const rowOf = Effect.fnUntraced(function* (typed: string) {
    const prefix = foldTyped(typed)
    const rows = /^[0-9a-f]+$/.test(prefix)
      ? yield* taskRows(sql`${visible} AND t.id >= ${prefix} AND t.id < ${`${prefix}g`} LIMIT 10`)
      : []
    const [only, second] = rows
    if (only === undefined) return yield* new UnknownTask({ typed: oneLine(typed, 60) })
    return second ? yield* new AmbiguousTask({ typed: prefix, candidates: rows.map(({ id }) => id) }) : only
  })

  const events = Effect.fn("Journal.events")(function* (typed: string, { limit, cursor }: Paging) {
    const row = yield* rowOf(typed)
    const task = (yield* describer([row]))(row)
    const slots = (yield* slotRows(sql`
      SELECT source_seq AS sourceSeq, turn, kind, ordinal, turn_order AS turnOrder FROM events WHERE task = ${task.id}`)).toSorted(
      (a, b) => a.turnOrder - b.turnOrder || Order.string(a.turn, b.turn) || positionOf(a) - positionOf(b),
    )
    const turns = new Map([...new Set(slots.map(({ turn }) => turn))].map((turn, index) => [turn, index + 1]))

    const after = cursor === undefined ? undefined : yield* seqIn("e", cursor)
    const start = slots.findIndex(({ sourceSeq }) => sourceSeq === after) + 1
    if (after !== undefined && start === 0) return yield* new UnknownCursor()
    const page = slots.slice(start, start + Math.min(limit ?? LIMITS.pageSize, LIMITS.pageSize))
    const seqs = page.map(({ sourceSeq }) => sourceSeq)
    const contents = yield* contentRows(
      sql`SELECT source_seq AS seq, text, cut, occurred_at AS at FROM events WHERE ${sql.in("source_seq", seqs)}`,
    )
    const shown = page.flatMap((slot): Array<TaskEvent> => {
      const content = contents.find(({ seq }) => seq === slot.sourceSeq)
      if (content === undefined) return []
      const [{ text, cut }, occurredAt] = [content, new Date(content.at).toISOString()]
      const [id, turn] = [eventIdOf({ task: task.id, ...slot }), turns.get(slot.turn) ?? 0]
      return [{ id, kind: slot.kind, text, cut, turn, occurredAt, receivedAt: occurredAt, clockSkewed: false }]
    })
    const tail = seqs.length > 0 ? `e${seqs.at(-1)}` : (cursor ?? null)
    return { task, events: shown, next: start + page.length < slots.length ? tail : null, tail }
  })

  const forget = Effect.fn("Journal.forget")(function* (task: TaskId) {
    // Or else the text would stay in the file's free pages.
    yield* sql`PRAGMA secure_delete = ON`
    yield* sql`DELETE FROM events WHERE task = ${task}`
    yield* sql`UPDATE tasks SET deleted = 1, summary = NULL WHERE id = ${task}`
  }, sql.withTransaction)

  return { tasks, resolve: (typed) => Effect.map(rowOf(typed), ({ id }) => id), events, forget }
})

export const layer: Layer.Layer<Journal, never, Needs> = Layer.effect(Journal, make)
