/** Consent takes two steps: the server prepares a plan, and the person confirms that very plan by its hash. */
import * as Schema from "effect/Schema"
import { EventKind } from "../domain/event.ts"
import { CollectorId, DeviceId, EventId, PlanId, ProjectId, TeamId } from "../domain/recordIds.ts"
import { Count, Label, Secret, TaskRef, Time, wireId } from "./fields.ts"
import { TeamName } from "./teams.ts"

export const POLICY_VERSION = 1

const TurnNumber = Schema.Int.pipe(Schema.positive())

const History = Schema.Struct({ tasks: Count, events: Count })

export const PlanRequest = Schema.Union(
  Schema.Struct({
    kind: Schema.Literal("sync"),
    collector: wireId(CollectorId),
    /** Proves the collector. The server keeps its hash. */
    secret: Secret,
    deviceName: Label,
  }),
  /** The project's new tasks on this device, from now on. Only the device itself can ask. */
  Schema.Struct({
    kind: Schema.Literal("project"),
    team: wireId(TeamId),
    device: wireId(DeviceId),
    secret: Secret,
    project: wireId(ProjectId),
    projectAlias: Label,
    branch: Schema.NullOr(Label),
  }),
  /** The events that these turns hold now, and no later one. Without a range, all turns. */
  Schema.Struct({
    kind: Schema.Literal("turns"),
    team: wireId(TeamId),
    task: TaskRef,
    from: Schema.optional(TurnNumber),
    to: Schema.optional(TurnNumber),
  }),
  /** The events that the device has frozen, and no others. Without a team, for the account alone. */
  Schema.Struct({
    kind: Schema.Literal("import"),
    team: Schema.NullOr(wireId(TeamId)),
    device: wireId(DeviceId),
    secret: Secret,
    /** The root of the manifest's hash tree. */
    manifest: wireId(Schema.String),
    history: History,
  }),
)
export type PlanRequest = typeof PlanRequest.Type

/** What the person agrees to. */
export const Terms = Schema.Struct({
  account: Schema.String,
  device: Schema.NullOr(Schema.String),
  scope: Schema.Literal("device", "project", "turns", "import"),
  team: Schema.NullOr(TeamName),
  eventKinds: Schema.Array(EventKind),
  /** The labels that go along. Null where each project sends its own. */
  projectAlias: Schema.NullOr(Schema.String),
  branch: Schema.NullOr(Schema.String),
  includesHistory: Schema.Boolean,
  /** How much an import has frozen, as its device counts. */
  history: Schema.optional(History),
  /** The team that the project's new tasks go to so far. It keeps the tasks that it has. */
  replaces: Schema.optional(TeamName),
  /** Exactly what a share of turns shows, each event with its opening words. */
  events: Schema.optional(
    Schema.Array(Schema.Struct({ id: EventId, turn: Schema.Number, kind: EventKind, line: Schema.String })),
  ),
  policyVersion: Schema.Number,
  /** What the person must be told, for each surface to word. */
  notices: Schema.Array(
    Schema.Literal("futureMembersSee", "maskingIsBestEffort", "operatorCanRead", "uploadsWhileHostRuns"),
  ),
})
export type Terms = typeof Terms.Type

export const Plan = Schema.Struct({ id: PlanId, hash: Schema.String, expiresAt: Time, terms: Terms })
export type Plan = typeof Plan.Type

/** `device` is what a plan to sync has made of the collector. */
export const Confirmed = Schema.Struct({ device: Schema.NullOr(DeviceId) })
export type Confirmed = typeof Confirmed.Type
