import * as SqlClient from "@effect/sql/SqlClient"
import type { Fragment } from "@effect/sql/Statement"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { EventKind } from "../../domain/event.ts"
import { summarize, type TaskSummary } from "../../domain/taskSummary.ts"
import { rowsOf } from "../../sql/rows.ts"
import { type Listing, putListings, removeListings } from "./listings.ts"
import type { Query } from "./scopes.ts"

/** More than enough of a text for its first line. */
export const OPENING_CHARACTERS = 2000

const eventRows = rowsOf(
  Schema.Struct({
    turnOrder: Schema.Number,
    position: Schema.Number,
    kind: EventKind,
    text: Schema.String,
    receivedAt: Schema.Number,
  }),
)

/** What the events that fit `where` add up to. There is no summary if there are none. */
export const summaryOf: (
  where: Fragment,
) => Query<{ readonly summary: TaskSummary | undefined; readonly activeAt: number }> = Effect.fnUntraced(
  function* (where) {
    const sql = yield* SqlClient.SqlClient
    const events = yield* eventRows(sql`
      SELECT turn_order, position, kind, substr(text, 1, ${OPENING_CHARACTERS}) AS text, received_at
      FROM events WHERE ${where}`)
    return {
      summary: events.reduce<TaskSummary | undefined>(summarize, undefined),
      activeAt: events.reduce((latest, { receivedAt }) => Math.max(latest, receivedAt), 0),
    }
  },
)

/** Makes a locked scope's listing anew, from the events that fit `where` and no others. */
export const relist: (
  scope: string,
  listing: Pick<Listing, "task" | "author" | "project">,
  where: Fragment,
) => Query<void> = Effect.fnUntraced(function* (scope, listing, where) {
  const sql = yield* SqlClient.SqlClient
  const { summary, activeAt } = yield* summaryOf(where)
  yield* summary === undefined
    ? removeListings(scope, sql`task = ${listing.task}`)
    : putListings(scope, [{ ...listing, summary, activeAt }])
})
