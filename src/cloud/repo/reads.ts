/** Every read of the record. None has a `SqlClient`: they reach the database through a `Visibility` alone. */
import type { SqlError } from "@effect/sql/SqlError"
import type { Fragment } from "@effect/sql/Statement"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { eventIdOf } from "../../domain/digest.ts"
import { EventKind } from "../../domain/event.ts"
import { ProjectId, TaskId, TeamId, TurnKey, UserId } from "../../domain/recordIds.ts"
import { parseSearch } from "../../domain/search.ts"
import { outlineOf } from "../../domain/taskSummary.ts"
import { InvalidCursor, NotFound } from "../../protocol/errors.ts"
import { type Changes, type EventPage, type PageQuery, Project, type Task } from "../../protocol/reads.ts"
import type { SearchQuery, TaskEvent, TaskPage, TaskQuery } from "../../protocol/reads.ts"
import { prepared } from "../../sql/prepared.ts"
import { Flag, rowsOf } from "../../sql/rows.ts"
import { SearchIndex } from "../SearchIndex.ts"
import type { Cursor, Cursors } from "./cursors.ts"
import { StoredSummary } from "./listings.ts"
import type { Visibility } from "./Visibility.ts"

export type ReadError = NotFound | InvalidCursor | SqlError

const TASKS_PER_PAGE = 50
const EVENTS_PER_PAGE = 100
const CHANGES_PER_PAGE = 500
const BYTES_PER_PAGE = 4 * 1024 * 1024

const iso = (millis: number): string => new Date(millis).toISOString()

const feedCursor = (cursors: Cursors, view: Visibility): Cursor<number> => cursors(view, ["feed"], Schema.Number)

const taskRows = rowsOf(
  Schema.Struct({
    id: TaskId,
    summary: StoredSummary,
    activeAt: Schema.Number,
    activitySeq: Schema.Number,
    branch: Schema.NullOr(Schema.String),
    projectId: ProjectId,
    ownerId: UserId,
    project: Schema.String,
    device: Schema.String,
    owner: Schema.String,
    teamId: Schema.NullOr(TeamId),
    teamName: Schema.NullOr(Schema.String),
  }),
)

export const selectTasks: (
  view: Visibility,
  rest: Fragment,
) => Effect.Effect<ReadonlyArray<{ readonly task: Task; readonly activitySeq: number }>, SqlError> = Effect.fnUntraced(
  function* (view, rest) {
    const { part } = view
    // A team is told of its own share only, under that share's labels, whatever else the task is linked with.
    const team =
      view.team === undefined
        ? part`(SELECT min(s.team) FROM tasks m JOIN grants s ON s.task = m.id WHERE m.head = l.task AND s.state = 'live')`
        : part`l.scope`
    const [branch, device] =
      view.team === undefined ? [part`t.branch`, part`t.device`] : [part`g.branch`, part`g.device`]
    const rows = yield* taskRows(
      view.selectListings(
        part`l.task AS id, l.summary, l.active_at, l.activity_seq, ${branch}, l.project AS project_id, l.author AS owner_id,
        (SELECT alias FROM projects p WHERE p.owner = l.author AND p.id = l.project) AS project,
        (SELECT name FROM devices d WHERE d.id = ${device}) AS device,
        (SELECT display_name FROM users u WHERE u.id = l.author) AS owner,
        ${team} AS team_id, (SELECT name FROM teams WHERE teams.id = ${team}) AS team_name`,
        rest,
      ),
    )
    const now = yield* Clock.currentTimeMillis
    return rows.map((row) => {
      const { id, project, projectId, branch, device, owner, ownerId, teamId, teamName, activeAt } = row
      const sharedWith = teamId === null || teamName === null ? null : { id: teamId, name: teamName }
      const labels = { id, project, projectId, branch, device, owner, ownerId, sharedWith, lastActiveAt: iso(activeAt) }
      return { task: Object.assign(labels, outlineOf(row.summary, now - activeAt)), activitySeq: row.activitySeq }
    })
  },
)

/** The one visible task whose id starts with `prefix`. */
export const findTask = (view: Visibility, prefix: string): Effect.Effect<Task, NotFound | SqlError> =>
  Effect.gen(function* () {
    const { part } = view
    const starts = part`BETWEEN ${prefix.padEnd(32, "0")} AND ${prefix.padEnd(32, "f")}`
    // To its owner, a linked task answers to the id of each of its parts.
    const fits =
      view.team === undefined ? part`l.task IN (SELECT head FROM tasks WHERE id ${starts})` : part`l.task ${starts}`
    const [only, another] = yield* selectTasks(view, part`WHERE ${fits} LIMIT 2`)
    return only === undefined || another !== undefined ? yield* new NotFound({ what: "task" }) : only.task
  })

