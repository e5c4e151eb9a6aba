import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import type { AssistantName } from "../../domain/ids.ts"
import { lines } from "../../domain/text.ts"
import { Access, codeLife } from "../../feishu/Access.ts"
import { Connections } from "../../feishu/Connections.ts"
import { readOpenId } from "../../feishu/settings.ts"
import { HostSignal } from "../../threads/HostSignal.ts"
import { command, group } from "../kit/command.ts"
import { connect, set } from "./connect.ts"
import { obstacle, statusOf } from "./status.ts"
import { argument, assistantOption, switchOption } from "../kit/options.ts"
import { result } from "../kit/output.ts"
import { consent } from "../kit/prompts.ts"
import { whichAssistant } from "../threads/whichAssistant.ts"

const connected = Effect.fnUntraced(function* (name: string | undefined) {
  return yield* (yield* Connections).get((yield* whichAssistant(name)).name)
})

const disconnect = command(
  "disconnect",
  "Forget an assistant's app",
  { assistant: assistantOption },
  Effect.fn("feishu disconnect")(function* (input) {
    const { assistant, appId } = yield* connected(input.assistant)
    yield* consent(`This forgets the secrets of ${appId}, its allowed people and its unsent replies. Threads stay.`)
    yield* (yield* Connections).remove(assistant)
    yield* (yield* HostSignal).notify
    yield* result({ assistant, state: "disconnected" }, `Disconnected ${assistant} from Feishu.`)
  }),
)

const guestOption = switchOption("guest", "Only as a guest, who acts only in groups and approves nothing")
const guestPowers = "prompt Codex in groups, and so do on this machine all that Codex may do without an approval"

const pair = command(
  "pair",
  "Print a one-time code that lets a person in",
  { assistant: assistantOption, guest: guestOption },
  Effect.fn("feishu pair")(function* (input) {
    const { assistant } = yield* connected(input.assistant)
    const status = yield* statusOf(assistant)
    const role = input.guest ? "guest" : "allowed"
    const offer = yield* (yield* Access).offerCode(assistant, role)
    const code = Redacted.value(offer.code)
    yield* result(
      { assistant, code, role, expiresAt: new Date(offer.expiresAt).toISOString() },
      [
        `${input.guest ? "Have your guest send" : "Send"} this to the bot in a private chat within ${Duration.toMinutes(codeLife)} minutes:`,
        `  /pair ${code}`,
        `It works once. Whoever sends it can ${input.guest ? guestPowers : "run code on this machine"}.${obstacle(status)}`,
      ].join("\n\n"),
    )
  }),
)

const showPeople = Effect.fnUntraced(function* (assistant: AssistantName, ...outcome: ReadonlyArray<string>) {
  const access = yield* Access
  const [allowed, guests] = [yield* access.people(assistant), yield* access.people(assistant, "guest")]
  const words = lines(
    ...outcome,
    allowed.length > 0 ? `Allowed: ${allowed.join(", ")}` : "Nobody is allowed. `ally feishu pair` lets you in.",
    guests.length > 0 && `Guests: ${guests.join(", ")}`,
  )
  yield* result({ assistant, allowed, guests }, words)
})

const people = command(
  "people",
  "List who may talk to the bot",
  { assistant: assistantOption },
  Effect.fn("feishu people")(function* (input) {
    yield* showPeople((yield* connected(input.assistant)).assistant)
  }),
)

const person = {
  assistant: assistantOption,
  openId: argument("OPEN_ID", "Their open id for this app, which begins with ou_"),
}

const allow = command(
  "allow",
  "Let a person talk to the bot",
  { ...person, guest: guestOption },
  Effect.fn("feishu allow")(function* (input) {
    const { assistant } = yield* connected(input.assistant)
    const openId = yield* readOpenId(input.openId)
    yield* consent(
      input.guest
        ? `${openId} will be able to ${guestPowers}.`
        : `${openId} will be able to read the threads of ${assistant} and run code on this machine.`,
    )
    yield* (yield* Access).allow(assistant, openId, input.guest ? "guest" : "allowed")
    yield* (yield* HostSignal).notify
    yield* showPeople(assistant, `${openId} can talk to the bot${input.guest ? " as a guest" : ""}.`)
  }),
)

const deny = command(
  "deny",
  "Shut a person out",
  person,
  Effect.fn("feishu deny")(function* (input) {
    const { assistant } = yield* connected(input.assistant)
    const openId = yield* readOpenId(input.openId)
    const access = yield* Access
    const wasAllowed = (yield* access.roleOf(assistant, openId)) !== undefined
    yield* access.deny(assistant, openId)
    yield* (yield* HostSignal).notify
    yield* showPeople(
      assistant,
      wasAllowed
        ? `${openId} is shut out. Their private chat hears nothing more, and what Codex asks there is declined.`
        : `${openId} was not allowed; nothing changed.`,
    )
  }),
)

export const feishu = group([connect, set, disconnect, pair, people, allow, deny])
