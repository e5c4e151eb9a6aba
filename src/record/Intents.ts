import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import type { TaskId } from "../domain/recordIds.ts"
import { Intent, MAX_INTENTS } from "../protocol/uploads.ts"
import { rowsOf } from "../sql/rows.ts"
import type { Account } from "./Accounts.ts"

const Waiting = Schema.Struct({ id: Schema.Number, intent: Schema.parseJson(Intent) })
export type Waiting = typeof Waiting.Type

/** What has been stopped on this device, kept until the server confirms it. */
export class Intents extends Context.Tag("ally/Intents")<
  Intents,
  {
    /** A deletion also keeps the task's events from being sent, from this moment. */
    readonly add: (account: Account, intent: Intent) => Effect.Effect<void, SqlError>
    /** The oldest unconfirmed ones, as many as one check-in holds. */
    readonly waiting: (account: Account) => Effect.Effect<ReadonlyArray<Waiting>, SqlError>
    readonly confirm: (confirmed: ReadonlyArray<Waiting>) => Effect.Effect<void, SqlError>
    /** Remembers deletions that the server has told of, wherever they were made. */
    readonly learnDeleted: (account: Account, tasks: ReadonlyArray<TaskId>) => Effect.Effect<void, SqlError>
    /** Has every known deletion and exclusion wait again, for a server that may have forgotten them. */
    readonly replay: (account: Account) => Effect.Effect<void, SqlError>
  }
>() {}

const waitingRows = rowsOf(Waiting)

export const make: Effect.Effect<Intents["Type"], never, SqlClient.SqlClient> = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient

  const markDeleted = ({ id }: Account, task: TaskId): Effect.Effect<unknown, SqlError> =>
    sql`UPDATE tasks SET deleted = 1 WHERE id = ${task} AND (account IS NULL OR account = ${id})`

  const add = Effect.fn("Intents.add")(function* (account: Account, intent: Intent) {
    yield* sql`INSERT INTO intents (account, intent) VALUES (${account.id}, ${JSON.stringify(intent)})`
    if (intent.kind === "delete") yield* markDeleted(account, intent.task)
  }, sql.withTransaction)

  const waiting = Effect.fn("Intents.waiting")(({ id }: Account) =>
    waitingRows(
      sql`SELECT id, intent FROM intents WHERE account = ${id} AND confirmed = 0 ORDER BY id LIMIT ${MAX_INTENTS}`,
    ),
  )

  const confirm = Effect.fn("Intents.confirm")(function* (confirmed: ReadonlyArray<Waiting>) {
    if (confirmed.length === 0) return
    const these = sql.in(
      "id",
      confirmed.map(({ id }) => id),
    )
    yield* sql`DELETE FROM intents WHERE ${these} AND intent ->> 'kind' NOT IN ('delete', 'exclude')`
    yield* sql`UPDATE intents SET confirmed = 1 WHERE ${these}`
  })

  const learnDeleted = Effect.fn("Intents.learnDeleted")(function* (account: Account, tasks: ReadonlyArray<TaskId>) {
    for (const task of tasks) {
      const intent = JSON.stringify({ kind: "delete", task } satisfies Intent)
      yield* sql`
        INSERT INTO intents (account, intent, confirmed) SELECT ${account.id}, ${intent}, 1 WHERE NOT EXISTS (
          SELECT 1 FROM intents WHERE account = ${account.id} AND confirmed IN (0, 1) AND intent = ${intent})`
      yield* markDeleted(account, task)
    }
  })

  const replay = Effect.fn("Intents.replay")(function* ({ id }: Account) {
    yield* sql`UPDATE intents SET confirmed = 0 WHERE account = ${id}`
  })

  return { add, waiting, confirm, learnDeleted, replay }
})

export const layer: Layer.Layer<Intents, never, SqlClient.SqlClient> = Layer.effect(Intents, make)
