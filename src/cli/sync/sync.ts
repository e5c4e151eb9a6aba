/** `ally sync`. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { typedLabel } from "../../domain/naming.ts"
import { lines } from "../../domain/text.ts"
import { Accounts } from "../../record/Accounts.ts"
import { enableSync, pauseSync, planSync, resumeSync } from "../../record/actions/syncActions.ts"
import { syncStatus } from "../../record/sync/syncStatus.ts"
import { Uploader } from "../../record/Uploader.ts"
import { tellingHost } from "../../threads/HostSignal.ts"
import { HostState } from "../../threads/HostState.ts"
import { startHostForPerson } from "../host/forPerson.ts"
import { command, group } from "../kit/command.ts"
import { textOption } from "../kit/options.ts"
import { result } from "../kit/output.ts"
import { planWords } from "./planWords.ts"
import { consent } from "../kit/prompts.ts"
import { statusWords, STOPPED_HERE } from "./syncWords.ts"

const showStatus = Effect.gen(function* () {
  const [status, now] = [yield* syncStatus, yield* Clock.currentTimeMillis]
  yield* result(status, () => statusWords(status, now))
})

export const pauseHere = Effect.gen(function* () {
  const confirmed = yield* pauseSync
  yield* result(
    { ...(yield* syncStatus), confirmed },
    lines(
      confirmed ? "Paused." : `Paused. ${STOPPED_HERE}.`,
      "What was waiting, and what Codex does until `ally sync resume`, stays on this device.",
    ),
  )
}).pipe(tellingHost)

export const resumeHere = Effect.zipRight(tellingHost(resumeSync), showStatus)

const enable = command(
  "enable",
  "Upload this device's new work to your account",
  { deviceName: textOption("device-name", "NAME", "What your other devices call this one") },
  Effect.fn("ally sync enable")(function* ({ deviceName }) {
    const name = deviceName === undefined ? undefined : yield* typedLabel("device name", deviceName)
    const account = yield* (yield* Accounts).current
    const plan = yield* planSync(account, name)
    yield* consent(planWords(plan.terms, account.url))
    yield* tellingHost(enableSync(account, plan))
    yield* startHostForPerson
    const [status, now] = [yield* syncStatus, yield* Clock.currentTimeMillis]
    const next = Option.isSome(yield* (yield* HostState).running)
      ? "Sync is on, and the host uploads new work. To have it start at every login, run `ally service install`."
      : "Sync is on. New work is uploaded by the host (`ally start --detach`), or by `ally sync now`."
    yield* result(status, () => `${next}\n${statusWords(status, now)}`)
  }),
)

const now = command("now", "Send what is waiting, with or without a host", {}, () =>
  Effect.flatMap(Uploader, ({ sync }) => Effect.zipRight(sync, showStatus)),
)

export const sync = group([
  enable,
  command("status", "Show what has been sent, what has not, and why", {}, () => showStatus),
  now,
  command("pause", "Stop uploading from this device", {}, () => pauseHere),
  command("resume", "Upload again after a pause, a sign-out or a restored server", {}, () => resumeHere),
])
