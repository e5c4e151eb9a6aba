/**
 * Whether a device uploads, and what its status says.
 *
 * - What a person stopped on this device, only a person on this device starts again.
 * - A revocation is for good, and a restored server stays in doubt until a person accepts it.
 * - `synced` means that every event queued for the account is on the server, and that nothing is unconfirmed.
 *   What a person chose to withhold or delete is counted, but is not missing.
 */
import * as Schema from "effect/Schema"
import { Halt } from "./stamping.ts"

/** Why the last sync stopped short. */
export const Obstacle = Schema.Literal(
  "ServerUnreachable",
  "ServerUnavailable",
  "RateLimited",
  "LeaseNotHeld",
  "NotSignedIn",
  "ServerReplaced",
  "DeviceUnknown",
  "UnexpectedAnswer",
)
export type Obstacle = typeof Obstacle.Type

export const SyncFailure = Schema.Struct({
  code: Obstacle,
  at: Schema.Number,
  /** How long the server asked to be left alone. */
  retryAfterMs: Schema.Number,
})
export type SyncFailure = typeof SyncFailure.Type

/** Whether it may pass without a person doing anything. */
export const mayPass = ({ code }: SyncFailure): boolean =>
  code !== "NotSignedIn" && code !== "ServerReplaced" && code !== "DeviceUnknown"

/** Why a queued event was turned down on this device, without its text being sent. */
export type Withheld = "DeviceRevoked" | "TaskDeleted" | "Excluded" | "Paused"

const CHOSEN: ReadonlyArray<string | null> = [
  ...(["DeviceRevoked", "TaskDeleted", "Excluded", "Paused"] satisfies Array<Withheld>),
  "EpochRevoked",
]

/** Whether an event is not on the server because a person stopped it, here or from elsewhere. */
export const wasChosen = (reason: string | null): boolean => CHOSEN.includes(reason)

/** Why a hook's file gave no event. */
export const LossReason = Schema.Literal("malformed", "tooLarge", "unfinished", "unreadable")
export type LossReason = typeof LossReason.Type

export const RENEW_LEASE_MILLIS = 30_000

export const OUTBOX_LIMITS = { bytes: 100 * 1024 * 1024, millis: 7 * 24 * 60 * 60 * 1000 } as const

export const haltOnPause = (halt: Halt | null): Halt => (halt === "revoked" || halt === "restored" ? halt : "paused")

export const haltOnLeaving = (halt: Halt | null): Halt =>
  halt === null || halt === "pausedRemotely" ? "needsResume" : halt

/** A new device starts afresh. A known one that was stopped waits for its resume, which fetches the current epoch. */
export const haltOnEnrolling = (halt: Halt | null, isNew: boolean): Halt | null =>
  isNew ? null : halt === "revoked" ? "needsResume" : halt

export interface ServerView {
  readonly state: "active" | "paused" | "revoked"
  readonly restored: boolean
}

/** `resumed` says that a person on this device asked for the check-in in order to resume. */
export const haltAfterCheckIn = (halt: Halt | null, server: ServerView, resumed: boolean): Halt | null => {
  // A restore can undo a revocation on the server, but not here.
  if (server.state === "revoked" || halt === "revoked") return "revoked"
  if (server.restored) return "restored"
  if (halt !== null && halt !== "pausedRemotely" && !resumed) return halt
  return server.state === "paused" ? "pausedRemotely" : null
}

/** A device paused from elsewhere keeps asking, to learn when it is resumed. */
export const checksInUnasked = (halt: Halt | null): boolean => halt === null || halt === "pausedRemotely"

export interface Counts {
  readonly acked: number
  readonly pending: number
  readonly rejected: number
  readonly expired: number
  readonly lost: number
}

export const SyncState = Schema.Literal(
  "signedOut",
  "off",
  ...Halt.literals,
  "blocked",
  "incomplete",
  "pending",
  "synced",
)
export type SyncState = typeof SyncState.Type

/** How a person turns sync on or off from each state. */
export const NEXT_STEP: Readonly<Record<SyncState, "signIn" | "enable" | "resume" | "pause">> = {
  signedOut: "signIn",
  off: "enable",
  revoked: "enable",
  paused: "resume",
  pausedRemotely: "resume",
  needsResume: "resume",
  restored: "resume",
  blocked: "pause",
  incomplete: "pause",
  pending: "pause",
  synced: "pause",
}

export interface SyncFacts extends Counts {
  readonly signedIn: boolean
  readonly enabled: boolean
  readonly halt: Halt | null
  readonly failed: boolean
  /** How many of the rejected, expired and lost a person chose to keep from the server. */
  readonly withheld: number
  /** Stops that the server has yet to confirm. */
  readonly unconfirmed: number
}

export const syncStateOf = (facts: SyncFacts): SyncState => {
  if (!facts.signedIn) return "signedOut"
  if (!facts.enabled) return "off"
  if (facts.halt !== null) return facts.halt
  if (facts.failed) return "blocked"
  if (facts.rejected + facts.expired + facts.lost > facts.withheld) return "incomplete"
  return facts.pending + facts.unconfirmed > 0 ? "pending" : "synced"
}
