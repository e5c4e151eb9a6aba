/** Stores a batch. The checks and the write are one transaction, and its statements do not grow with the batch. */
import * as SqlClient from "@effect/sql/SqlClient"
import { SqlError } from "@effect/sql/SqlError"
import type { Statement } from "@effect/sql/Statement"
import * as Arr from "effect/Array"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Order from "effect/Order"
import { type DeviceId, type ProjectId, type TaskId, type UserId } from "../../domain/recordIds.ts"
import { type PlacedEvent, positionOf, summarizeAll } from "../../domain/taskSummary.ts"
import { DeviceInactive, LeaseNotHeld, type NotFound } from "../../protocol/errors.ts"
import type { Batch, BatchResult, EventResult, UploadEvent } from "../../protocol/uploads.ts"
import { insertRows, prepared } from "../../sql/prepared.ts"
import { together, writeAll } from "../../sql/together.ts"
import { SearchIndex } from "../SearchIndex.ts"
import { ServerSettings } from "../ServerSettings.ts"
import { type ImportFacts, inspect, type Inspection, judge } from "./admission.ts"
import {
  type Known,
  type Listed,
  readKnown,
  readProjectHeads,
  readTasks,
  readTurnOrders,
  slotKey,
  turnKey,
} from "./batchFacts.ts"
import { provenDevice } from "./devices.ts"
import type { LiveRoute } from "./grants.ts"
import { type Listing, listingsOf, listingsUpsert, putListings } from "./listings.ts"
import { type Query, type ScopeRow, scopeUpdate } from "./scopes.ts"

const SKEW_MILLIS = 5 * 60 * 1000

interface Accepted extends PlacedEvent {
  readonly event: UploadEvent
  readonly bytes: number
  /** The route through which a team sees it. */
  readonly route: LiveRoute | undefined
}

/** Judges the events in order, each in the light of those before it. */
const admit = (
  caller: UserId,
  events: ReadonlyArray<readonly [UploadEvent, Inspection] | null>,
  known: Known,
  bytesFree: number,
  importFacts: ((event: UploadEvent) => ImportFacts) | undefined,
): { readonly results: ReadonlyArray<EventResult>; readonly accepted: ReadonlyArray<Accepted> } => {
  const accepted: Array<Accepted> = []
  let bytesLeft = bytesFree
  const results = events.map((inspected): EventResult => {
    if (inspected === null) return { status: "rejected", reason: "InvalidEvent" }
    const [event, { flaw, bytes }] = inspected
    const route = known.routes.find(({ id }) => id === event.stamp.route)
    const verdict = judge(event, {
      caller,
      deviceEpoch: known.device.epoch,
      devicePaused: known.device.state === "paused",
      projectEpoch: known.exclusions.get(event.project) ?? 0,
      taskEpoch: known.exclusions.get(event.task) ?? 0,
      task: known.tasks.get(event.task),
      storedText: known.texts.get(slotKey(event)),
      route,
      grant: known.grants.get(event.task),
      flaw,
      bytes,
      bytesLeft,
      imported: importFacts?.(event),
    })
    if (verdict === "duplicate") return { status: verdict }
    if (verdict !== "accepted") return { status: "rejected", reason: verdict }

    const turnOrder = known.turnOrders.get(turnKey(event)) ?? event.turnOrder
    known.turnOrders.set(turnKey(event), turnOrder)
    known.texts.set(slotKey(event), event.text)
    if (route && !known.grants.has(event.task)) known.grants.set(event.task, { route: route.id, live: true, epoch: 1 })
    bytesLeft -= bytes
    accepted.push({ event, kind: event.kind, text: event.text, turnOrder, position: positionOf(event), bytes, route })
    return { status: verdict }
  })
  return { results, accepted }
}

const projectsInsert = (
  sql: SqlClient.SqlClient,
  owner: UserId,
  device: DeviceId,
  firstEvents: ReadonlyArray<UploadEvent>,
): Statement<object> => {
  const projects = Arr.dedupeWith(firstEvents, (a, b) => a.project === b.project).map(({ project, projectAlias }) => ({
    owner,
    id: project,
    head: project,
    device,
    alias: projectAlias,
  }))
  return sql`INSERT INTO projects ${insertRows(sql, projects)} ON CONFLICT DO NOTHING`
}

