import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Queue from "effect/Queue"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import { randomUUID } from "node:crypto"
import { AssistantName } from "../domain/ids.ts"
import { makeLanes } from "../domain/lanes.ts"
import { chatOf, ChatSurface } from "../domain/surface.ts"
import { firstRowOf, Flag, rowsOf } from "../sql/rows.ts"
import { Card } from "./outbound/card.ts"
import { type Click, makeCardStore, type OpenCard } from "./outbound/cardStore.ts"
import { type Catalogue, catalogues } from "./words/catalogue.ts"
import { type Connection, Connections } from "./Connections.ts"
import { type Address, makeDelivery } from "./outbound/delivery.ts"
import type { FeishuApi } from "./FeishuApi.ts"
import { FeishuError } from "./FeishuError.ts"
import { splitMarkdown } from "./outbound/markdownParts.ts"
import { Block, maxPartBytes, split, toBlocks } from "./outbound/post.ts"

type Say = (
  assistant: AssistantName,
  surface: ChatSurface,
  words: (catalogue: Catalogue) => string,
) => Effect.Effect<void, SqlError>

type Show = (
  assistant: AssistantName,
  surface: ChatSurface,
  key: string,
  card: (catalogue: Catalogue) => Card,
) => Effect.Effect<void, SqlError>

/**
 * What the bot has yet to say. A reply outlives outages and restarts, and keeps its place in its chat. It is dropped if,
 * when its turn comes, the chat is a private one whose person is not allowed.
 */
export class Replies extends Context.Tag("ally/feishu/Replies")<
  Replies,
  {
    /** Queues a reply in the assistant's language. Inside a transaction, it leaves only if that commits. */
    readonly say: Say
    /** Like `say`, but is sent whoever is in the chat. For words that tell nothing of any thread. */
    readonly sayToAnyone: Say
    /** Queues Markdown of any length as `say` does, in as many cards as it needs. */
    readonly answer: (
      assistant: AssistantName,
      surface: ChatSurface,
      title: string,
      markdown: string,
    ) => Effect.Effect<void, SqlError>
    /** Queues a card as `say` does. A later card under the same key replaces it in place, unless it is the same. */
    readonly show: Show
    /** Like `show`, but does nothing if the key was never shown. */
    readonly amend: Show
    /** What a button's value means, if the newest version of its card still has that button. */
    readonly clicked: (assistant: AssistantName, value: unknown) => Effect.Effect<Click | undefined, SqlError>
    /** The cards that can still be clicked, so that a new host can close those of a dead one. */
    readonly withButtons: (keyPrefix: string) => Effect.Effect<ReadonlyArray<OpenCard>, SqlError>
    /** Tries again the chats that a fault in the app's set-up has stalled. */
    readonly resume: Effect.Effect<void, SqlError>
  }
>() {}

/** Each chat has two queues, so that what is only for show never holds an answer up. */
const Line = Schema.Struct({ assistant: AssistantName, chatId: Schema.String, forShow: Flag })
type Line = typeof Line.Type

/** The rest of a card is its title, summary and frame. */
const maxAnswerBytes = maxPartBytes - 2000

/** A card is queued by its id, so whichever version is newest when its turn comes is the one sent. */
const Payload = Schema.parseJson(
  Schema.Union(
    Schema.Struct({ blocks: Schema.Array(Block), toAnyone: Schema.Boolean }),
    Schema.Struct({ fixed: Card }),
    Schema.Struct({ card: Schema.String, forShow: Schema.Boolean }),
  ),
)
type Payload = typeof Payload.Type

const encodePayload = Schema.encodeSync(Payload)
const lineRows = rowsOf(Line)
const replyRow = firstRowOf(
  Schema.Struct({
    surface: ChatSurface,
    /** Null where the bot may not speak. */
    lastMessageId: Schema.NullOr(Schema.String),
    uuid: Schema.String,
    payload: Payload,
  }),
)

const backoff = Schedule.exponential("250 millis").pipe(
  Schedule.union(Schedule.spaced("1 minute")),
  Schedule.passthrough,
  Schedule.modifyDelay((error, delay) =>
    error instanceof FeishuError ? Duration.max(delay, Duration.seconds(error.retryAfterSeconds ?? 0)) : delay,
  ),
)

