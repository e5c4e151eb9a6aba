/** The state of sync, in words. */
import type { Halt, LocalReason } from "../../domain/stamping.ts"
import { LossReason, type Obstacle, type SyncState } from "../../domain/syncState.ts"
import { lines } from "../../domain/text.ts"
import type { Setback } from "../../protocol/uploads.ts"
import type { CodexHome } from "../../record/Recording.ts"
import type { SyncStatus } from "../../record/sync/syncStatus.ts"
import { ago, count, table } from "../kit/text.ts"

export const STOPPED_HERE = "Stopped here, server confirmation pending"

export const haltWords: Record<Halt, string> = {
  paused: "Sync is paused. To go on, run `ally sync resume`.",
  pausedRemotely: "Sync was paused from another device. To go on, run `ally sync resume`.",
  needsResume: "Sync stopped when you signed out or switched accounts. To go on, run `ally sync resume`.",
  restored:
    "Sync has stopped: the server was restored or replaced, and may lack what was sent before. To go on with it as it is, run `ally sync resume`; `ally import` then sends what it lacks.",
  revoked: "This device was revoked. To join as a new device, run `ally sync enable`.",
}

const stateWords: Record<SyncState, string> = {
  ...haltWords,
  signedOut: "Not signed in, so nothing is uploaded. Run `ally login URL --user NAME`.",
  off: "Sync is off on this device. To upload its work, run `ally sync enable`.",
  blocked: "Sync is blocked.",
  incomplete: "The record on the server is incomplete. To send what it lacks, run `ally import`.",
  pending: "Not everything has been sent yet. Run `ally sync now`, or have the host do it: `ally start --detach`.",
  synced: "Synced: nothing waits to be sent.",
}

export const obstacleWords: Record<Obstacle, string> = {
  ServerUnreachable: "The server cannot be reached. The queue is kept for the next try.",
  ServerUnavailable: "The server's database is not answering. The queue is kept for the next try.",
  RateLimited: "The server asked this device to slow down. The queue is kept for the next try.",
  LeaseNotHeld: "A copy of this Ally home is uploading as this device. Stop it, and wait two minutes.",
  NotSignedIn:
    "The server ended this sign-in, as it does when a device is revoked, a password changed or a backup restored. Run `ally login` again.",
  ServerReplaced: "Another server now answers at this address. Run `ally login`, then `ally sync enable`.",
  DeviceUnknown: "The server no longer knows this device. Run `ally sync enable`.",
  UnexpectedAnswer: "What answers at this address is not this version's Ally server. Check its proxy and version.",
}

export const setbackWords: Record<Setback, string> = {
  InvalidEvent: "the server could not read them",
  Conflict: "the server holds other content there, or the task is another account's",
  TaskDeleted: "their task was deleted",
  EpochRevoked: "a pause or an exclusion came before they were sent",
  ShareEnded: "their share ended before they were sent",
  QuotaExceeded: "the account's quota is full; delete tasks to make room",
  NotConsented: "the import's consent ended first: sync was paused, a share or membership ended, or 7 days passed",
  NotShareable: "their task is with another team, or its share was revoked or hidden",
  DeviceRevoked: "this device was revoked before they were sent",
  Excluded: "their project or task was excluded before they were sent",
  Paused: "sync was paused before they were sent",
  tooOld: "they waited more than 7 days",
  outboxFull: "more than 100 MiB was waiting",
  serverRestored: "sent before the server was restored, so they may not be there",
  malformed: "a hook's file was malformed",
  tooLarge: "a hook's file was too large",
  unfinished: "a hook was cut short",
  unreadable: "a hook's file could not be read",
}

export const localWords: Record<LocalReason, string> = {
  policyUnknown: "the settings in force at the time are unknown",
  notNew: "the task began before recording did, or is a fork; it syncs once imported",
  backfilled: "they were copied from Codex's history",
  folderGone: "the task's folder was gone",
  signedOut: "nobody was signed in",
  otherAccount: "the task is another account's for good; switch back to it, or start a new thread for this one",
  syncOff: "sync was not enabled",
  deleted: "the task was deleted",
  paused: "sync was paused",
  pausedRemotely: "sync was paused from another device",
  needsResume: "sync had not been resumed",
  restored: "sync had stopped for a restored server",
  revoked: "this device had been revoked",
}

const homeWords: Record<NonNullable<CodexHome["notRecorded"]>, string> = {
  off: "recording is off",
  hooksRemoved: "Ally's hooks were removed",
  hooksUntrusted: "Codex does not trust Ally's hooks",
  hooksUnreadable: "its hooks.json cannot be read",
}

export const statusWords = (status: SyncStatus, now: number): string => {
  const { state, lastError, unconfirmed, device, local, pending, withheld, retentionDays } = status
  const kept = retentionDays === null ? "until deleted" : `for ${count(retentionDays, "day")} after upload`
  const when = (time: string | null): string => (time === null ? "never" : ago(Date.parse(time), now))
  const explained = (label: string, kind: keyof SyncStatus["reasons"], words: Record<string, string>) => [
    [label, String(status[kind])],
    ...Object.entries(status.reasons[kind]).map(([reason, amount]) => ["", `  ${amount}: ${words[reason] ?? reason}`]),
  ]
  const rows = [
    ...(status.account === null ? [] : [["Account", `${status.account} at ${status.server}`]]),
    ...(device === null
      ? []
      : [
          ["Device", device.name ?? ""],
          ["Kept", kept],
        ]),
    ["Acked", String(status.acked)],
    ["Pending", String(status.pending)],
    ...explained("Rejected", "rejected", setbackWords),
    ...explained("Expired", "expired", setbackWords),
    ...explained("Lost", "lost", setbackWords),
    ...explained("Stays local", "local", localWords),
    ["Last hook", when(status.lastHookAt)],
    ["Last upload", when(status.lastUploadAt)],
    ...(lastError === null ? [] : [["Last error", `${lastError.code}, ${when(lastError.at)}`]]),
    ...status.notRecorded.map(({ path, notRecorded }) => [
      "Not recorded",
      `${path}: ${homeWords[notRecorded ?? "off"]}`,
    ]),
  ]
  return lines(
    stateWords[state],
    LossReason.literals.some((reason) => reason in status.reasons.lost) &&
      "What a hook lost must first be recovered from Codex, with `ally record backfill`.",
    state === "incomplete" && pending > 0 && stateWords.pending,
    state === "synced" && withheld > 0 && `Withheld or deleted by you: ${count(withheld, "event")}.`,
    state === "synced" &&
      local > 0 &&
      `Not queued, and so only on this device: ${count(local, "event")}. See \`ally import\`.`,
    lastError && state !== "signedOut" && obstacleWords[lastError.code],
    unconfirmed > 0 && `${STOPPED_HERE}: ${count(unconfirmed, "change")}.`,
    "",
    table(rows),
    status.notRecorded.length > 0 && "\nTo record a Codex home, run `ally record enable`.",
  )
}
