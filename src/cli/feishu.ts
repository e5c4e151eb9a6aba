import * as Args from "@effect/cli/Args"
import * as Options from "@effect/cli/Options"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Redacted from "effect/Redacted"
import type { AssistantName } from "../domain/ids.ts"
import { Access, codeLife } from "../feishu/Access.ts"
import { Connections, type FeishuStatus } from "../feishu/Connections.ts"
import { FeishuApi } from "../feishu/FeishuApi.ts"
import { defaultLanguage, Language, Progress, readAppId, readDomain, readOpenId } from "../feishu/settings.ts"
import { HostSignal } from "../threads/HostSignal.ts"
import { HostState } from "../threads/HostState.ts"
import { FeishuClient, withBundle } from "./bundles.ts"
import { command, group, WrongUsage } from "./command.ts"
import { assistantOption, switchOption, textOption } from "./options.ts"
import { result } from "./output.ts"
import { askLine, consent, secret } from "./prompts.ts"
import { whichAssistant } from "./whichAssistant.ts"

const connected = Effect.fnUntraced(function* (name: Option.Option<string>) {
  return yield* (yield* Connections).get((yield* whichAssistant(name)).name)
})

const statusOf = Effect.fnUntraced(function* (assistant: AssistantName) {
  return yield* (yield* Connections).status(assistant, Option.isSome(yield* (yield* HostState).running))
})

/** What stands between the bot and its next message, as a line to append. */
const obstacle = ({ state, error }: FeishuStatus): string => {
  if (state === "stopped") return "\nThe host is not running. Start it first with `ally start --detach`."
  return state === "failed" ? `\n${error}` : ""
}

const preferences = {
  language: Options.choice("language", Language.literals).pipe(
    Options.withPseudoName("zh|en"),
    Options.withDescription("The bot's language; at first en on Lark and zh elsewhere"),
    Options.optional,
  ),
  progress: Options.choice("progress", Progress.literals).pipe(
    Options.withPseudoName("sparing|lively"),
    Options.withDescription("How often a progress card spends an API call; at first sparing"),
    Options.optional,
  ),
}

const connect = command(
  "connect",
  "Connect an assistant to a Feishu or Lark app",
  {
    assistant: assistantOption,
    appId: textOption("app-id", "ID", "The app's id, from the developer console"),
    domain: textOption("domain", "feishu|lark|URL", "Where the app lives; feishu by default"),
    webhook: switchOption("webhook", "Receive events by webhook, which is the only way so far"),
    ...preferences,
  },
  Effect.fn("feishu connect")(function* (input) {
    const { name: assistant } = yield* whichAssistant(input.assistant)
    const connections = yield* Connections
    const origin = yield* readDomain(Option.getOrElse(input.domain, () => "feishu"))
    const typedId = Option.isSome(input.appId) ? input.appId : yield* askLine("App ID")
    if (Option.isNone(typedId)) return yield* new WrongUsage({ problem: "Give the app's id with --app-id" })
    const appId = yield* readAppId(typedId.value)

    const appSecret = yield* secret({ label: "App Secret", variable: "FEISHU_APP_SECRET" })
    const encryptKey = yield* secret({ label: "Encrypt Key", variable: "FEISHU_ENCRYPT_KEY" })
    const verificationToken = yield* secret({ label: "Verification Token", variable: "FEISHU_VERIFICATION_TOKEN" })
    const botId = yield* (yield* FeishuApi).botId({ origin, appId, appSecret })

    const earlier = (yield* connections.all).find((each) => each.assistant === assistant)
    if (earlier !== undefined && earlier.appId !== appId) {
      yield* consent(`This replaces the app ${earlier.appId}, and forgets its allowed people and unsent replies.`)
    }
    const language = Option.getOrElse(input.language, () =>
      earlier?.origin === origin ? earlier.language : defaultLanguage(origin),
    )
    const progress = Option.getOrElse(input.progress, () => earlier?.progress ?? "sparing")
    yield* connections.save({
      assistant,
      origin,
      appId,
      appSecret,
      encryptKey,
      verificationToken,
      botId,
      language,
      progress,
    })
    yield* (yield* HostSignal).notify

    const status = yield* statusOf(assistant)
    yield* result(
      { assistant, appId, domain: origin, language, progress, ...status },
      [
        `Connected ${assistant} to ${appId}.${obstacle(status)}`,
        `Forward a public HTTPS address to ${status.webhookUrl} and save it as the app's request URL.`,
        "Then run `ally feishu pair` to let yourself in.",
      ].join("\n"),
    )
  }, withBundle(FeishuClient)),
)

const set = command(
  "set",
  "Change the bot's language or how lively its progress cards are",
  { assistant: assistantOption, ...preferences },
  Effect.fn("feishu set")(function* (input) {
    const earlier = yield* connected(input.assistant)
    const language = Option.getOrElse(input.language, () => earlier.language)
    const progress = Option.getOrElse(input.progress, () => earlier.progress)
    yield* (yield* Connections).save({ ...earlier, language, progress })
    yield* (yield* HostSignal).notify
    yield* result({ assistant: earlier.assistant, language, progress }, `Language: ${language}\nProgress: ${progress}`)
  }),
)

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

const pair = command(
  "pair",
  "Print a one-time code that lets a person in",
  { assistant: assistantOption },
  Effect.fn("feishu pair")(function* (input) {
    const { assistant } = yield* connected(input.assistant)
    const status = yield* statusOf(assistant)
    const offer = yield* (yield* Access).offerCode(assistant)
    const code = Redacted.value(offer.code)
    yield* result(
      { assistant, code, expiresAt: new Date(offer.expiresAt).toISOString() },
      [
        `Send this to the bot in a private chat within ${Duration.toMinutes(codeLife)} minutes:`,
        `  /pair ${code}`,
        `It works once. Whoever sends it can run code on this machine.${obstacle(status)}`,
      ].join("\n\n"),
    )
  }),
)

const people = command(
  "people",
  "List who may talk to the bot",
  { assistant: assistantOption },
  Effect.fn("feishu people")(function* (input) {
    const { assistant } = yield* connected(input.assistant)
    const allowed = yield* (yield* Access).people(assistant)
    yield* result({ assistant, allowed }, allowed.join("\n") || "Nobody is allowed yet. Run `ally feishu pair`.")
  }),
)

const person = { assistant: assistantOption, openId: Args.text({ name: "OPEN_ID" }) }

const showAllowed = Effect.fnUntraced(function* (assistant: AssistantName, outcome: string) {
  const allowed = yield* (yield* Access).people(assistant)
  yield* result({ assistant, allowed }, `${outcome}\nAllowed now: ${allowed.join(", ") || "nobody"}`)
})

const allow = command(
  "allow",
  "Let a person talk to the bot",
  person,
  Effect.fn("feishu allow")(function* (input) {
    const { assistant } = yield* connected(input.assistant)
    const openId = yield* readOpenId(input.openId)
    yield* consent(`${openId} will be able to read the threads of ${assistant} and run code on this machine.`)
    yield* (yield* Access).allow(assistant, openId)
    yield* showAllowed(assistant, `${openId} can talk to the bot.`)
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
    const wasAllowed = (yield* access.people(assistant)).includes(openId)
    yield* access.deny(assistant, openId)
    yield* showAllowed(assistant, wasAllowed ? `${openId} is shut out.` : `${openId} was not allowed; nothing changed.`)
  }),
)

export const feishu = group([connect, set, disconnect, pair, people, allow, deny])
