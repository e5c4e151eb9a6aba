/** Consent takes two steps: the server prepares a plan, and the person confirms that very plan by its hash. */
import * as Schema from "effect/Schema"
import { EventKind } from "../domain/event.ts"
import { CollectorId, DeviceId, PlanId, TeamId } from "../domain/recordIds.ts"
import { Label, Secret, Time, wireId } from "./fields.ts"

export const POLICY_VERSION = 1

export const PlanRequest = Schema.Union(
  Schema.Struct({
    kind: Schema.Literal("sync"),
    collector: wireId(CollectorId),
    /** Proves the collector. The server keeps its hash. */
    secret: Secret,
    deviceName: Label,
  }),
)
export type PlanRequest = typeof PlanRequest.Type

/** What the person agrees to. */
export const Terms = Schema.Struct({
  account: Schema.String,
  device: Schema.NullOr(Schema.String),
  scope: Schema.Literal("device", "project", "turns"),
  team: Schema.NullOr(Schema.Struct({ id: TeamId, name: Schema.String })),
  eventKinds: Schema.Array(EventKind),
  /** The labels that go along. Null where each project sends its own. */
  projectAlias: Schema.NullOr(Schema.String),
  branch: Schema.NullOr(Schema.String),
  includesHistory: Schema.Boolean,
  policyVersion: Schema.Number,
  /** What the person must be told, for each surface to word. */
  notices: Schema.Array(
    Schema.Literal("futureMembersSee", "maskingIsBestEffort", "operatorCanRead", "uploadsWhileHostRuns"),
  ),
})
export type Terms = typeof Terms.Type

export const Plan = Schema.Struct({ id: PlanId, hash: Schema.String, expiresAt: Time, terms: Terms })
export type Plan = typeof Plan.Type

export const Confirmed = Schema.Union(Schema.Struct({ kind: Schema.Literal("sync"), device: DeviceId }))
export type Confirmed = typeof Confirmed.Type
