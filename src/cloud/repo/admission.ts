/**
 * Whether an uploaded event is stored, and whether a team sees it.
 *
 * - A tombstone refuses everything, and nothing stored is ever overwritten.
 * - An event that is already stored is a duplicate whatever has happened since, so a lost ack costs nothing.
 * - A new event needs every epoch of its stamp to be current. A stale one is refused, never stored privately instead.
 * - A team sees it only through the route that it was captured under, while that route and the task's grant live.
 * - An import brings only what was frozen, and shows its team no task whose share has ended or is another team's.
 */
import { eventIdOf } from "../../domain/digest.ts"
import { cutToLimit, storable } from "../../domain/event.ts"
import type { ProjectId, RouteId, TeamId, UserId } from "../../domain/recordIds.ts"
import type { Rejection, UploadEvent } from "../../protocol/uploads.ts"

/** For an event that came as part of an import. */
export interface ImportFacts {
  /** Whether a consent that still holds froze its batch. */
  readonly consented: boolean
  readonly team: TeamId | null
  readonly grant: { readonly team: TeamId; readonly state: "live" | "ended" | "hidden" } | undefined
}

/** What an event shows by itself. */
export interface Inspection {
  readonly flaw: Rejection | undefined
  /** What it takes of the quota. */
  readonly bytes: number
}

// Keeps a flood of empty events from being free.
const BYTES_PER_EVENT = 64

const flawOf = (event: UploadEvent): Inspection["flaw"] => {
  if (event.text !== storable(event.text) || cutToLimit(event.text).cut) return "InvalidEvent"
  return event.id === eventIdOf(event) ? undefined : "Conflict"
}

export const inspect = (event: UploadEvent): Inspection => ({
  flaw: flawOf(event),
  bytes: Math.max(Buffer.byteLength(event.text), BYTES_PER_EVENT),
})

/** What the server knows that bears on one event, read under the locks. */
export interface Facts extends Inspection {
  readonly caller: UserId
  readonly deviceEpoch: number
  readonly devicePaused: boolean
  readonly projectEpoch: number
  readonly taskEpoch: number
  readonly task: { readonly owner: UserId; readonly deleted: boolean; readonly unshared: boolean } | undefined
  /** The text in the event's slot. */
  readonly storedText: string | undefined
  /** The route in the event's stamp, if it is this device's and has not ended. */
  readonly route: { readonly id: RouteId; readonly project: ProjectId; readonly team: TeamId } | undefined
  readonly grant: { readonly route: RouteId | null; readonly live: boolean } | undefined
  readonly bytesLeft: number
  readonly imported: ImportFacts | undefined
}

export type Verdict = "accepted" | "duplicate" | Rejection

const isShareLive = (event: UploadEvent, { route, task, grant }: Facts): boolean =>
  route?.project === event.project &&
  !task?.unshared &&
  (grant === undefined || (grant.live && grant.route === route.id))

const barredFromImport = ({ consented, team, grant }: ImportFacts, { task }: Facts): Rejection | undefined => {
  if (!consented) return "NotConsented"
  if (team === null) return undefined
  return (grant ? grant.team === team && grant.state === "live" : !task?.unshared) ? undefined : "NotShareable"
}

export const judge = (event: UploadEvent, facts: Facts): Verdict => {
  const { stamp, text } = event
  if (facts.flaw !== undefined) return facts.flaw
  if (facts.task !== undefined && facts.task.owner !== facts.caller) return "Conflict"
  if (facts.task?.deleted) return "TaskDeleted"
  const barred = facts.imported && barredFromImport(facts.imported, facts)
  if (barred) return barred
  if (facts.storedText !== undefined) return facts.storedText === text ? "duplicate" : "Conflict"
  if (facts.devicePaused || stamp.deviceEpoch !== facts.deviceEpoch) return "EpochRevoked"
  if (stamp.projectEpoch < facts.projectEpoch || stamp.taskEpoch < facts.taskEpoch) return "EpochRevoked"
  if (stamp.route !== null && !isShareLive(event, facts)) return "ShareEnded"
  return facts.bytes > facts.bytesLeft ? "QuotaExceeded" : "accepted"
}
