/** Creates a Feishu app from a scanned QR code. */
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import * as Runtime from "effect/Runtime"
import * as Schema from "effect/Schema"
import type { Credentials } from "./FeishuApi.ts"
import { FeishuError, noAnswer } from "./FeishuError.ts"
import { proxyAgent } from "./proxy.ts"
import { accountsHost, originFor } from "./settings.ts"

/** All that Ally asks for, in place of Feishu's template of some 35 scopes. docs/feishu.md gives the reasons. */
const addons = {
  preset: false,
  scopes: {
    tenant: [
      "im:message.p2p_msg:readonly",
      "im:message.group_at_msg:readonly",
      "im:message:send_as_bot",
      "im:message:readonly",
    ],
  },
  events: { items: { tenant: ["im.message.receive_v1"] } },
  callbacks: { items: ["card.action.trigger"] },
}

const Registered = Schema.Struct({
  client_id: Schema.String,
  client_secret: Schema.String,
  user_info: Schema.optional(
    Schema.Struct({ open_id: Schema.optional(Schema.String), tenant_brand: Schema.optional(Schema.String) }),
  ),
})
const isRefusal = Schema.is(Schema.Struct({ code: Schema.String, description: Schema.String }))

const refusals: Readonly<Record<string, string>> = {
  access_denied: "The app was declined in Feishu, so none was created.",
  expired_token: "The QR code has expired. Run `ally feishu connect` for a new one.",
}

const explain = (origin: string, thrown: unknown): FeishuError => {
  if (!isRefusal(thrown)) return noAnswer(`https://${accountsHost(origin)}`)
  const other = `Feishu created no app (${thrown.code}). Make one in the developer console, and give its --app-id.`
  return new FeishuError({ reason: "Refused", message: refusals[thrown.code] ?? other })
}

export interface NewApp extends Credentials {
  /** The open id of the person who scanned, if Feishu tells. */
  readonly creator: string | undefined
}

/** Has `show` offer a link, and waits until someone has confirmed the app there. */
export const createApp: (
  origin: string,
  name: string,
  show: (link: string) => Effect.Effect<void>,
) => Effect.Effect<NewApp, FeishuError> = Effect.fn("createApp")(function* (origin, name, show) {
  const sdk = yield* Effect.promise(() => import("./sdk.ts"))
  sdk.routeThrough(yield* proxyAgent)
  const run = Runtime.runSync(yield* Effect.runtime())
  const app = yield* Effect.tryPromise((signal) =>
    sdk.registerApp({
      domain: accountsHost(origin),
      larkDomain: accountsHost(originFor("lark", origin)),
      // An app that exists may serve something else, whose messages Ally would then take.
      createOnly: true,
      appPreset: { name },
      addons,
      signal,
      onQRCodeReady: ({ url }) => run(show(url)),
    }),
  ).pipe(
    Effect.flatMap(Schema.decodeUnknown(Registered)),
    Effect.mapError((failure) => explain(origin, failure.cause)),
  )
  return {
    origin: originFor(app.user_info?.tenant_brand, origin),
    appId: app.client_id,
    appSecret: Redacted.make(app.client_secret),
    creator: app.user_info?.open_id,
  }
}, Effect.scoped)
