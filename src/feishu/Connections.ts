import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import { AssistantName } from "../domain/ids.ts"
import { firstRowOf, rowsOf } from "../sql/rows.ts"
import { disconnected, type FeishuStatus, Listener, Reported, type SocketReport, statusOf } from "./health.ts"
import { Language, Progress } from "./settings.ts"
import { callsThisMonth } from "./usage.ts"

const Secret = Schema.Redacted(Schema.String)
const Webhook = Schema.NullOr(Schema.parseJson(Schema.Struct({ encryptKey: Secret, verificationToken: Secret })))

/** The Feishu app that an assistant answers through. */
export const Connection = Schema.Struct({
  assistant: AssistantName,
  origin: Schema.String,
  appId: Schema.String,
  appSecret: Secret,
  /** Without these, events come over the long connection. */
  webhook: Webhook,
  botId: Schema.String,
  language: Language,
  progress: Progress,
  lastError: Schema.NullOr(Schema.String),
})
export type Connection = typeof Connection.Type

export class FeishuNotConnected extends Schema.TaggedError<FeishuNotConnected>()("FeishuNotConnected", {
  assistant: AssistantName,
}) {}

export class FeishuAppInUse extends Schema.TaggedError<FeishuAppInUse>()("FeishuAppInUse", {
  assistant: AssistantName,
}) {}

/** Each assistant's Feishu app, and how it is doing. Needs only the database, so the CLI and the host both use it. */
export class Connections extends Context.Tag("ally/feishu/Connections")<
  Connections,
  {
    /** By the assistant's name. */
    readonly all: Effect.Effect<ReadonlyArray<Connection>, SqlError>
    readonly get: (assistant: AssistantName) => Effect.Effect<Connection, FeishuNotConnected | SqlError>
    /** New secrets for the same app keep its people and queues. Another app starts afresh, as open ids are per app. */
    readonly save: (connection: Omit<Connection, "lastError">) => Effect.Effect<void, FeishuAppInUse | SqlError>
    /** Changes the settings that need no secret. */
    readonly prefer: (
      assistant: AssistantName,
      choice: Pick<Connection, "language" | "progress">,
    ) => Effect.Effect<void, SqlError>
    /** Forgets the app, its secrets, its people and its queues. */
    readonly remove: (assistant: AssistantName) => Effect.Effect<void, SqlError>
    /** Sets or clears the error that `status` shows. */
    readonly reportError: (assistant: AssistantName, error: string | null) => Effect.Effect<void, SqlError>
    /** The webhook's listener, as the host last reported it. */
    readonly listener: Effect.Effect<Listener, SqlError>
    readonly reportListener: (listener: Listener) => Effect.Effect<void, SqlError>
    /** The long connection's state, which `status` shows. */
    readonly reportSocket: (assistant: AssistantName, report: SocketReport) => Effect.Effect<void, SqlError>
    /** A killed host leaves its last report behind, so the caller says whether one is running. */
    readonly status: (assistant: AssistantName, hostRunning: boolean) => Effect.Effect<FeishuStatus, SqlError>
  }
>() {}

const neverListened: Listener = { port: 7391, listening: false, error: null }

const connectionRows = rowsOf(Connection)
const listenerRow = firstRowOf(Listener)
const healthRow = firstRowOf(Schema.Struct({ appId: Schema.String, ...Reported.fields }))
const encodeWebhook = Schema.encodeSync(Webhook)

export const make: Effect.Effect<Connections["Type"], never, SqlClient.SqlClient> = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient

  const all = connectionRows(sql`
    SELECT assistant, origin, app_id AS appId, app_secret AS appSecret, webhook,
      bot_id AS botId, language, progress, last_error AS lastError
    FROM feishu_apps ORDER BY assistant`)

  const listener = Effect.map(
    listenerRow(sql`SELECT port, listening, error FROM feishu_webhook`),
    (row) => row ?? neverListened,
  )

  return Connections.of({
    all,
    listener,

    get: Effect.fn("Connections.get")(function* (assistant) {
      return (yield* all).find((each) => each.assistant === assistant) ?? (yield* new FeishuNotConnected({ assistant }))
    }),

    save: Effect.fn("Connections.save")(function* ({ assistant, appId, ...app }) {
      const rival = (yield* all).find((each) => each.appId === appId && each.assistant !== assistant)
      if (rival !== undefined) return yield* new FeishuAppInUse({ assistant: rival.assistant })
      const columns = {
        origin: app.origin,
        app_secret: Redacted.value(app.appSecret),
        webhook: encodeWebhook(app.webhook),
        bot_id: app.botId,
        language: app.language,
        progress: app.progress,
        last_error: null,
      }
      yield* sql`DELETE FROM feishu_apps WHERE assistant = ${assistant} AND app_id <> ${appId}`
      yield* sql`
        INSERT INTO feishu_apps ${sql.insert({ assistant, app_id: appId, ...columns })}
        ON CONFLICT (assistant) DO UPDATE SET ${sql.update(columns)}`
    }, sql.withTransaction),

    prefer: Effect.fn("Connections.prefer")(function* (assistant, choice) {
      yield* sql`UPDATE feishu_apps SET ${sql.update(choice)} WHERE assistant = ${assistant}`
    }),

    remove: Effect.fn("Connections.remove")(function* (assistant) {
      yield* sql`DELETE FROM feishu_apps WHERE assistant = ${assistant}`
    }),

    reportError: Effect.fn("Connections.reportError")(function* (assistant, error) {
      yield* sql`UPDATE feishu_apps SET last_error = ${error} WHERE assistant = ${assistant} AND last_error IS NOT ${error}`
    }),

    reportListener: Effect.fn("Connections.reportListener")(function* ({ port, listening, error }) {
      yield* sql`REPLACE INTO feishu_webhook ${sql.insert({ id: 1, port, listening: Number(listening), error })}`
    }),

    reportSocket: Effect.fn("Connections.reportSocket")(function* (assistant, { state, error }) {
      yield* sql`UPDATE feishu_apps SET socket_state = ${state}, socket_error = ${error} WHERE assistant = ${assistant}`
    }),

    status: Effect.fn("Connections.status")(function* (assistant, hostRunning) {
      const row = yield* healthRow(sql`
        SELECT app_id AS appId, webhook IS NOT NULL AS byWebhook, socket_state AS socketState,
          socket_error AS socketError, last_error AS error,
          (SELECT count(*) FROM feishu_replies WHERE assistant = ${assistant}) AS queuedReplies
        FROM feishu_apps WHERE assistant = ${assistant}`)
      if (row === undefined) return disconnected
      const calls = yield* Effect.provideService(callsThisMonth(row.appId), SqlClient.SqlClient, sql)
      return statusOf({ ...row, assistant, hostRunning, listener: yield* listener, callsThisMonth: calls })
    }),
  })
})

export const layer: Layer.Layer<Connections, never, SqlClient.SqlClient> = Layer.effect(Connections, make)
