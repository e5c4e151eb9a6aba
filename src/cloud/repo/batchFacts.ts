/** Reads all that bears on a batch, in a few statements, and takes the locks of the teams that it may reach. */
import * as SqlClient from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { EventKind, type Slot } from "../../domain/event.ts"
import { ProjectId, type RouteId, TaskId, TurnKey, UserId } from "../../domain/recordIds.ts"
import type { UploadEvent } from "../../protocol/uploads.ts"
import { oneOf, prepared, selectRows } from "../../sql/prepared.ts"
import { Flag, rowsOf } from "../../sql/rows.ts"
import { together } from "../../sql/together.ts"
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

export type Listed = Pick<Listing, "task" | "project" | "summary">

/** What the record holds of a batch's tasks, projects and turns. */
export interface Stored {
  readonly tasks: ReadonlyMap<TaskId, TaskRow>
  /** The owner's own listings of those tasks. */
  readonly listings: ReadonlyArray<Listed>
  readonly projectHeads: ReadonlyMap<ProjectId, ProjectId>
  /** By `turnKey`. */
  readonly turnOrders: Map<string, number>
  /** By `slotKey`. */
  readonly texts: Map<string, string>
}

export interface Known extends Stored {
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
const textRows = rowsOf(Schema.Struct({ pk: Schema.Number, text: Schema.String }))
const slotRows = rowsOf(
  Schema.Struct({
    pk: Schema.Number,
    task: TaskId,
    turn: TurnKey,
    kind: EventKind,
    ordinal: Schema.Number,
    turnOrder: Schema.Number,
  }),
)

const taskIdsOf = (events: ReadonlyArray<UploadEvent>): ReadonlyArray<TaskId> => [
  ...new Set(events.map(({ task }) => task)),
]
const projectIdsOf = (events: ReadonlyArray<UploadEvent>): ReadonlyArray<ProjectId> => [
  ...new Set(events.map(({ project }) => project)),
]

const readSlots: (owner: UserId, events: ReadonlyArray<UploadEvent>) => Query<Pick<Known, "turnOrders" | "texts">> =
  Effect.fnUntraced(function* (owner, events) {
    const sql = yield* SqlClient.SqlClient
    if (events.length === 0) return { turnOrders: new Map(), texts: new Map() }
    const turns = new Map(events.map((event) => [turnKey(event), { task: event.task, turn: event.turn }]))
    const slots = yield* slotRows(sql`
      WITH wanted (task, turn) AS (${selectRows(sql, [...turns.values()])})
      SELECT pk, task, turn, kind, ordinal, turn_order FROM wanted JOIN events USING (task, turn)
      WHERE (SELECT owner FROM tasks WHERE id = events.task) = ${owner}`)
    const sent = new Set(events.map(slotKey))
    const resent = new Map(slots.filter((slot) => sent.has(slotKey(slot))).map((slot) => [slot.pk, slotKey(slot)]))
    const texts =
      resent.size === 0
        ? []
        : yield* textRows(sql`SELECT pk, text FROM events WHERE pk IN ${sql.in([...resent.keys()])}`)
    return {
      turnOrders: new Map(slots.map((slot) => [turnKey(slot), slot.turnOrder])),
      texts: new Map(texts.map(({ pk, text }) => [resent.get(pk) ?? "", text])),
    }
  })

export const readStored: (owner: UserId, events: ReadonlyArray<UploadEvent>) => Query<Stored> = Effect.fnUntraced(
  function* (owner, events) {
    const sql = yield* SqlClient.SqlClient
    const [tasks, projects, slots] = yield* together(
      // Not a join, for which a planner without fresh statistics reads all the listings of the owner.
      taskRows(sql`
      SELECT id, owner, head, project, unshared, CASE WHEN deleted_seq IS NULL THEN 0 ELSE 1 END AS deleted,
        (SELECT project FROM listings WHERE scope = ${owner} AND task = head) AS listed_project,
        (SELECT summary FROM listings WHERE scope = ${owner} AND task = head) AS summary
      FROM tasks WHERE id ${oneOf(sql, taskIdsOf(events))}`),
      projectRows(
        prepared(sql`SELECT id, head FROM projects WHERE owner = ${owner} AND id ${oneOf(sql, projectIdsOf(events))}`),
      ),
      readSlots(owner, events),
    )
    return {
      tasks: new Map(tasks.map((task) => [task.id, task])),
      listings: tasks.flatMap(({ head: task, listedProject: project, summary }) =>
        project && summary ? { task, project, summary } : [],
      ),
      projectHeads: new Map(projects.map(({ id, head }) => [id, head])),
      ...slots,
    }
  },
)

/** Adds what the device may upload and share. */
export const readKnown: (
  owner: UserId,
  device: DeviceRow,
  stored: Stored,
  events: ReadonlyArray<UploadEvent>,
) => Query<Known> = Effect.fnUntraced(function* (owner, device, stored, events) {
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
    device,
    exclusions: new Map(exclusions.map(({ subject, epoch }) => [subject, epoch])),
    routes: shares ? yield* liveRoutes(owner, device.id) : [],
    grants: new Map(grants.map(({ task, route, state, epoch }) => [task, { route, live: state === "live", epoch }])),
  }
})
