/** A listing is a task as one scope sees it. Every change to one takes a number in that scope's feed. */
import * as SqlClient from "@effect/sql/SqlClient"
import type { Fragment, Statement } from "@effect/sql/Statement"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ProjectId, TaskId, UserId } from "../../domain/recordIds.ts"
import { TaskSummary } from "../../domain/taskSummary.ts"
import { insertRows, oneOf } from "../../sql/prepared.ts"
import { rowsOf } from "../../sql/rows.ts"
import { advance, type Query } from "./scopes.ts"

export const StoredSummary: Schema.Schema<TaskSummary, string> = Schema.parseJson(TaskSummary)

export const Listing = Schema.Struct({
  task: TaskId,
  author: UserId,
  project: ProjectId,
  summary: StoredSummary,
  activeAt: Schema.Number,
})
export type Listing = typeof Listing.Type

const listingRows = rowsOf(Listing)

export const listingsOf = (scope: string, tasks: ReadonlyArray<TaskId>): Query<ReadonlyArray<Listing>> =>
  Effect.flatMap(SqlClient.SqlClient, (sql) =>
    tasks.length === 0
      ? Effect.succeed([])
      : listingRows(sql`
          SELECT task, author, project, summary, active_at FROM listings
          WHERE scope = ${scope} AND task ${oneOf(sql, tasks)} AND summary IS NOT NULL`),
  )

/** Stores listings as the scope's latest activity, the last one on top, under the numbers that end at `last`. */
export const listingsUpsert = (
  sql: SqlClient.SqlClient,
  scope: string,
  listings: ReadonlyArray<Listing>,
  last: number,
): Statement<unknown> => {
  const rows = listings.map(({ task, author, project, summary, activeAt }, index) => {
    const seq = last - listings.length + index + 1
    const stored = JSON.stringify(summary)
    return { scope, task, author, project, summary: stored, active_at: activeAt, activity_seq: seq, change_seq: seq }
  })
  return sql`
      INSERT INTO listings ${insertRows(sql, rows)}
      ON CONFLICT (scope, task) DO UPDATE SET project = excluded.project, summary = excluded.summary,
        active_at = excluded.active_at, activity_seq = excluded.activity_seq, change_seq = excluded.change_seq`
}

/** Takes numbers from the scope's counter, and stores the listings under them. */
export const putListings: (scope: string, listings: ReadonlyArray<Listing>) => Query<void> = Effect.fnUntraced(
  function* (scope, listings) {
    yield* listingsUpsert(yield* SqlClient.SqlClient, scope, listings, yield* advance(scope, listings.length))
  },
)

const countRows = rowsOf(Schema.Struct({ task: TaskId }))

/** Changes the scope's listings that fit `where` without counting as activity, and tells the feed. */
export const amendListings: (scope: string, where: Fragment, set?: Fragment) => Query<void> = Effect.fnUntraced(
  function* (scope, where, set) {
    const sql = yield* SqlClient.SqlClient
    const changed = yield* countRows(sql`
      UPDATE listings SET ${set === undefined ? sql`` : sql`${set},`}
        change_seq = (SELECT seq FROM scopes WHERE id = ${scope}) + picked.place
      FROM (
        SELECT task AS picked_task, row_number() OVER (ORDER BY activity_seq) AS place FROM listings
        WHERE scope = ${scope} AND summary IS NOT NULL AND ${where}
      ) AS picked
      WHERE scope = ${scope} AND task = picked.picked_task RETURNING task`)
    // Even with no listing to change, the counter marks that something happened, which a restore would undo.
    yield* advance(scope, changed.length + 1)
  },
)

/** `active_at` becomes the time of the removal, by which the feed is pruned. */
export const removeListings = (scope: string, where: Fragment): Query<void> =>
  Effect.flatMap(Effect.all([SqlClient.SqlClient, Clock.currentTimeMillis]), ([sql, now]) =>
    amendListings(scope, where, sql`summary = NULL, active_at = ${now}`),
  )
