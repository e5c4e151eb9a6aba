import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Queue from "effect/Queue"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import { AssistantName } from "../domain/ids.ts"
import { logFailure } from "../domain/logFailure.ts"
import { type ChatSurface, chatSurface } from "../domain/surface.ts"
import { firstRowOf, rowsOf } from "../sql/rows.ts"
import { Message } from "./inbound/message.ts"

const StoredMessage = Schema.parseJson(Message)

const Row = Schema.Struct({
  assistant: AssistantName,
  message: StoredMessage,
  /** A click is kept as an empty message, with what its button does. */
  action: Schema.NullOr(Schema.String),
  receivedAt: Schema.Number,
})

export type Entry = typeof Row.Type & {
  /** Work on it may have begun before, so Codex may already have it. */
  readonly recovered: boolean
}

const ChatHistory = Schema.Struct({
  reboundAt: Schema.NullOr(Schema.Number),
  /** Who the bot talks to in a private chat. Null in a group. */
  person: Schema.NullOr(Schema.String),
})

/** Messages that Feishu has been told are ours. Any transport feeds it, and nothing in it is lost or run twice. */
export class Inbox extends Context.Tag("ally/feishu/Inbox")<
  Inbox,
  {
    /** Stores a message unless its id is known, and says whether it was new. Once this succeeds, Feishu may be acknowledged. */
    readonly accept: (assistant: AssistantName, message: Message, action?: string) => Effect.Effect<boolean, SqlError>
    /** The next message to work on, beginning with those an earlier host left. */
    readonly take: Effect.Effect<Entry>
    /** Forgets a message's text and leaves no trace of its chat. For those whose sender is not allowed. */
    readonly discard: (entry: Entry) => Effect.Effect<void, SqlError>
    /** Ends the work on a message and forgets its text. Belongs in the transaction of whatever it changed. */
    readonly settle: (entry: Entry) => Effect.Effect<void, SqlError>
    /** Notes that this settled message chose its chat's thread, which makes earlier messages late. */
    readonly noteRebinding: (entry: Entry) => Effect.Effect<void, SqlError>
    /** Notes Feishu's word that this message lies outside any topic, so that its group is not a group of topics. */
    readonly noteOrdinaryGroup: (entry: Entry) => Effect.Effect<void, SqlError>
    readonly isInOrdinaryGroup: (entry: Entry) => Effect.Effect<boolean, SqlError>
    /** What is known of a chat or topic, if anyone has been heard there. */
    readonly history: (
      assistant: AssistantName,
      surface: ChatSurface,
    ) => Effect.Effect<typeof ChatHistory.Type | undefined, SqlError>
  }
>() {}

export const surfaceOf = (message: Message): ChatSurface => chatSurface(message.chatId, message.topicId)

/** Far past Feishu's last retry, which comes after about seven hours. */
const duplicateMemory = Duration.days(7)

const inboxRows = rowsOf(Row)
const historyRow = firstRowOf(ChatHistory)
const encodeMessage = Schema.encodeSync(StoredMessage)

export const make: Effect.Effect<Inbox["Type"], SqlError, SqlClient.SqlClient | Scope.Scope> = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient
  const waiting = yield* Queue.unbounded<Entry>()
  const left = yield* inboxRows(sql`
    SELECT assistant, message, action, received_at AS receivedAt FROM feishu_inbox
    WHERE message IS NOT NULL ORDER BY id`)
  yield* waiting.offerAll(left.map((row) => ({ ...row, recovered: true })))

  yield* Clock.currentTimeMillis.pipe(
    Effect.map((now) => now - Duration.toMillis(duplicateMemory)),
    Effect.flatMap((cutoff) => sql`DELETE FROM feishu_inbox WHERE message IS NULL AND received_at < ${cutoff}`),
    logFailure,
    Effect.repeat(Schedule.spaced("1 day")),
    Effect.forkScoped,
  )

  const discard = Effect.fn("Inbox.discard")(function* ({ assistant, message }: Entry) {
    yield* sql`
      UPDATE feishu_inbox SET message = NULL, action = NULL WHERE assistant = ${assistant} AND message_id = ${message.id}`
  })

  const settle = Effect.fn("Inbox.settle")(function* (entry: Entry) {
    const { assistant, message } = entry
    yield* discard(entry)
    if (entry.action !== null) return
    const person = message.inGroup ? null : message.sender
    // A topic can be reached only by replying to one of its messages.
    yield* sql`
      INSERT INTO feishu_chats (assistant, surface, person, last_message_id)
      SELECT assistant, ${surfaceOf(message)}, ${person}, ${message.id} FROM feishu_apps WHERE assistant = ${assistant}
      ON CONFLICT DO UPDATE SET last_message_id = excluded.last_message_id`
  }, sql.withTransaction)

  return Inbox.of({
    take: waiting.take,
    discard,
    settle,

    // A sender that hangs up between the insert and the offer must not strand the row.
    accept: Effect.fn("Inbox.accept")(function* (assistant, message, clicked) {
      const action = clicked ?? null
      const receivedAt = yield* Clock.currentTimeMillis
      const inserted = yield* sql`
        INSERT OR IGNORE INTO feishu_inbox (assistant, message_id, received_at, message, action)
        VALUES (${assistant}, ${message.id}, ${receivedAt}, ${encodeMessage(message)}, ${action})
        RETURNING id`
      if (inserted.length > 0) yield* waiting.offer({ assistant, message, action, receivedAt, recovered: false })
      return inserted.length > 0
    }, Effect.uninterruptible),

    noteRebinding: Effect.fn("Inbox.noteRebinding")(function* ({ assistant, message }) {
      yield* sql`
        UPDATE feishu_chats SET rebound_at = max(coalesce(rebound_at, 0), ${message.writtenAt})
        WHERE assistant = ${assistant} AND surface = ${surfaceOf(message)}`
    }),

    noteOrdinaryGroup: Effect.fn("Inbox.noteOrdinaryGroup")(function* ({ assistant, message }) {
      yield* sql`
        INSERT OR IGNORE INTO feishu_ordinary_groups (assistant, chat_id)
        SELECT assistant, ${message.chatId} FROM feishu_apps WHERE assistant = ${assistant}`
    }),

    isInOrdinaryGroup: Effect.fn("Inbox.isInOrdinaryGroup")(function* ({ assistant, message }) {
      const rows = yield* sql`
        SELECT 1 FROM feishu_ordinary_groups WHERE assistant = ${assistant} AND chat_id = ${message.chatId}`
      return rows.length > 0
    }),

    history: Effect.fn("Inbox.history")((assistant, surface) =>
      historyRow(sql`
        SELECT rebound_at AS reboundAt, person FROM feishu_chats
        WHERE assistant = ${assistant} AND surface = ${surface}`),
    ),
  })
})

export const layer: Layer.Layer<Inbox, SqlError, SqlClient.SqlClient> = Layer.scoped(Inbox, make)