/** A condition on the listing `l`. For a team it names the condition of the index by author. */
const filterOf = ({ part, team }: Visibility, { project, member }: TaskQuery): Fragment =>
  part`${member === undefined ? part`1 = 1` : part`l.author = ${member}`}
    ${project === undefined ? part`` : part`AND l.project = ${project}`}
    ${team === undefined ? part`` : part`AND l.scope <> l.author`}`

export const readTasks: (view: Visibility, cursors: Cursors, query: TaskQuery) => Effect.Effect<TaskPage, ReadError> =
  Effect.fnUntraced(function* (view, cursors, query) {
    const { project, member, cursor, limit = TASKS_PER_PAGE } = query
    const pages = cursors(view, ["tasks", project, member], Schema.Number)
    const before = cursor === undefined ? Number.MAX_SAFE_INTEGER : yield* pages.open(cursor)
    const rows = yield* selectTasks(
      view,
      view.part`WHERE ${filterOf(view, query)} AND l.activity_seq < ${before} ORDER BY l.activity_seq DESC LIMIT ${limit + 1}`,
    )
    const last = rows.length > limit ? rows[limit - 1] : undefined
    return {
      tasks: rows.slice(0, limit).map(({ task }) => task),
      next: last ? pages.seal(last.activitySeq) : null,
      changes: feedCursor(cursors, view).seal(view.seq),
    }
  })

export const searchTasks: (
  view: Visibility,
  cursors: Cursors,
  query: SearchQuery,
) => Effect.Effect<TaskPage, ReadError, SearchIndex> = Effect.fnUntraced(function* (view, cursors, query) {
  const { search, project, member, cursor, limit = TASKS_PER_PAGE } = query
  const changes = feedCursor(cursors, view).seal(view.seq)
  const pages = cursors(view, ["search", search, project, member], Schema.String)
  const after = cursor === undefined ? undefined : yield* pages.open(cursor)
  const wanted = parseSearch(search)
  const found =
    wanted && (yield* (yield* SearchIndex).find(view, wanted, { where: filterOf(view, query), limit, after }))
  if (found === undefined || found.hits.length === 0) return { tasks: [], next: null, changes }
  const rows = yield* prepared(
    selectTasks(view, view.part`WHERE l.task ${view.oneOf(found.hits.map(({ task }) => task))}`),
  )
  const byId = new Map(rows.map(({ task }) => [task.id, task]))
  const tasks = found.hits.flatMap(({ task: id, snippet }) => {
    const task = byId.get(id)
    return task === undefined ? [] : Object.assign(task, { snippet })
  })
  return { tasks, next: found.next === undefined ? null : pages.seal(found.next), changes }
})

/** An event's place in turn order, and the number of its turn. */
const Place = Schema.Struct({
  turnOrder: Schema.Number,
  turn: Schema.String,
  position: Schema.Number,
  pk: Schema.Number,
  turnNumber: Schema.Number,
})
const START: typeof Place.Type = { turnOrder: -1, turn: "", position: 0, pk: 0, turnNumber: 0 }

const placeRows = rowsOf(Schema.Struct({ ...Place.omit("turnNumber").fields, bytes: Schema.Number }))

export const eventFields = {
  pk: Schema.Number,
  task: TaskId,
  turn: TurnKey,
  kind: EventKind,
  ordinal: Schema.Number,
  text: Schema.String,
}

const eventRows = rowsOf(
  Schema.Struct({
    ...eventFields,
    cut: Flag,
    skewed: Flag,
    occurredAt: Schema.Number,
    receivedAt: Schema.Number,
  }),
)

