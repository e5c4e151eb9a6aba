/** Calls to Feishu from this computer, by app and calendar month, since the free plan has a monthly quota. */
import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { firstRowOf } from "../sql/rows.ts"

const thisMonth = Effect.map(Clock.currentTimeMillis, (now) => {
  const date = new Date(now)
  return `${date.getFullYear()}-${date.getMonth() + 1}`
})

const usageRow = firstRowOf(Schema.Struct({ calls: Schema.Number }))

export const countCall = (appId: string): Effect.Effect<void, SqlError, SqlClient.SqlClient> =>
  Effect.gen(function* () {
    const sql = yield* SqlClient.SqlClient
    yield* sql`
      INSERT INTO feishu_usage ${sql.insert({ app_id: appId, month: yield* thisMonth, calls: 1 })}
      ON CONFLICT DO UPDATE SET calls = calls + 1`
  })

export const callsThisMonth = (appId: string): Effect.Effect<number, SqlError, SqlClient.SqlClient> =>
  Effect.gen(function* () {
    const sql = yield* SqlClient.SqlClient
    const row = yield* usageRow(
      sql`SELECT calls FROM feishu_usage WHERE app_id = ${appId} AND month = ${yield* thisMonth}`,
    )
    return row?.calls ?? 0
  })
