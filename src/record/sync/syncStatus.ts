import type { SqlError } from "@effect/sql/SqlError"
import type { ConfigError } from "effect/ConfigError"
import * as Effect from "effect/Effect"
import { type Counts, type Obstacle, type SyncState, syncStateOf, wasChosen } from "../../domain/syncState.ts"
import { Accounts } from "../Accounts.ts"
import { Collector } from "../Collector.ts"
import { Intents } from "../Intents.ts"
import { Outbox, type Tally } from "../Outbox.ts"
import { type CodexHome, Recording } from "../Recording.ts"
import type { SpoolUnusable } from "../Spool.ts"

type Reasons = Readonly<Record<string, number>>

export interface SyncStatus extends Counts {
  readonly state: SyncState
  /** How many of the rejected, expired and lost a person chose to keep from the server. */
  readonly withheld: number
  /** Events that were never queued. */
  readonly local: number
  readonly reasons: Readonly<Record<"rejected" | "expired" | "lost" | "local", Reasons>>
  /** Stops and deletions that the server has yet to confirm. */
  readonly unconfirmed: number
  readonly account: string | null
  readonly server: string | null
  readonly device: { readonly id: string; readonly name: string | null } | null
  /** How long the server keeps an event, as of the last check-in. Null is until it is deleted. */
  readonly retentionDays: number | null
  readonly lastHookAt: string | null
  readonly lastUploadAt: string | null
  readonly lastError: { readonly code: Obstacle; readonly at: string; readonly retryAfterMs: number } | null
  readonly notRecorded: ReadonlyArray<CodexHome>
}

const iso = (millis: number | null | undefined): string | null => (millis ? new Date(millis).toISOString() : null)

/** How things stand, as far as this machine knows. It takes in the spool and asks no server. */
export const syncStatus: Effect.Effect<
  SyncStatus,
  SpoolUnusable | SqlError | ConfigError,
  Accounts | Collector | Intents | Outbox | Recording
> = Effect.gen(function* () {
  const [accounts, collector, intents, outbox] = yield* Effect.all([Accounts, Collector, Intents, Outbox])
  yield* collector.drain
  const account = (yield* accounts.all).find(({ active }) => active)
  if (account) yield* outbox.tidy(account)
  const { lastHookAt, lost } = yield* collector.health
  const tallies = [...(yield* outbox.tally(account)), ...lost.map((loss): Tally => ({ status: "lost", ...loss }))]

  const having = (wanted: Tally["status"]) => tallies.filter(({ status }) => status === wanted)
  const total = (status: Tally["status"]): number => having(status).reduce((sum, { count }) => sum + count, 0)
  const why = (status: Tally["status"]): Reasons =>
    Object.fromEntries(having(status).map(({ reason, count }) => [reason, count]))

  const counts: Counts = {
    acked: total("acked"),
    pending: total("pending"),
    rejected: total("rejected"),
    expired: total("expired"),
    lost: total("lost"),
  }
  const withheld = tallies.reduce((sum, { reason, count }) => sum + (wasChosen(reason) ? count : 0), 0)
  const unconfirmed = account ? (yield* intents.waiting(account)).length : 0
  const failure = account?.lastError ?? null
  const state = syncStateOf({
    ...counts,
    signedIn: Boolean(account?.token),
    enabled: Boolean(account?.device),
    halt: account?.halt ?? null,
    failed: failure !== null,
    withheld,
    unconfirmed,
  })
  return {
    state,
    ...counts,
    withheld,
    local: total("local"),
    reasons: { rejected: why("rejected"), expired: why("expired"), lost: why("lost"), local: why("local") },
    unconfirmed,
    account: account?.name ?? null,
    server: account?.url ?? null,
    device: account?.device ? { id: account.device, name: account.deviceName } : null,
    retentionDays: account?.retentionDays ?? null,
    lastHookAt: iso(lastHookAt),
    lastUploadAt: iso(account?.lastUploadAt),
    lastError: failure && { ...failure, at: new Date(failure.at).toISOString() },
    notRecorded: (yield* (yield* Recording).homes).filter(({ notRecorded }) => notRecorded !== null),
  }
}).pipe(Effect.withSpan("syncStatus"))
