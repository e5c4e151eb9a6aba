/** What a capturing device sends. A sync is one check-in, then batches of events. */
import * as Schema from "effect/Schema"
import { EventKind, LIMITS } from "../domain/event.ts"
import { DeviceId, EventId, PlanId, ProjectId, RouteId, TaskId, TeamId, TurnKey } from "../domain/recordIds.ts"
import type { LossReason, Withheld } from "../domain/syncState.ts"
import { Count, countBelow, Label, Secret, Time, wireId } from "./fields.ts"

export const DeviceState = Schema.Literal("active", "paused", "revoked")
export type DeviceState = typeof DeviceState.Type

export const Device = Schema.Struct({
  id: DeviceId,
  name: Schema.String,
  state: DeviceState,
  lastSeenAt: Schema.NullOr(Time),
}).annotations({ identifier: "Device" })
export type Device = typeof Device.Type

/** `secret` is the collector's. `holder` tells an install from a copy of it. */
export const Proof = Schema.Struct({ secret: Secret, holder: Label })
export type Proof = typeof Proof.Type

/** How far the server had come when it last answered this device. A server that is behind it has been restored. */
export const Position = Schema.Struct({ device: Count, account: Count })
export type Position = typeof Position.Type

/** Something that the device has already stopped, for the server to confirm. Repeating one does no harm. */
export const Intent = Schema.Union(
  /** Raises the device's epoch and pauses it. */
  Schema.Struct({ kind: Schema.Literal("pause") }),
  /** Refuses this device's events for the task or project that are stamped below `epoch`, which the device counts. */
  Schema.Struct({ kind: Schema.Literal("exclude"), subject: wireId(Schema.String), epoch: Count }),
  Schema.Struct({ kind: Schema.Literal("delete"), task: wireId(TaskId) }),
  Schema.Struct({ kind: Schema.Literal("revokeTask"), task: wireId(TaskId) }),
  Schema.Struct({ kind: Schema.Literal("revokeProject"), project: wireId(ProjectId) }),
)
export type Intent = typeof Intent.Type

export const MAX_INTENTS = 1000

export const CheckIn = Schema.Struct({
  proof: Proof,
  /** Null at the first check-in, and to accept a restored server as it is. */
  position: Schema.NullOr(Position),
  intents: Schema.Array(Intent).pipe(Schema.maxItems(MAX_INTENTS)),
  /** The person has asked to resume: ends a pause, after the intents, and makes this the collector's active device. */
  resume: Schema.Boolean,
})
export type CheckIn = typeof CheckIn.Type

/** What a machine without a device has deleted. */
export const Deletions = Schema.Struct({ tasks: Schema.Array(wireId(TaskId)).pipe(Schema.maxItems(MAX_INTENTS)) })

/** The answer to a check-in. It confirms every intent, whatever else it says. */
export const Policy = Schema.Struct({
  device: Schema.Struct({ name: Schema.String, state: DeviceState, epoch: Count }),
  /** The position that was sent is unknown here. The device must stop and say so, and keep the position it has. */
  restored: Schema.Boolean,
  position: Position,
  /** Zero when this holder has the lease, else how long another's still lasts. */
  leaseBusyForMs: Count,
  /** This device's routes that have not ended. Only a `current` one takes new tasks. */
  routes: Schema.Array(
    Schema.Struct({ id: RouteId, project: ProjectId, team: TeamId, teamName: Schema.String, current: Schema.Boolean }),
  ),
  /** Tasks whose share has ended although their route has not. */
  unsharedTasks: Schema.Array(TaskId),
  /** The account's tasks that were deleted since the position sent. */
  deletedTasks: Schema.Array(TaskId),
  /** As in the capabilities. */
  retentionDays: Schema.NullOr(Count),
})
export type Policy = typeof Policy.Type

export const UploadEvent = Schema.Struct({
  /** The first 32 hex digits of the SHA-256 of `<task> <turn> <kind> <ordinal>`. */
  id: EventId,
  task: wireId(TaskId),
  turn: wireId(TurnKey),
  kind: EventKind,
  ordinal: countBelow(1_000_000),
  /** The same for all events of a turn, and higher for a later turn. */
  turnOrder: Count,
  /** Counts the collector's events from 1. */
  sourceSeq: Count,
  /** Milliseconds, by the device's clock. */
  occurredAt: countBelow(8.64e15),
  text: Schema.String,
  cut: Schema.Boolean,
  project: wireId(ProjectId),
  projectAlias: Label,
  branch: Schema.NullOr(Label),
  /** What was in force when the event was captured. `route` is null for a private event. */
  stamp: Schema.Struct({
    deviceEpoch: Count,
    projectEpoch: Count,
    taskEpoch: Count,
    route: Schema.NullOr(wireId(RouteId)),
  }),
}).annotations({ identifier: "UploadEvent" })
export type UploadEvent = typeof UploadEvent.Type

const Hashes = Schema.Array(wireId(Schema.String)).pipe(Schema.maxItems(LIMITS.batchEvents))

/** Shows that a batch is one that a confirmed plan's manifest froze. */
export const ImportProof = Schema.Struct({
  plan: wireId(PlanId),
  /** The hashes of the batch's events that the device no longer sends. */
  withheld: Hashes,
  /** Leads from the batch's hash to the manifest's root. */
  path: Hashes,
})
export type ImportProof = typeof ImportProof.Type

export const Batch = Schema.Struct({
  proof: Proof,
  /** The device's clock now, in milliseconds. It only flags skew. */
  sentAt: Count,
  import: Schema.optional(ImportProof),
  // The second member lets a malformed event through to a result of its own, instead of failing its batch.
  events: Schema.Array(
    Schema.Union(
      UploadEvent,
      Schema.transform(Schema.Unknown, Schema.Null, { decode: () => null, encode: () => null }),
    ),
  ).pipe(Schema.maxItems(LIMITS.batchEvents)),
})
export type Batch = typeof Batch.Type

export const Rejection = Schema.Literal(
  "InvalidEvent",
  /** The id or slot holds other content, or the task is another account's. */
  "Conflict",
  "TaskDeleted",
  /** The device was paused, or the project or task excluded, after the event was captured. */
  "EpochRevoked",
  /** The share that the event was captured under has ended. */
  "ShareEnded",
  "QuotaExceeded",
  /** The batch is not in the manifest of a confirmed import, or that consent has ended. */
  "NotConsented",
  /** An import may not show its team this task, whose share has ended or is with another team. */
  "NotShareable",
)
export type Rejection = typeof Rejection.Type

/** Why a device counts an event as rejected, expired or lost. */
export type Setback = Rejection | Withheld | LossReason | "tooOld" | "outboxFull" | "serverRestored"

export const EventResult = Schema.Union(
  Schema.Struct({ status: Schema.Literal("accepted", "duplicate") }),
  Schema.Struct({ status: Schema.Literal("rejected"), reason: Rejection }),
)
export type EventResult = typeof EventResult.Type

/** Sent after the commit, with one result for each event, in their order. A rejection is final. */
export const BatchResult = Schema.Struct({ results: Schema.Array(EventResult), position: Position })
export type BatchResult = typeof BatchResult.Type
