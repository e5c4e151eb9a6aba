/** Starting and stopping sync. A stop holds on this device at once, and is kept until the server confirms it. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { DeviceId, TaskId } from "../../domain/recordIds.ts"
import { haltOnPause } from "../../domain/syncState.ts"
import type { DeviceInactive, NotFound, PlanRefused, ShareRefused } from "../../protocol/errors.ts"
import type { Plan } from "../../protocol/plans.ts"
import type { Device } from "../../protocol/uploads.ts"
import { type Account, Accounts, type SignedOut } from "../Accounts.ts"
import type { Action } from "./action.ts"
import { Intents } from "../Intents.ts"
import { SyncClient, UnexpectedAnswer } from "../SyncClient.ts"
import type { RoundError } from "../sync/syncRound.ts"
import { Uploader } from "../Uploader.ts"

export class SyncNotEnabled extends Schema.TaggedError<SyncNotEnabled>()("SyncNotEnabled", {}) {}

export class DeviceRevoked extends Schema.TaggedError<DeviceRevoked>()("DeviceRevoked", {}) {}

type NotSyncing = SignedOut | SyncNotEnabled

export type PlanError = NotFound | DeviceInactive | PlanRefused | ShareRefused

const syncingAccount = Effect.filterOrFail(
  Effect.flatMap(Accounts, ({ current }) => current),
  ({ device }) => device !== null,
  () => new SyncNotEnabled(),
)

/** The plan that the person must confirm. The default name says nothing of the machine. */
export const planSync: (account: Account, name: string | undefined) => Action<Plan, PlanError> = Effect.fn("planSync")(
  function* (account, name) {
    const { id: collector, secret } = yield* (yield* Accounts).collector
    const deviceName = name ?? account.deviceName ?? `device-${collector.slice(0, 4)}`
    const payload = { kind: "sync", collector, secret, deviceName } as const
    return yield* (yield* SyncClient).call(account, (api) => api.plans.prepare({ payload }))
  },
)

export const enableSync: (account: Account, plan: Plan) => Action<void, PlanError | RoundError> = Effect.fn(
  "enableSync",
)(function* (account, { id, hash, terms }) {
  const [accounts, uploader, { call }] = yield* Effect.all([Accounts, Uploader, SyncClient])
  const { device } = yield* call(account, (api) => api.plans.confirm({ path: { plan: id }, payload: { hash } }))
  if (device === null) return yield* new UnexpectedAnswer({ url: account.url, status: null })
  // Leaving the former device tells a revocation from a server that has forgotten it, and what it sent.
  if (account.device !== null && account.device !== device) yield* uploader.leave(account)
  yield* accounts.enrol(account, device, terms.device ?? "")
  yield* uploader.resume(yield* accounts.reread(account))
  yield* uploader.sync
})

export const resumeSync: Action<void, NotSyncing | DeviceRevoked | RoundError> = Effect.gen(function* () {
  const [accounts, uploader] = yield* Effect.all([Accounts, Uploader])
  const account = yield* syncingAccount
  if (account.halt !== "revoked") yield* uploader.resume(account)
  if ((yield* accounts.reread(account)).halt === "revoked") return yield* new DeviceRevoked()
  yield* uploader.sync
}).pipe(Effect.withSpan("resumeSync"))

/** Tries the server, and says whether it has now confirmed everything that was stopped. */
export const confirmStops: (account: Account) => Action<boolean> = Effect.fn("confirmStops")(function* (account) {
  yield* (yield* Uploader).sync
  return (yield* (yield* Intents).waiting(account)).length === 0
})

export const pauseSync: Action<boolean, NotSyncing> = Effect.gen(function* () {
  const account = yield* syncingAccount
  yield* (yield* Accounts).halt(account, haltOnPause, (yield* Intents).add(account, { kind: "pause" }))
  return yield* confirmStops(account)
}).pipe(Effect.withSpan("pauseSync"))

export const deleteTask: (account: Account, task: TaskId) => Action<boolean> = Effect.fn("deleteTask")(
  function* (account, task) {
    yield* (yield* Intents).add(account, { kind: "delete", task })
    return yield* confirmStops(account)
  },
)

/** This very device stops first, so that it has stopped even if the server cannot be reached. */
export const revokeDevice: (
  account: Account,
  device: DeviceId,
  onUnconfirmed: Effect.Effect<void>,
) => Action<Device, NotSyncing | NotFound | DeviceInactive> = Effect.fn("revokeDevice")(
  function* (account, device, onUnconfirmed) {
    const isThis = device === account.device
    if (isThis && !(yield* pauseSync)) yield* onUnconfirmed
    const revoked = yield* (yield* SyncClient).call(account, (api) => api.devices.revoke({ path: { device } }))
    if (isThis) yield* (yield* Accounts).halt(account, () => "revoked", Effect.void)
    return revoked
  },
)
