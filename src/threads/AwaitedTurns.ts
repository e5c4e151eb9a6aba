import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { type AssistantName, ThreadId, TurnId } from "../domain/ids.ts"
import { HostedSurface } from "../domain/surface.ts"
import { rowsOf } from "../sql/rows.ts"

export const AwaitedTurn = Schema.Struct({
  thread: ThreadId,
  turn: TurnId,
  surface: HostedSurface,
  /** The surface's latest prompt in this turn. Null when it only took the thread over. */
  messageId: Schema.NullOr(Schema.String),
})
export type AwaitedTurn = typeof AwaitedTurn.Type

/** Who is still owed the end of which turn. It is stored, so that a crash leaves nobody waiting in silence. */
export class AwaitedTurns extends Context.Tag("ally/AwaitedTurns")<
  AwaitedTurns,
  {
    /** Adding the same surface and turn again, even just after it was told, owes nothing more. */
    readonly add: (awaited: AwaitedTurn) => Effect.Effect<void, SqlError>
    /** Those who have yet to be told, as is `inAssistant`. */
    readonly inThread: (thread: ThreadId) => Effect.Effect<ReadonlyArray<AwaitedTurn>, SqlError>
    readonly inAssistant: (assistant: AssistantName) => Effect.Effect<ReadonlyArray<AwaitedTurn>, SqlError>
    /** Gives those who wait for this turn, once. Call it in the transaction that tells them. */
    readonly take: (thread: ThreadId, turn: TurnId) => Effect.Effect<ReadonlyArray<AwaitedTurn>, SqlError>
  }
>() {}

const awaitedRows = rowsOf(AwaitedTurn)

export const layer: Layer.Layer<AwaitedTurns, never, SqlClient.SqlClient> = Layer.effect(
  AwaitedTurns,
  Effect.map(SqlClient.SqlClient, (sql) => {
    const columns = sql.literal("thread, turn, surface, message_id AS messageId")
    return AwaitedTurns.of({
      add: ({ thread, turn, surface, messageId }) =>
        Effect.asVoid(sql`
          INSERT INTO awaited_turns (thread, turn, surface, message_id) VALUES (${thread}, ${turn}, ${surface}, ${messageId})
          ON CONFLICT DO UPDATE SET message_id = excluded.message_id WHERE excluded.message_id IS NOT NULL`),
      inThread: (thread) =>
        awaitedRows(sql`SELECT ${columns} FROM awaited_turns WHERE thread = ${thread} AND NOT told`),
      inAssistant: (assistant) =>
        awaitedRows(sql`
          SELECT ${columns} FROM awaited_turns JOIN threads ON id = thread WHERE NOT told AND assistant = ${assistant}`),
      take: (thread, turn) =>
        Effect.zipRight(
          sql`DELETE FROM awaited_turns WHERE thread = ${thread} AND told AND turn <> ${turn}`,
          awaitedRows(sql`
            UPDATE awaited_turns SET told = 1 WHERE thread = ${thread} AND turn = ${turn} AND NOT told
            RETURNING ${columns}`),
        ),
    })
  }),
)
