/** Reads all that bears on a batch, in a few statements, and takes the locks of the teams that it may reach. */
import * as SqlClient from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { EventKind, type Slot } from "../../domain/event.ts"
import { ProjectId, type RouteId, TaskId, TurnKey, UserId } from "../../domain/recordIds.ts"
import type { UploadEvent } from "../../protocol/uploads.ts"
import { oneOf, selectRows } from "../../sql/prepared.ts"
import { Flag, rowsOf } from "../../sql/rows.ts"
import type { DeviceRow } from "./devices.ts"
import { grantsOf, type LiveRoute, liveRoutes, lockTeamsOf } from "./grants.ts"
import { type Listing, StoredSummary } from "./listings.ts"
import type { Query } from "./scopes.ts"

const TaskRow = Schema.Struct({
  id: TaskId,
  owner: UserId,
  head: TaskId,
  project: Schema.NullOr(ProjectId),
  deleted: Flag,
  unshared: Flag,
  /** Of the caller's own listing of `head`, if there is one. */
  listedProject: Schema.NullOr(ProjectId),
  summary: Schema.NullOr(StoredSummary),
})
type TaskRow = typeof TaskRow.Type

type Events = ReadonlyArray<UploadEvent>

export type Listed = Pick<Listing, "task" | "project" | "summary">

/** What the record holds of a batch's tasks, projects and turns. */
export interface Stored {
  readonly tasks: ReadonlyMap<TaskId, TaskRow>
  /** The owner's own listings of those tasks. */
  readonly listings: ReadonlyArray<Listed>
  readonly projectHeads: ReadonlyMap<ProjectId, ProjectId>
  /** By `turnKey`. */
  readonly turnOrders: Map<string, number>
}

export interface Known extends Stored {
  /** By `slotKey`. */
  readonly texts: Map<string, string>
  readonly device: DeviceRow
  readonly exclusions: ReadonlyMap<string, number>
  readonly routes: ReadonlyArray<LiveRoute>
  readonly grants: Map<TaskId, { readonly route: RouteId | null; readonly live: boolean; readonly epoch: number }>
}

export const turnKey = ({ task, turn }: Pick<Slot, "task" | "turn">): string => task + turn
export const slotKey = ({ task, turn, kind, ordinal }: Slot): string => task + turn + kind + ordinal

const taskRows = rowsOf(TaskRow)
const projectRows = rowsOf(Schema.Struct({ id: ProjectId, head: ProjectId }))
const exclusionRows = rowsOf(Schema.Struct({ subject: Schema.String, epoch: Schema.Number }))
const turnRows = rowsOf(Schema.Struct({ task: TaskId, turn: TurnKey, turnOrder: Schema.Number }))
const textRows = rowsOf(
  Schema.Struct({ task: TaskId, turn: TurnKey, kind: EventKind, ordinal: Schema.Number, text: Schema.String }),
)

const taskIdsOf = (events: Events): ReadonlyArray<TaskId> => [...new Set(events.map(({ task }) => task))]
const projectIdsOf = (events: Events): ReadonlyArray<ProjectId> => [...new Set(events.map(({ project }) => project))]

/** The first reads use subqueries and no joins, whose plans, if made while a table was small, would read all of it. */
export const readTasks = (
  sql: SqlClient.SqlClient,
  owner: UserId,
  events: Events,
): Query<Pick<Stored, "tasks" | "listings">> =>
  Effect.map(
    taskRows(sql`
      SELECT id, owner, head, project, unshared, CASE WHEN deleted_seq IS NULL THEN 0 ELSE 1 END AS deleted,
        (SELECT project FROM listings WHERE scope = ${owner} AND task = head) AS listed_project,
        (SELECT summary FROM listings WHERE scope = ${owner} AND task = head) AS summary
      FROM tasks WHERE id ${oneOf(sql, taskIdsOf(events))}`),
    (tasks) => ({
      tasks: new Map(tasks.map((task) => [task.id, task])),
      listings: tasks.flatMap(({ head: task, listedProject: project, summary }) =>
        project && summary ? { task, project, summary } : [],
      ),
    }),
  )

export const readProjectHeads = (
  sql: SqlClient.SqlClient,
  owner: UserId,
  events: Events,
): Query<Stored["projectHeads"]> =>
  Effect.map(
    projectRows(sql`SELECT id, head FROM projects WHERE owner = ${owner} AND id ${oneOf(sql, projectIdsOf(events))}`),
    (projects) => new Map(projects.map(({ id, head }) => [id, head])),
  )

export const readTurnOrders = (sql: SqlClient.SqlClient, events: Events): Query<Stored["turnOrders"]> => {
  if (events.length === 0) return Effect.succeed(new Map())
  const turns = new Map(events.map((event) => [turnKey(event), { task: event.task, turn: event.turn }]))
  return Effect.map(
    turnRows(sql`
      WITH wanted (task, turn) AS (${selectRows(sql, [...turns.values()])})
      SELECT * FROM (
        SELECT task, turn, (SELECT turn_order FROM events WHERE task = w.task AND turn = w.turn LIMIT 1) AS turn_order
        FROM wanted w
      ) AS found WHERE turn_order IS NOT NULL`),
    (found) => new Map(found.map((turn) => [turnKey(turn), turn.turnOrder])),
  )
}

/** Only a turn that is stored can have a slot that is taken. */
const readTexts = (sql: SqlClient.SqlClient, owner: UserId, stored: Stored, events: Events): Query<Known["texts"]> => {
  const slots = events
    .filter((event) => stored.turnOrders.has(turnKey(event)) && stored.tasks.get(event.task)?.owner === owner)
    .map(({ task, turn, kind, ordinal }) => ({ task, turn, kind, ordinal }))
  if (slots.length === 0) return Effect.succeed(new Map())
  return Effect.map(
    textRows(sql`
      WITH wanted (task, turn, kind, ordinal) AS (${selectRows(sql, slots)})
      SELECT task, turn, kind, ordinal, text FROM wanted JOIN events USING (task, turn, kind, ordinal)`),
    (found) => new Map(found.map((slot) => [slotKey(slot), slot.text])),
  )
}

/** Adds what was sent before, and what the device may upload and share. */
export const readKnown: (owner: UserId, device: DeviceRow, stored: Stored, events: Events) => Query<Known> =
  Effect.fnUntraced(function* (owner, device, stored, events) {
    const sql = yield* SqlClient.SqlClient
    const exclusions = device.hasExclusions
      ? yield* exclusionRows(sql`
          SELECT subject, epoch FROM exclusions
          WHERE device = ${device.id} AND subject ${oneOf(sql, [...taskIdsOf(events), ...projectIdsOf(events)])}`)
      : []
    const shares = events.some(({ stamp }) => stamp.route !== null)
    if (shares) yield* lockTeamsOf(owner)
    const grants = shares ? yield* grantsOf(taskIdsOf(events)) : []
    return {
      ...stored,
      texts: yield* readTexts(sql, owner, stored, events),
      device,
      exclusions: new Map(exclusions.map(({ subject, epoch }) => [subject, epoch])),
      routes: shares ? yield* liveRoutes(owner, device.id) : [],
      grants: new Map(grants.map(({ task, route, state, epoch }) => [task, { route, live: state === "live", epoch }])),
    }
  })
