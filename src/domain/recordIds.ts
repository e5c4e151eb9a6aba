import { brandedId } from "./ids.ts"

/** A one-way hash of Codex's thread id: the same on every device, and after a reinstall. */
export const TaskId = brandedId("TaskId")
export type TaskId = typeof TaskId.Type

/** A one-way hash of Codex's turn id. */
export const TurnKey = brandedId("TurnKey")
export type TurnKey = typeof TurnKey.Type

/** A hash of the event's slot. */
export const EventId = brandedId("EventId")
export type EventId = typeof EventId.Type

/** Random, and made by the device that first sees the project. */
export const ProjectId = brandedId("ProjectId")
export type ProjectId = typeof ProjectId.Type

/** One `ALLY_HOME`. */
export const CollectorId = brandedId("CollectorId")
export type CollectorId = typeof CollectorId.Type

/** A collector joined to one account. */
export const DeviceId = brandedId("DeviceId")
export type DeviceId = typeof DeviceId.Type

export const UserId = brandedId("UserId")
export type UserId = typeof UserId.Type

export const TeamId = brandedId("TeamId")
export type TeamId = typeof TeamId.Type

/** One confirmed decision that a project's new tasks go to one team. */
export const RouteId = brandedId("RouteId")
export type RouteId = typeof RouteId.Type

export const PlanId = brandedId("PlanId")
export type PlanId = typeof PlanId.Type

export const InviteId = brandedId("InviteId")
export type InviteId = typeof InviteId.Type
