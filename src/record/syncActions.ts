/** Starting and stopping sync. A stop holds on this device at once, and is kept until the server confirms it. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { TaskId } from "../domain/recordIds.ts"
import { haltOnPause } from "../domain/syncState.ts"
import type { Plan } from "../protocol/plans.ts"
import { type Account, Accounts } from "./Accounts.ts"
import { Intents } from "./Intents.ts"
import { SyncClient, UnexpectedAnswer } from "./SyncClient.ts"
import { Uploader } from "./Uploader.ts"

export class SyncNotEnabled extends Schema.TaggedError<SyncNotEnabled>()("SyncNotEnabled", {}) {}

export class DeviceRevoked extends Schema.TaggedError<DeviceRevoked>()("DeviceRevoked", {}) {}

const syncingAccount = Effect.filterOrFail(
  Effect.flatMap(Accounts, ({ current }) => current),
  ({ device }) => device !== null,
  () => new SyncNotEnabled(),
)

/** The plan that the person must confirm. The default name says nothing of the machine. */
export const planSync = Effect.fn("planSync")(function* (account: Account, name: string | undefined) {
  const { id: collector, secret } = yield* (yield* Accounts).collector
  const deviceName = name ?? account.deviceName ?? `device-${collector.slice(0, 4)}`
  const payload = { kind: "sync", collector, secret, deviceName } as const
  return yield* (yield* SyncClient).call(account, (api) => api.plans.prepare({ payload }))
})

export const enableSync = Effect.fn("enableSync")(function* (account: Account, { id, hash, terms }: Plan) {
  const [accounts, uploader, { call }] = yield* Effect.all([Accounts, Uploader, SyncClient])
  const { device } = yield* call(account, (api) => api.plans.confirm({ path: { plan: id }, payload: { hash } }))
  if (device === null) return yield* new UnexpectedAnswer({ url: account.url, status: null })
  // Leaving the former device tells a revocation from a server that has forgotten it, and what it sent.
  if (account.device !== null && account.device !== device) yield* uploader.leave(account)
  yield* accounts.enrol(account, device, terms.device ?? "")
  yield* uploader.resume(yield* accounts.reread(account))
  yield* uploader.sync
})

export const resumeSync = Effect.gen(function* () {
  const [accounts, uploader] = yield* Effect.all([Accounts, Uploader])
  const account = yield* syncingAccount
  if (account.halt !== "revoked") yield* uploader.resume(account)
  if ((yield* accounts.reread(account)).halt === "revoked") return yield* new DeviceRevoked()
  yield* uploader.sync
}).pipe(Effect.withSpan("resumeSync"))

/** Tries the server, and says whether it has now confirmed everything that was stopped. */
export const confirmStops = Effect.fn("confirmStops")(function* (account: Account) {
  yield* (yield* Uploader).sync
  return (yield* (yield* Intents).waiting(account)).length === 0
})

export const pauseSync = Effect.gen(function* () {
  const account = yield* syncingAccount
  yield* (yield* Accounts).halt(account, haltOnPause, (yield* Intents).add(account, { kind: "pause" }))
  return yield* confirmStops(account)
}).pipe(Effect.withSpan("pauseSync"))

export const deleteTask = Effect.fn("deleteTask")(function* (account: Account, task: TaskId) {
  yield* (yield* Intents).add(account, { kind: "delete", task })
  return yield* confirmStops(account)
})
