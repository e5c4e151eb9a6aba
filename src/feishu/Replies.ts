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
import { firstRowOf, rowsOf } from "../sql/rows.ts"
import { type Catalogue, catalogues } from "./catalogue.ts"
import { Connections } from "./Connections.ts"
import { makeDelivery } from "./delivery.ts"
import type { FeishuApi } from "./FeishuApi.ts"
import { FeishuError } from "./FeishuError.ts"
import { Block, maxPartBytes, split, toBlocks } from "./post.ts"

/** What the bot has yet to say. A reply outlives outages and restarts, and keeps its place in its chat. */
export class Replies extends Context.Tag("ally/feishu/Replies")<
  Replies,
  {
    /** Queues a reply in the assistant's language. Inside a transaction, it leaves only if that commits. */
    readonly say: (
      assistant: AssistantName,
      surface: ChatSurface,
      words: (catalogue: Catalogue) => string,
    ) => Effect.Effect<void, SqlError>
    /** Tries again the chats that a fault in the app's set-up has stalled. */
    readonly resume: Effect.Effect<void, SqlError>
  }
>() {}

const Chat = Schema.Struct({ assistant: AssistantName, chatId: Schema.String })
type Chat = typeof Chat.Type

const StoredBlocks = Schema.parseJson(Schema.Array(Block))
const encodeBlocks = Schema.encodeSync(StoredBlocks)
const chatRows = rowsOf(Chat)
const replyRow = firstRowOf(
  Schema.Struct({
    surface: ChatSurface,
    lastMessageId: Schema.NullOr(Schema.String),
    uuid: Schema.String,
    blocks: StoredBlocks,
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
    const lanes = yield* makeLanes<string>()
    const due = yield* Queue.unbounded<Chat>()

    /** Sends a chat's oldest reply, and says whether there was one. */
    const sendOldest = Effect.fn("Replies.sendOldest")(function* ({ assistant, chatId }: Chat) {
      const reply = yield* replyRow(sql`
        SELECT surface, last_message_id AS lastMessageId, uuid, blocks
        FROM feishu_replies LEFT JOIN feishu_chats USING (assistant, surface)
        WHERE assistant = ${assistant} AND chat_id = ${chatId} ORDER BY id LIMIT 1`)
      if (reply === undefined) return false

      const { surface, lastMessageId, uuid, blocks } = reply
      const topicAnchor = chatOf(surface).topicId === undefined ? undefined : (lastMessageId ?? undefined)
      const refusal = yield* deliver(yield* connections.get(assistant), { chatId, topicAnchor, uuid, blocks }).pipe(
        Effect.tapError((error) => connections.reportError(assistant, error.message)),
      )
      yield* connections.reportError(assistant, refusal?.message ?? null)
      yield* sql`DELETE FROM feishu_replies WHERE assistant = ${assistant} AND chat_id = ${chatId} AND uuid = ${uuid}`
      return true
    })

    // Any other failure leaves the reply at the head of its queue, for the next reply or `resume` to try again.
    const drain = (chat: Chat) =>
      sendOldest(chat).pipe(
        Effect.retry({
          schedule: backoff,
          while: (error) =>
            error._tag === "SqlError" || (error._tag === "FeishuError" && error.reason === "Unavailable"),
        }),
        Effect.repeat({ while: (sent) => sent }),
      )

    // Senders start from this fiber, outside the caller's transaction, so their first read waits for its commit.
    yield* due.take.pipe(
      Effect.flatMap((chat) => lanes.submit(`${chat.assistant} ${chat.chatId}`, drain(chat))),
      Effect.forever,
      Effect.forkScoped,
    )

    return Replies.of({
      say: Effect.fn("Replies.say")(
        function* (assistant, surface, words) {
          const { language } = yield* connections.get(assistant)
          const { chatId } = chatOf(surface)
          for (const part of split(toBlocks(words(catalogues[language])), maxPartBytes)) {
            const row = { assistant, chat_id: chatId, surface, uuid: randomUUID(), blocks: encodeBlocks(part) }
            yield* sql`INSERT INTO feishu_replies ${sql.insert(row)}`
          }
          yield* due.offer({ assistant, chatId })
        },
        // A turn may end after its assistant was disconnected. There is no chat to tell then.
        Effect.catchTag("FeishuNotConnected", () => Effect.void),
        sql.withTransaction,
      ),

      resume: chatRows(sql`SELECT DISTINCT assistant, chat_id AS chatId FROM feishu_replies`).pipe(
        Effect.flatMap((chats) => due.offerAll(chats)),
        Effect.asVoid,
      ),
    })
  })

export const layer: Layer.Layer<Replies, never, SqlClient.SqlClient | Connections | FeishuApi> = Layer.scoped(
  Replies,
  make,
)
