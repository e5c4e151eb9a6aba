/** One account's exchange with its server: intents first, then the current policy, and only then events. */
import type * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { realpathSync } from "node:fs"
import { hostname } from "node:os"
import { digest } from "../../domain/digest.ts"
import type { DeviceId } from "../../domain/recordIds.ts"
import { haltOnLeaving, RENEW_LEASE_MILLIS } from "../../domain/syncState.ts"
import { LeaseNotHeld } from "../../protocol/errors.ts"
import { type EventResult, MAX_INTENTS } from "../../protocol/uploads.ts"
import { type Account, Accounts } from "../Accounts.ts"
import type { Sending } from "./batches.ts"
import { Intents } from "../Intents.ts"
import { distrust, learnPolicy } from "./learnPolicy.ts"
import { Outbox } from "../Outbox.ts"
import type { Spool, SpoolUnusable } from "../Spool.ts"
import { type Api, type CallError, SyncClient, UnexpectedAnswer } from "../SyncClient.ts"

/** Another database answers at the account's address. */
export class ServerReplaced extends Schema.TaggedError<ServerReplaced>()("ServerReplaced", {}) {}

/** The server was restored from a backup that is older than this device. */
export class DeviceUnknown extends Schema.TaggedError<DeviceUnknown>()("DeviceUnknown", {}) {}

export type RoundError = CallError | LeaseNotHeld | ServerReplaced | DeviceUnknown

type Round = (account: Account) => Effect.Effect<void, RoundError | SpoolUnusable | SqlError>

/** Gives the next batch to send when the outbox is empty, if there is one. */
export type Backlog = Effect.Effect<Sending | undefined, SqlError>

export interface SyncRound {
  readonly sync: (account: Account, backlog?: Backlog) => ReturnType<Round>
  readonly resume: Round
  readonly leave: Round
}

export const delayAskedBy = (error: object): number =>
  "retryAfterMs" in error && typeof error.retryAfterMs === "number" ? error.retryAfterMs : 0

const LONGEST_WAIT_MILLIS = 10_000

/** Rides out a hiccup, and waits as long as a busy server asks. Anything longer is reported instead. */
const patiently = <A, E extends { readonly _tag: string }>(step: Effect.Effect<A, E>): Effect.Effect<A, E> => {
  const backoff = Schedule.jittered(Schedule.exponential("100 millis"))
  const asAsked = Schedule.intersect(Schedule.addDelay(Schedule.identity<E>(), delayAskedBy), backoff)
  const isBusy = (error: E): boolean =>
    (error._tag === "RateLimited" || error._tag === "ServerUnavailable") && delayAskedBy(error) <= LONGEST_WAIT_MILLIS
  return step.pipe(
    Effect.retry({
      while: (error) => error._tag === "ServerUnreachable",
      schedule: Schedule.upTo(backoff, "500 millis"),
    }),
    Effect.retry({ while: isBusy, schedule: asAsked, times: 5 }),
  )
}

/** Something was stopped from elsewhere. Learning it now keeps the rest of the queue here, and outlasts a restore. */
const showsMissedStop = (result: EventResult): boolean =>
  result.status === "rejected" && ["EpochRevoked", "TaskDeleted", "ShareEnded"].includes(result.reason)

type Needs = SqlClient.SqlClient | Accounts | Intents | Outbox | Spool | SyncClient

