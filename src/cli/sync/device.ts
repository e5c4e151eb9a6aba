/** `ally device`. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { shortId } from "../../domain/naming.ts"
import type { Device } from "../../protocol/uploads.ts"
import { Accounts } from "../../record/Accounts.ts"
import { findDevice, findDeviceToStop } from "../../record/sync/serverLookups.ts"
import { revokeDevice } from "../../record/actions/syncActions.ts"
import { SyncClient } from "../../record/SyncClient.ts"
import { tellingHost } from "../../threads/HostSignal.ts"
import { eachUsing, ReadingServices, RecordServices } from "../bundles.ts"
import { command, group } from "../kit/command.ts"
import { argument } from "../kit/options.ts"
import { note, result } from "../kit/output.ts"
import { consent } from "../kit/prompts.ts"
import { pauseHere, resumeHere } from "./sync.ts"
import { ago, tableOr } from "../kit/text.ts"

const id = argument("ID", "The device's name or id, as `ally device list` shows")

const named = ({ id, name }: Pick<Device, "id" | "name">): string => `${name} (${shortId(id)})`

const list = command(
  "list",
  "List the devices that upload to your account",
  {},
  Effect.fn("ally device list")(function* () {
    const account = yield* (yield* Accounts).current
    const listed = yield* (yield* SyncClient).call(account, (api) => api.devices.list())
    const devices = listed.devices.map((device) => ({ ...device, current: device.id === account.device }))
    const now = yield* Clock.currentTimeMillis
    const rows = devices.map(({ id, name, state, lastSeenAt, current }) => [
      shortId(id),
      state,
      lastSeenAt === null ? "never" : ago(Date.parse(lastSeenAt), now),
      current ? `${name} (this device)` : name,
    ])
    const none = "No device uploads to this account yet. Run `ally sync enable` on one."
    yield* result({ devices }, tableOr(none, ["ID", "STATE", "SEEN", "NAME"], rows))
  }),
)

const SWITCHES = {
  pause: {
    find: findDeviceToStop,
    here: pauseHere,
    done: (device: string) => `Paused ${device}. The server takes nothing that it captures until it is resumed.`,
  },
  resume: {
    find: findDevice,
    here: resumeHere,
    done: (device: string) => `Resumed ${device}. A pause made on that device itself lasts until it is ended there.`,
  },
}

/** This device is switched as by `ally sync`, and any other through the server. */
const switching = (verb: keyof typeof SWITCHES, description: string) =>
  command(
    verb,
    description,
    { id },
    Effect.fn(`ally device ${verb}`)(function* (input) {
      const { find, here, done } = SWITCHES[verb]
      const account = yield* (yield* Accounts).current
      const path = { device: (yield* find(account, input.id)).id }
      if (path.device === account.device) return yield* here
      const device = yield* (yield* SyncClient).call(account, (api) => api.devices[verb]({ path }))
      yield* result(device, done(named(device)))
    }),
  )

const pause = switching("pause", "Stop a device's uploads")
const resume = switching("resume", "Let a paused device upload again")

const revoke = command(
  "revoke",
  "Shut a device out for good, and sign it out",
  { id },
  Effect.fn("ally device revoke")(function* (input) {
    const account = yield* (yield* Accounts).current
    const target = yield* findDeviceToStop(account, input.id)
    yield* consent(
      `Ally will revoke ${named(target)} for good. What it has uploaded stays; what it has not is refused.`,
    )
    const unconfirmed = note("Stopped here, but not revoked until the server has answered.")
    const device = yield* revokeDevice(account, target.id, unconfirmed)
    yield* result(device, `Revoked ${named(device)}.`)
  }, tellingHost),
)

export const device = group([
  ...eachUsing(ReadingServices, group([list])),
  ...eachUsing(RecordServices, group([pause, resume, revoke])),
])