/** The visible events among these, by pk and in this order. The map gives each one's turn number. */
export const selectEventsAt: (
  view: Visibility,
  tasks: ReadonlyArray<TaskId>,
  turns: ReadonlyMap<number, number>,
) => Effect.Effect<ReadonlyMap<number, TaskEvent>, SqlError> = Effect.fnUntraced(function* (view, tasks, turns) {
  if (turns.size === 0) return new Map()
  const columns = view.part`e.pk, e.task, e.turn, e.kind, e.ordinal, e.text, e.cut, e.skewed, e.occurred_at, e.received_at`
  // Without the tasks, SQLite walks every listing of the scope.
  const wanted = view.part`WHERE l.task IN ${view.list(tasks)} AND e.pk IN ${view.list([...turns.keys()])}`
  const rows = yield* eventRows(view.selectEvents(columns, wanted))
  const byPk = new Map(rows.map((row) => [row.pk, row]))
  const events = new Map<number, TaskEvent>()
  for (const [pk, turn] of turns) {
    const row = byPk.get(pk)
    if (row === undefined) continue
    const { kind, text, cut, skewed: clockSkewed } = row
    const [occurredAt, receivedAt] = [iso(row.occurredAt), iso(row.receivedAt)]
    events.set(pk, { id: eventIdOf(row), kind, text, cut, turn, occurredAt, receivedAt, clockSkewed })
  }
  return events
})

export const readEvents: (
  view: Visibility,
  cursors: Cursors,
  id: TaskId,
  query: PageQuery,
) => Effect.Effect<EventPage, ReadError> = Effect.fnUntraced(function* (view, cursors, id, query) {
  const { part } = view
  const { cursor, limit = EVENTS_PER_PAGE } = query
  const task = yield* findTask(view, id)
  const pages = cursors(view, ["events", task.id], Place)
  let place = cursor === undefined ? START : yield* pages.open(cursor)

  // Sorted without their text, which is then read for one page only.
  const following = yield* placeRows(
    view.selectEvents(
      part`e.turn_order, e.turn, e.position, e.pk, e.bytes`,
      part`WHERE l.task = ${task.id}
        AND (e.turn_order, e.turn, e.position, e.pk) > (${place.turnOrder}, ${place.turn}, ${place.position}, ${place.pk})
        ORDER BY e.turn_order, e.turn, e.position, e.pk LIMIT ${limit + 1}`,
    ),
  )
  const turnNumbers = new Map<number, number>()
  let pageBytes = 0
  for (const { bytes, ...next } of following.slice(0, limit)) {
    if ((pageBytes += bytes) > BYTES_PER_PAGE) break
    place = { ...next, turnNumber: place.turnNumber + Number(next.turn !== place.turn) }
    turnNumbers.set(next.pk, place.turnNumber)
  }

  const events = [...(yield* selectEventsAt(view, [task.id], turnNumbers)).values()]
  const tail = place === START ? null : pages.seal(place)
  const next = following.length > turnNumbers.size ? tail : null
  return { task, events, next, tail, changes: feedCursor(cursors, view).seal(view.seq) }
})

const projectRows = rowsOf(Project)

export const readProjects = (view: Visibility): Effect.Effect<ReadonlyArray<Project>, SqlError> =>
  projectRows(
    view.selectListings(
      view.part`p.id, p.alias, u.display_name AS owner, d.name AS device, d.id AS device_id, count(*) AS task_count`,
      view.part`JOIN projects p ON p.owner = l.author AND p.id = l.project
        JOIN users u ON u.id = l.author JOIN devices d ON d.id = p.device
        GROUP BY p.owner, p.id, p.alias, u.display_name, d.name, d.id ORDER BY max(l.activity_seq) DESC`,
    ),
  )

const changeRows = rowsOf(Schema.Struct({ task: TaskId, changeSeq: Schema.Number, removed: Flag }))

export const readChanges: (view: Visibility, cursors: Cursors, cursor: string) => Effect.Effect<Changes, ReadError> =
  Effect.fnUntraced(function* (view, cursors, cursor) {
    const feed = feedCursor(cursors, view)
    const seq = yield* feed.open(cursor)
    // Only a restored server is behind a cursor that it gave out.
    if (seq > view.seq) return yield* new InvalidCursor()
    const rows = seq === view.seq ? [] : yield* changeRows(view.selectChanges(seq, CHANGES_PER_PAGE))
    // Asked afterwards, so that pruning which commits in between is noticed too.
    if (seq < view.seq && (yield* view.prunedAfter(seq))) return yield* new InvalidCursor()
    const last = rows[CHANGES_PER_PAGE - 1]
    return {
      changes: rows.map(({ task, removed }) => ({ task, removed })),
      cursor: feed.seal(last?.changeSeq ?? view.seq),
      more: last !== undefined,
    }
  })