export const makeSyncRound: (home: string) => Effect.Effect<SyncRound, never, Needs> = Effect.fnUntraced(
  function* (home) {
    const [accounts, intents, outbox, { call }] = yield* Effect.all([Accounts, Intents, Outbox, SyncClient])
    const withNeeds = Effect.provide(yield* Effect.context<Needs>())

    // The holder is the same after a crash, and differs for a copy on this machine or another.
    const proof = Effect.map(accounts.collector, ({ id, secret }) => ({
      secret,
      holder: digest(`${id} ${hostname()} ${realpathSync(home)}`),
    }))

    const stopAsRestored = Effect.fnUntraced(function* (account: Account) {
      const { halt, device } = yield* accounts.reread(account)
      if (device === null || halt === "restored") return
      yield* accounts.halt(account, () => "restored", withNeeds(distrust(account)))
    })

    /** For a machine that only reads, or one that the server forgot. */
    const sendWithoutDevice = Effect.fnUntraced(function* (account: Account) {
      for (let sent = true; sent;) {
        const waiting = (yield* intents.waiting(account)).filter(
          ({ intent }) => intent.kind !== "pause" && intent.kind !== "exclude",
        )
        const tasks = waiting.flatMap(({ intent }) => (intent.kind === "delete" ? [intent.task] : []))
        if (tasks.length > 0)
          yield* patiently(call(account, ({ records }) => records.deleteTasks({ payload: { tasks } }))).pipe(
            Effect.catchTag("NotFound", () => new UnexpectedAnswer({ url: account.url, status: 404 })),
          )
        for (const { intent } of waiting) {
          if (intent.kind !== "revokeProject" && intent.kind !== "revokeTask") continue
          const request = ({ records }: Api) =>
            intent.kind === "revokeProject"
              ? records.revokeProject({ path: intent })
              : records.revokeTask({ path: intent })
          yield* patiently(call(account, request)).pipe(Effect.catchTag("NotFound", () => Effect.void))
        }
        yield* intents.confirm(waiting)
        sent = waiting.length > 0
      }
    })

    /** Checks in until no intent waits. `account` lends its token, which a sign-out has already forgotten. */
    const checkIn = Effect.fnUntraced(function* (account: Account, device: DeviceId, resuming: boolean) {
      for (let toResume = resuming; ;) {
        const [before, sent] = [yield* accounts.reread(account), yield* intents.waiting(account)]
        const resume: boolean = toResume && sent.length < MAX_INTENTS
        const payload = {
          proof: yield* proof,
          position: resume && account.halt === "restored" ? null : before.position,
          intents: sent.map(({ intent }) => intent),
          resume,
        }
        const policy = yield* patiently(call(account, (api) => api.devices.checkIn({ path: { device }, payload })))
        const after = yield* withNeeds(learnPolicy({ account: before, sent, resume, policy }))
        toResume &&= !resume
        if (!toResume && (yield* intents.waiting(account)).length === 0) {
          yield* outbox.tidy(after)
          return { halt: after.halt, leaseBusyForMs: policy.leaseBusyForMs }
        }
      }
    })

    /** Sends one batch, unless something has changed since the check-in, and says what comes next. */
    const sendBatch = Effect.fnUntraced(function* (account: Account, device: DeviceId, backlog?: Backlog) {
      if ((yield* intents.waiting(account)).length > 0) return "checkIn"
      const now = yield* accounts.reread(account)
      if (!now.active || now.token === null || now.halt !== null || now.device !== device) return "done"
      const events = yield* outbox.nextBatch(now)
      const queued: Sending = { events, settle: (answer) => outbox.settle(now, events, answer) }
      const sending = events.length > 0 ? queued : backlog && (yield* backlog)
      if (sending === undefined) return "done"
      const { settle, ...batch } = sending
      const payload = { proof: yield* proof, sentAt: yield* Clock.currentTimeMillis, ...batch }
      const answer = yield* call(account, (api) => api.devices.upload({ path: { device }, payload }), "60 seconds")
      if (answer.results.length !== batch.events.length)
        return yield* new UnexpectedAnswer({ url: account.url, status: null })
      yield* settle(answer)
      return answer.results.some(showsMissedStop) ? "checkIn" : "more"
    }, patiently)

    const upload = Effect.fnUntraced(function* (account: Account, device: DeviceId, backlog?: Backlog) {
      for (let next = "checkIn", renewAt = 0; next !== "done";) {
        const now = yield* Clock.currentTimeMillis
        if (next === "checkIn" || now >= renewAt) {
          const { halt, leaseBusyForMs } = yield* checkIn(account, device, false)
          if (halt === null && leaseBusyForMs > 0) return yield* new LeaseNotHeld({ retryAfterMs: leaseBusyForMs })
          renewAt = now + RENEW_LEASE_MILLIS
        }
        next = yield* sendBatch(account, device, backlog)
      }
    })

    const release = Effect.fnUntraced(function* (account: Account, device: DeviceId) {
      if ((yield* intents.waiting(account)).length > 0) yield* checkIn(account, device, false)
      const payload = yield* proof
      yield* call(account, (api) => api.devices.release({ path: { device }, payload }))
    })

    type Exchange = (
      account: Account,
      device: DeviceId,
    ) => Effect.Effect<unknown, Effect.Effect.Error<ReturnType<typeof upload>>>

    /** Runs an exchange, and draws the conclusions from a refusal. */
    const round =
      (exchange: Exchange): Round =>
      (account) =>
        Effect.suspend(() =>
          account.device === null ? sendWithoutDevice(account) : exchange(account, account.device),
        ).pipe(
          Effect.asVoid,
          Effect.catchTags({
            DeviceInactive: ({ reason }) =>
              accounts.halt(account, reason === "revoked" ? () => "revoked" : haltOnLeaving, outbox.tidy(account)),
            NotFound: () =>
              Effect.all([stopAsRestored(account), sendWithoutDevice(account)]).pipe(
                Effect.zipRight(new DeviceUnknown()),
              ),
          }),
          Effect.catchTag("NotSignedIn", (refusal) =>
            Effect.gen(function* () {
              const { serverId } = yield* call({ url: account.url, token: null }, (api) => api.open.capabilities())
              if (serverId === account.serverId) return yield* refusal
              yield* stopAsRestored(account)
              return yield* new ServerReplaced()
            }),
          ),
        )

    const resume: Exchange = (account, device) =>
      Effect.zipRight(
        account.halt === "restored" ? intents.replay(account) : Effect.void,
        checkIn(account, device, true),
      )

    const sync: SyncRound["sync"] = (account, backlog) =>
      round((_, device) => upload(account, device, backlog))(account)

    return { sync, resume: round(resume), leave: round(release) }
  },
)
