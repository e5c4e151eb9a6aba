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
import { logFailure } from "../domain/lanes.ts"
import { type ChatSurface, chatSurface } from "../domain/surface.ts"
import { firstRowOf, Flag, rowsOf } from "../sql/rows.ts"
import { Message } from "./message.ts"

const StoredMessage = Schema.parseJson(Message)

const Entry = Schema.Struct({
  assistant: AssistantName,
  message: StoredMessage,
  /** An earlier host died while passing it to Codex, which may or may not have it. */
  started: Flag,
})
export type Entry = typeof Entry.Type

const ChatHistory = Schema.Struct({ reboundAt: Schema.NullOr(Schema.Number) })

/** Messages that Feishu has been told are ours. Any transport feeds it, and nothing in it is lost or run twice. */
export class Inbox extends Context.Tag("ally/feishu/Inbox")<
  Inbox,
  {
    /** Stores a message unless its id is known. Once this succeeds, Feishu may be acknowledged. */
    readonly accept: (assistant: AssistantName, message: Message) => Effect.Effect<void, SqlError>
    /** The next message to work on, beginning with those an earlier host left. */
    readonly take: Effect.Effect<Entry>
    /** Marks a message before a step that no transaction can undo. */
    readonly start: (entry: Entry) => Effect.Effect<void, SqlError>
    /** Ends the work on a message and forgets its text. Belongs in the transaction of whatever it changed. */
    readonly settle: (entry: Entry) => Effect.Effect<void, SqlError>
    /** Notes that this message chose its chat's thread, which makes earlier messages late. */
    readonly noteRebinding: (entry: Entry) => Effect.Effect<void, SqlError>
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

const entryRows = rowsOf(Entry)
const historyRow = firstRowOf(ChatHistory)
const encodeMessage = Schema.encodeSync(StoredMessage)

export const make: Effect.Effect<Inbox["Type"], SqlError, SqlClient.SqlClient | Scope.Scope> = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient
  const waiting = yield* Queue.unbounded<Entry>()
  yield* waiting.offerAll(
    yield* entryRows(sql`
      SELECT assistant, message, state = 'started' AS started FROM feishu_inbox WHERE state <> 'settled' ORDER BY id`),
  )

  yield* Clock.currentTimeMillis.pipe(
    Effect.map((now) => now - Duration.toMillis(duplicateMemory)),
    Effect.flatMap((cutoff) => sql`DELETE FROM feishu_inbox WHERE state = 'settled' AND received_at < ${cutoff}`),
    logFailure,
    Effect.repeat(Schedule.spaced("1 day")),
    Effect.forkScoped,
  )

  const advance = Effect.fn("Inbox.advance")(function* ({ assistant, message }: Entry, state: "started" | "settled") {
    const kept = state === "settled" ? null : encodeMessage(message)
    yield* sql`
      UPDATE feishu_inbox SET state = ${state}, message = ${kept}
      WHERE assistant = ${assistant} AND message_id = ${message.id}`
    // A topic can be reached only by replying to one of its messages.
    yield* sql`
      INSERT INTO feishu_chats (assistant, surface, last_message_id)
      SELECT assistant, ${surfaceOf(message)}, ${message.id} FROM feishu_apps WHERE assistant = ${assistant}
      ON CONFLICT DO UPDATE SET last_message_id = excluded.last_message_id`
  }, sql.withTransaction)

  return Inbox.of({
    take: waiting.take,
    start: (entry) => advance(entry, "started"),
    settle: (entry) => advance(entry, "settled"),

    // A sender that hangs up between the insert and the offer must not strand the row.
    accept: Effect.fn("Inbox.accept")(function* (assistant, message) {
      const inserted = yield* sql`
        INSERT OR IGNORE INTO feishu_inbox (assistant, message_id, received_at, state, message)
        VALUES (${assistant}, ${message.id}, ${yield* Clock.currentTimeMillis}, 'waiting', ${encodeMessage(message)})
        RETURNING id`
      if (inserted.length > 0) yield* waiting.offer({ assistant, message, started: false })
    }, Effect.uninterruptible),

    noteRebinding: Effect.fn("Inbox.noteRebinding")(function* ({ assistant, message }) {
      yield* sql`
        UPDATE feishu_chats SET rebound_at = ${message.writtenAt}
        WHERE assistant = ${assistant} AND surface = ${surfaceOf(message)}`
    }),

    history: Effect.fn("Inbox.history")((assistant, surface) =>
      historyRow(sql`
        SELECT rebound_at AS reboundAt FROM feishu_chats WHERE assistant = ${assistant} AND surface = ${surface}`),
    ),
  })
})

export const layer: Layer.Layer<Inbox, SqlError, SqlClient.SqlClient> = Layer.scoped(Inbox, make)
