/** `ally feishu connect` and `set`. */
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import { renderUnicodeCompact } from "uqr"
import type { AssistantName } from "../../domain/ids.ts"
import { Access } from "../../feishu/Access.ts"
import { type Connection, Connections } from "../../feishu/Connections.ts"
import { FeishuApi } from "../../feishu/FeishuApi.ts"
import { FeishuError } from "../../feishu/FeishuError.ts"
import { defaultLanguage, Language, Progress, readAppId, readDomain } from "../../feishu/settings.ts"
import { HostSignal } from "../../threads/HostSignal.ts"
import { FeishuClient, withBundle } from "../bundles.ts"
import { startHostForPerson } from "../host/forPerson.ts"
import { command, WrongUsage } from "../kit/command.ts"
import { secret } from "../kit/secrets.ts"
import { obstacle, statusOf } from "./status.ts"
import { assistantOption, choiceOption, switchOption, textOption } from "../kit/options.ts"
import { note, result } from "../kit/output.ts"
import { askLine, canAsk, consent } from "../kit/prompts.ts"
import { whichAssistant } from "../threads/whichAssistant.ts"

const preferences = {
  language: choiceOption("language", Language.literals, "The bot's language; at first en on Lark and zh elsewhere"),
  progress: choiceOption(
    "progress",
    Progress.literals,
    "How often a progress card is updated, at an API call each; at first sparing",
  ),
}

const consentToReplace = ({ appId }: Connection) =>
  consent(`This replaces the app ${appId}, and forgets its allowed people and unsent replies.`)

const existingApp = Effect.fnUntraced(function* (
  origin: string,
  typedId: string,
  byWebhook: boolean,
  earlier: Connection | undefined,
) {
  const appId = yield* readAppId(typedId)
  const appSecret = yield* secret({ label: "App Secret", variable: "FEISHU_APP_SECRET" })
  const webhook = byWebhook
    ? yield* Effect.all({
        encryptKey: secret({ label: "Encrypt Key", variable: "FEISHU_ENCRYPT_KEY" }),
        verificationToken: secret({ label: "Verification Token", variable: "FEISHU_VERIFICATION_TOKEN" }),
      })
    : null
  const botId = yield* (yield* FeishuApi).botId({ origin, appId, appSecret })
  if (earlier !== undefined && earlier.appId !== appId) yield* consentToReplace(earlier)
  return { origin, appId, appSecret, botId, webhook, creator: undefined }
})

const showCode = (link: string): Effect.Effect<void> =>
  note(
    [
      renderUnicodeCompact(link, { border: 2 }),
      `Or open ${link}`,
      "Scan this with Feishu or Lark to create the bot. Whoever does can run code on this machine.",
      "If you have an app already, press Ctrl-C and give its --app-id.",
    ].join("\n"),
  )

const scannedApp = Effect.fnUntraced(function* (
  origin: string,
  assistant: AssistantName,
  earlier: Connection | undefined,
) {
  if (!(yield* canAsk)) {
    return yield* new WrongUsage({ problem: "Give the app's id with --app-id, or use a terminal to scan a QR code" })
  }
  if (earlier !== undefined) yield* consentToReplace(earlier)
  const { createApp } = yield* Effect.promise(() => import("../../feishu/registration.ts"))
  const app = yield* createApp(origin, `Ally ${assistant}`, showCode)
  const recovery = `Copy its secret from the developer console and run \`ally feishu connect --app-id ${app.appId}\`.`
  // Giving up costs the user a visit to the console, and an app this new may not be known everywhere yet.
  const botId = yield* (yield* FeishuApi).botId(app).pipe(
    Effect.retry({ schedule: Schedule.exponential("500 millis"), times: 4 }),
    Effect.mapError(
      ({ reason, message }) =>
        new FeishuError({ reason, message: `${message} The app was created, but is not connected. ${recovery}` }),
    ),
  )
  return { ...app, botId, webhook: null }
})

export const connect = command(
  "connect",
  "Connect an assistant to Feishu or Lark",
  {
    assistant: assistantOption,
    appId: textOption("app-id", "ID", "An app from the developer console; without it, a QR code creates one"),
    domain: textOption("domain", "feishu|lark|URL", "Where the app lives; at first feishu"),
    webhook: switchOption("webhook", "Receive events at a public address, not over the long connection"),
    ...preferences,
  },
  Effect.fn("feishu connect")(function* (input) {
    const { name: assistant } = yield* whichAssistant(input.assistant)
    const [connections, access] = [yield* Connections, yield* Access]
    const earlier = (yield* connections.all).find((each) => each.assistant === assistant)
    const domain = yield* readDomain(input.domain ?? earlier?.origin ?? "feishu")
    // A webhook's keys come from the developer console, so a scan would spare nobody the visit.
    const typedId = input.webhook && input.appId === undefined ? yield* askLine("App ID") : input.appId
    if (input.webhook && typedId === undefined) {
      return yield* new WrongUsage({ problem: "Give the app's id with --app-id" })
    }
    const { creator, ...app } =
      typedId !== undefined
        ? yield* existingApp(domain, typedId, input.webhook, earlier)
        : yield* scannedApp(domain, assistant, earlier)

    const language = input.language ?? (earlier?.origin === app.origin ? earlier.language : defaultLanguage(app.origin))
    const progress = input.progress ?? earlier?.progress ?? "sparing"
    yield* connections.save({ assistant, ...app, language, progress })
    if (creator !== undefined) yield* access.allow(assistant, creator)
    yield* (yield* HostSignal).notify
    yield* startHostForPerson
    const status = yield* statusOf(assistant)
    const allowed = yield* access.people(assistant)
    yield* result(
      { assistant, appId: app.appId, domain: app.origin, language, progress, allowed, ...status },
      [
        `Connected ${assistant} to ${app.appId}.${obstacle(status)}`,
        status.webhookUrl === null
          ? "Use this app on no other machine: Feishu would hand each message to just one of them, at random."
          : `Forward a public HTTPS address to ${status.webhookUrl} and save it as the app's request URL.`,
        allowed.length === 0
          ? "Then run `ally feishu pair` to let yourself in."
          : `Allowed: ${allowed.join(", ")}. Send the bot a message to begin.`,
      ].join("\n"),
    )
  }, withBundle(FeishuClient)),
)

export const set = command(
  "set",
  "Change the bot's language or how lively its progress cards are",
  { assistant: assistantOption, ...preferences },
  Effect.fn("feishu set")(function* (input) {
    const { name: assistant } = yield* whichAssistant(input.assistant)
    const connections = yield* Connections
    const earlier = yield* connections.get(assistant)
    const language = input.language ?? earlier.language
    const progress = input.progress ?? earlier.progress
    yield* connections.prefer(assistant, { language, progress })
    yield* (yield* HostSignal).notify
    yield* result({ assistant, language, progress }, `Language: ${language}\nProgress: ${progress}`)
  }),
)