/** Returns a row for each task that is the owner's. */
const tasksUpsert = (
  sql: SqlClient.SqlClient,
  owner: UserId,
  device: DeviceId,
  firstEvents: ReadonlyArray<UploadEvent>,
): Statement<object> => {
  const tasks = firstEvents.map(({ task, project, branch }) => ({
    id: task,
    owner,
    head: task,
    device,
    project,
    branch,
  }))
  return sql`
    INSERT INTO tasks ${insertRows(sql, tasks)}
    ON CONFLICT (id) DO UPDATE SET device = excluded.device, project = excluded.project, branch = excluded.branch
    WHERE tasks.owner = excluded.owner RETURNING id`
}

/** Folds events into a scope's listings. `place` says under which task and project each is shown. */
const withEvents = (
  author: UserId,
  before: ReadonlyArray<Listed>,
  events: ReadonlyArray<Accepted>,
  place: (event: UploadEvent) => { readonly task: TaskId; readonly project: ProjectId },
  activeAt: number,
): ReadonlyArray<Listing> => {
  const stored = new Map(before.map((listing) => [listing.task, listing]))
  const byTask = Object.values(Arr.groupBy(events, ({ event }) => place(event).task))
  const lastPlace = (added: Arr.NonEmptyArray<Accepted>): number => events.indexOf(Arr.lastNonEmpty(added))
  // The task with the latest event comes last.
  return Arr.sortWith(byTask, lastPlace, Order.number).map((added) => {
    const { task, project } = place(added[0].event)
    const listing = stored.get(task)
    return {
      task,
      author,
      project: listing?.project ?? project,
      summary: summarizeAll(listing?.summary, added),
      activeAt,
    }
  })
}

/** Files the events under their tasks and projects, lists them and counts the write. Gives the account's counter. */
const showOwner: (
  owner: UserId,
  scope: ScopeRow,
  accepted: ReadonlyArray<Accepted>,
  known: Known,
  now: number,
) => Query<number> = Effect.fnUntraced(function* (owner, scope, accepted, known, now) {
  const sql = yield* SqlClient.SqlClient
  const place = ({ task, project }: UploadEvent): { task: TaskId; project: ProjectId } => ({
    task: known.tasks.get(task)?.head ?? task,
    project: known.projectHeads.get(project) ?? project,
  })
  const added = accepted.reduce((sum, { bytes }) => sum + bytes, 0)
  const listings = withEvents(owner, known.listings, accepted, place, now)
  const last = scope.seq + listings.length
  const device = known.device.id
  const unplaced = accepted.map(({ event }) => event).filter(({ task }) => !known.tasks.get(task)?.project)
  const firstEvents = [...new Map(unplaced.toReversed().map((event) => [event.task, event])).values()]
  const newProjects = firstEvents.filter(({ project }) => !known.projectHeads.has(project))
  const claimed = yield* writeAll(sql, [
    scopeUpdate(sql, owner, listings.length, added),
    listingsUpsert(sql, owner, listings, last),
    sql`UPDATE devices SET writes = writes + 1, last_seen_at = ${now} WHERE id = ${device}`,
    ...(newProjects.length > 0 ? [projectsInsert(sql, owner, device, newProjects)] : []),
    ...(firstEvents.length > 0 ? [tasksUpsert(sql, owner, device, firstEvents)] : []),
  ])
  // The retry will find the task, and answer with a conflict.
  if (claimed.length < firstEvents.length)
    return yield* new SqlError({ message: "Another account claimed a task meanwhile" })
  return last
})

