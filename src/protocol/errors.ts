/** The sync API's failures. Each says whether the same request may succeed later, and none repeats submitted text. */
import * as HttpApiSchema from "@effect/platform/HttpApiSchema"
import * as Schema from "effect/Schema"
import { Role } from "../domain/teamRules.ts"

const final = { retry: Schema.tag(false) }

/** `problem` names what did not fit, without its value. */
export class InvalidRequest extends Schema.TaggedError<InvalidRequest>()(
  "InvalidRequest",
  { ...final, problem: Schema.String },
  HttpApiSchema.annotations({ status: 400 }),
) {}

/** The cursor is forged, or is for another reader, scope or filter, or for access that has ended. Start again. */
export class InvalidCursor extends Schema.TaggedError<InvalidCursor>()(
  "InvalidCursor",
  final,
  HttpApiSchema.annotations({ status: 400 }),
) {}

export class NotSignedIn extends Schema.TaggedError<NotSignedIn>()(
  "NotSignedIn",
  final,
  HttpApiSchema.annotations({ status: 401 }),
) {}

export class WrongCredentials extends Schema.TaggedError<WrongCredentials>()(
  "WrongCredentials",
  final,
  HttpApiSchema.annotations({ status: 401 }),
) {}

/** It does not exist, or the caller may not see it. The two look the same. */
export class NotFound extends Schema.TaggedError<NotFound>()(
  "NotFound",
  { ...final, what: Schema.Literal("task", "device", "project", "plan", "team", "member", "invite") },
  HttpApiSchema.annotations({ status: 404 }),
) {}

export class PlanRefused extends Schema.TaggedError<PlanRefused>()(
  "PlanRefused",
  { ...final, reason: Schema.Literal("expired", "altered", "spent", "stale") },
  HttpApiSchema.annotations({ status: 409 }),
) {}

/** The caller is in the team, but this takes at least `role`. */
export class RoleRequired extends Schema.TaggedError<RoleRequired>()(
  "RoleRequired",
  { ...final, role: Role },
  HttpApiSchema.annotations({ status: 403 }),
) {}

/** It would leave the team without an owner. */
export class LastOwner extends Schema.TaggedError<LastOwner>()(
  "LastOwner",
  final,
  HttpApiSchema.annotations({ status: 409 }),
) {}

/** The team's members or roles have changed since the version that was given. */
export class StaleVersion extends Schema.TaggedError<StaleVersion>()(
  "StaleVersion",
  final,
  HttpApiSchema.annotations({ status: 409 }),
) {}

/** Nothing changed, and an open invite stays open. */
export class InviteRefused extends Schema.TaggedError<InviteRefused>()(
  "InviteRefused",
  { ...final, reason: Schema.Literal("unknown", "spent", "expired", "revoked", "alreadyMember") },
  HttpApiSchema.annotations({ status: 409 }),
) {}

/** Another account has that name. */
export class NameTaken extends Schema.TaggedError<NameTaken>()(
  "NameTaken",
  final,
  HttpApiSchema.annotations({ status: 409 }),
) {}

/** The task has been with another team, an admin hid it, or it lacks those turns. */
export class ShareRefused extends Schema.TaggedError<ShareRefused>()(
  "ShareRefused",
  { ...final, reason: Schema.Literal("otherTeam", "hidden", "noSuchTurns"), turnCount: Schema.optional(Schema.Number) },
  HttpApiSchema.annotations({ status: 409 }),
) {}

/** `limit` names one of the limits that /capabilities states. */
export class LimitReached extends Schema.TaggedError<LimitReached>()(
  "LimitReached",
  { ...final, limit: Schema.Literal("teamsPerUser", "membersPerTeam", "openInvites") },
  HttpApiSchema.annotations({ status: 409 }),
) {}

/** The device may not write: its owner revoked it, or its collector now works for another account. */
export class DeviceInactive extends Schema.TaggedError<DeviceInactive>()(
  "DeviceInactive",
  { ...final, reason: Schema.Literal("revoked", "switched") },
  HttpApiSchema.annotations({ status: 409 }),
) {}

/** Another uploader holds the device's lease, or this one's has run out. */
export class LeaseNotHeld extends Schema.TaggedError<LeaseNotHeld>()(
  "LeaseNotHeld",
  { retry: Schema.tag(true), retryAfterMs: Schema.Number },
  HttpApiSchema.annotations({ status: 409 }),
) {}

export class RequestTooLarge extends Schema.TaggedError<RequestTooLarge>()(
  "RequestTooLarge",
  { ...final, limitBytes: Schema.Number },
  HttpApiSchema.annotations({ status: 413 }),
) {}

export class RateLimited extends Schema.TaggedError<RateLimited>()(
  "RateLimited",
  { retry: Schema.tag(true), retryAfterMs: Schema.Number },
  HttpApiSchema.annotations({ status: 429 }),
) {}

/** The server's database is not answering. */
export class ServerUnavailable extends Schema.TaggedError<ServerUnavailable>()(
  "ServerUnavailable",
  { retry: Schema.tag(true), retryAfterMs: Schema.Number },
  HttpApiSchema.annotations({ status: 503 }),
) {}

/** No endpoint has this method and path, so none lists this error. */
export class UnknownRoute extends Schema.TaggedError<UnknownRoute>()("UnknownRoute", final) {}

/** A defect in the server, which its log has under the request's id. No endpoint lists it. */
export class ServerBug extends Schema.TaggedError<ServerBug>()("ServerBug", { retry: Schema.tag(true) }) {}
