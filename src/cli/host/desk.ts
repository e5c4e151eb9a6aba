/** `ally desk`. */
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { HostNotAnswering, HostState } from "../../threads/HostState.ts"
import { action } from "../kit/command.ts"
import { ensureHost } from "./HostLauncher.ts"
import { switchOption } from "../kit/options.ts"
import { result } from "../kit/output.ts"
import { canAsk } from "../kit/prompts.ts"

export const noOpen = switchOption("no-open", "Print the desk's link, and open no browser")

// Over SSH the opener would start a text browser in this very terminal.
const hasScreen = (): boolean =>
  process.platform === "darwin" || ["DISPLAY", "WAYLAND_DISPLAY", "WSL_DISTRO_NAME"].some((name) => process.env[name])

/** The link is printed too, so a browser that does not open is no failure. */
export const openInBrowser = (link: string): Effect.Effect<void> =>
  Effect.tryPromise(async () => (await (await import("open")).default(link)).on("error", () => {})).pipe(
    Effect.whenEffect(Effect.map(canAsk, (personThere) => personThere && hasScreen())),
    Effect.ignore,
  )

export const desk = action(
  { noOpen },
  Effect.fn("ally desk")(function* ({ noOpen }) {
    yield* ensureHost()
    const host = yield* (yield* HostState).running
    if (Option.isNone(host)) return yield* new HostNotAnswering()
    const { deskUrl } = host.value
    yield* result({ deskUrl }, `The desk is at ${deskUrl}\nWhoever has this link can run code on this machine.`)
    if (!noOpen) yield* openInBrowser(deskUrl)
  }),
)