const showTeams: (author: UserId, shared: ReadonlyArray<Accepted>, known: Known, now: number) => Query<void> =
  Effect.fnUntraced(function* (author, shared, known, now) {
    const sql = yield* SqlClient.SqlClient
    const grants = shared.flatMap(({ event: { task, project, branch }, route }) => {
      const labels = { device: known.device.id, project, branch }
      return route ? { task, author, team: route.team, epoch: 1, route: route.id, state: "live", ...labels } : []
    })
    if (grants.length === 0) return
    yield* sql`INSERT INTO grants ${sql.insert(grants)} ON CONFLICT DO NOTHING`
    for (const team of new Set(grants.map((grant) => grant.team))) {
      const events = shared.filter(({ route }) => route?.team === team)
      const before = yield* listingsOf(team, Arr.dedupe(events.map(({ event }) => event.task)))
      yield* putListings(
        team,
        withEvents(author, before, events, (event) => event, now),
      )
    }
  })

const addEvents: (
  owner: UserId,
  accepted: ReadonlyArray<Accepted>,
  known: Known,
  now: number,
  skewed: boolean,
) => Effect.Effect<void, SqlError, SqlClient.SqlClient | SearchIndex> = Effect.fnUntraced(
  function* (owner, accepted, known, now, skewed) {
    const sql = yield* SqlClient.SqlClient
    const rows = accepted.map(({ event, turnOrder, position, bytes, route }) => ({
      task: event.task,
      turn: event.turn,
      kind: event.kind,
      ordinal: event.ordinal,
      turn_order: turnOrder,
      position,
      grant_epoch: (route && known.grants.get(event.task)?.epoch) ?? 0,
      occurred_at: event.occurredAt,
      received_at: now,
      skewed: Number(skewed),
      cut: Number(event.cut),
      bytes,
      text: event.text,
    }))
    yield* (yield* SearchIndex).enqueue(owner, sql`INSERT INTO events ${insertRows(sql, rows)} RETURNING pk, bytes`)
  },
)

export const ingest: (
  owner: UserId,
  scope: ScopeRow,
  deviceId: DeviceId,
  batch: Batch,
  importFacts?: (event: UploadEvent) => ImportFacts,
) => Effect.Effect<
  BatchResult,
  NotFound | DeviceInactive | LeaseNotHeld | SqlError,
  SqlClient.SqlClient | SearchIndex | ServerSettings
> = Effect.fnUntraced(function* (owner, scope, deviceId, batch, importFacts) {
  const now = yield* Clock.currentTimeMillis
  const wellFormed = batch.events.filter((event) => event !== null)
  const sql = yield* SqlClient.SqlClient
  const [device, tasks, projectHeads, turnOrders, inspected] = yield* prepared(
    together(
      provenDevice(owner, deviceId, batch.proof),
      readTasks(sql, owner, wellFormed),
      readProjectHeads(sql, owner, wellFormed),
      readTurnOrders(sql, wellFormed),
      // Hashes while the database reads.
      Effect.sync(() => batch.events.map((event) => event && ([event, inspect(event)] as const))),
    ),
  )
  if (device.state === "revoked") return yield* new DeviceInactive({ reason: "revoked" })
  if (!device.active) return yield* new DeviceInactive({ reason: "switched" })
  // Its end only lets another take it. Refusing its holder too would starve a device among replicas whose clocks differ.
  if (device.leaseHolder !== batch.proof.holder) {
    return yield* new LeaseNotHeld({ retryAfterMs: Math.max(0, device.leaseUntil - now) })
  }

  const known = yield* readKnown(owner, device, { ...tasks, projectHeads, turnOrders }, wellFormed)
  const bytesFree = (yield* ServerSettings).quotaBytes - scope.usedBytes
  const { results, accepted } = admit(owner, inspected, known, bytesFree, importFacts)
  if (accepted.length === 0) return { results, position: { device: device.writes, account: scope.seq } }

  const skewed = Math.abs(batch.sentAt - now) > SKEW_MILLIS
  const [, account] = yield* prepared(
    together(addEvents(owner, accepted, known, now, skewed), showOwner(owner, scope, accepted, known, now)),
  )
  yield* showTeams(owner, accepted, known, now)
  return { results, position: { device: device.writes + 1, account } }
})