export const make: Effect.Effect<Replies["Type"], never, SqlClient.SqlClient | Connections | FeishuApi | Scope.Scope> =
  Effect.gen(function* () {
    const sql = yield* SqlClient.SqlClient
    const connections = yield* Connections
    const deliver = yield* makeDelivery
    const cards = yield* makeCardStore
    const lanes = yield* makeLanes<string>()
    const due = yield* Queue.unbounded<Line>()

    const sendCard = Effect.fn("Replies.sendCard")(function* (app: Connection, to: Address, id: string) {
      const stored = yield* cards.beginSending(id)
      if (stored === undefined || stored.delivered === stored.version) return undefined
      const { refusal, ...outcome } = yield* deliver.card(app, to, stored)
      yield* cards.endSending(id, outcome)
      return refusal
    })

    const send = Effect.fnUntraced(function* (assistant: AssistantName, to: Address, payload: Payload) {
      const app = yield* connections.get(assistant)
      const sending: Effect.Effect<FeishuError | undefined, FeishuError | SqlError> =
        "card" in payload
          ? sendCard(app, to, payload.card)
          : "fixed" in payload
            ? deliver.fixedCard(app, to, payload.fixed)
            : deliver.post(app, to, payload.blocks)
      const refusal = yield* Effect.tapError(sending, (error) => connections.reportError(assistant, error.message))
      yield* connections.reportError(assistant, refusal?.message ?? null)
    })

    /** Sends or drops a queue's oldest reply, and says whether there was one. */
    const sendOldest = Effect.fn("Replies.sendOldest")(function* ({ assistant, chatId, forShow }: Line) {
      const reply = yield* replyRow(sql`
        SELECT surface, last_message_id AS lastMessageId, uuid, payload
        FROM feishu_replies LEFT JOIN feishu_reached_chats USING (assistant, surface)
        WHERE assistant = ${assistant} AND chat_id = ${chatId} AND for_show = ${Number(forShow)} ORDER BY id LIMIT 1`)
      if (reply === undefined) return false

      const { surface, lastMessageId, uuid, payload } = reply
      const topicAnchor = chatOf(surface).topicId === undefined ? undefined : (lastMessageId ?? undefined)
      if (lastMessageId !== null || ("toAnyone" in payload && payload.toAnyone)) {
        yield* send(assistant, { chatId, topicAnchor, uuid }, payload)
      } else if ("card" in payload) yield* cards.forget(payload.card)
      yield* sql`DELETE FROM feishu_replies WHERE assistant = ${assistant} AND chat_id = ${chatId} AND uuid = ${uuid}`
      return true
    })

    // Any other failure leaves the reply at the head of its queue, for the next reply or `resume` to try again.
    const drain = (line: Line) =>
      sendOldest(line).pipe(
        Effect.retry({
          schedule: backoff,
          while: (error) =>
            error._tag === "SqlError" || (error._tag === "FeishuError" && error.reason === "Unavailable"),
        }),
        Effect.repeat({ while: (sent) => sent }),
      )

    // Senders start from this fiber, outside the caller's transaction, so their first read waits for its commit.
    yield* due.take.pipe(
      Effect.flatMap((line) => lanes.submit(`${line.assistant} ${line.chatId} ${line.forShow}`, drain(line))),
      Effect.forever,
      Effect.forkScoped,
    )

    const enqueue = (
      assistant: AssistantName,
      surface: ChatSurface,
      compose: (catalogue: Catalogue) => Effect.Effect<ReadonlyArray<Payload>, SqlError>,
    ): Effect.Effect<void, SqlError> =>
      Effect.gen(function* () {
        const { language } = yield* connections.get(assistant)
        const { chatId } = chatOf(surface)
        const payloads = yield* compose(catalogues[language])
        const forShow = payloads.some((payload) => "forShow" in payload && payload.forShow)
        for (const payload of payloads) {
          const row = { assistant, chat_id: chatId, surface, uuid: randomUUID(), payload: encodePayload(payload) }
          yield* sql`INSERT INTO feishu_replies ${sql.insert({ ...row, for_show: Number(forShow) })}`
        }
        if (payloads.length > 0) yield* due.offer({ assistant, chatId, forShow })
      }).pipe(
        // A turn may end after its assistant was disconnected. There is no chat to tell then.
        Effect.catchTag("FeishuNotConnected", () => Effect.void),
        sql.withTransaction,
        Effect.withSpan("Replies.enqueue"),
      )

    const saying =
      ({ toAnyone }: { readonly toAnyone: boolean }): Say =>
      (assistant, surface, text) =>
        enqueue(assistant, surface, (words) =>
          Effect.succeed(split(toBlocks(text(words)), maxPartBytes).map((blocks) => ({ blocks, toAnyone }))),
        )

    const showing =
      (ifNew: "create" | "skip"): Show =>
      (assistant, surface, key, card) =>
        enqueue(assistant, surface, (words) =>
          Effect.map(cards.save({ assistant, surface, key }, card(words), ifNew), (saved) =>
            saved === undefined ? [] : [{ card: saved.id, forShow: saved.forShow }],
          ),
        )

    return Replies.of({
      say: saying({ toAnyone: false }),
      sayToAnyone: saying({ toAnyone: true }),
      answer: (assistant, surface, title, text) => {
        const cardsOfAnswer = splitMarkdown(text, maxAnswerBytes).map((markdown, index, { length }): Card => ({
          title: length === 1 ? title : `${title} ${index + 1}/${length}`,
          tone: "neutral",
          body: [{ markdown }],
          buttons: [],
        }))
        return enqueue(assistant, surface, () => Effect.succeed(cardsOfAnswer.map((fixed) => ({ fixed }))))
      },
      show: showing("create"),
      amend: showing("skip"),
      clicked: cards.clicked,
      withButtons: cards.withButtons,

      resume: lineRows(sql`SELECT DISTINCT assistant, chat_id AS chatId, for_show AS forShow FROM feishu_replies`).pipe(
        Effect.flatMap((lines) => due.offerAll(lines)),
        Effect.asVoid,
      ),
    })
  })

export const layer: Layer.Layer<Replies, never, SqlClient.SqlClient | Connections | FeishuApi> = Layer.scoped(
  Replies,
  make,
)
