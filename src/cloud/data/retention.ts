/** Removes events that have been stored too long. It leaves no tombstone, so an old task can go on. */
import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import type { Fragment } from "@effect/sql/Statement"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { TaskId, UserId } from "../../domain/recordIds.ts"
import { rowsOf } from "../../sql/rows.ts"
import { grantsOf, lockTeamsOf } from "../repo/grants.ts"
import { amendListings, removeListings } from "../repo/listings.ts"
import { summaryOf } from "../repo/relist.ts"
import { advance, inScope, type Query } from "../repo/scopes.ts"
import { SearchIndex } from "../SearchIndex.ts"

const EVENTS_PER_BATCH = 500

const eventRows = rowsOf(Schema.Struct({ pk: Schema.Number, owner: UserId }))
const taskRows = rowsOf(Schema.Struct({ id: TaskId, head: TaskId }))
const bytesRows = rowsOf(Schema.Struct({ bytes: Schema.Number }))

/** A title or preview may have come from a removed event. The task keeps its place in the list. */
const resummarize: (scope: string, task: TaskId, events: Fragment) => Query<void> = Effect.fnUntraced(
  function* (scope, task, events) {
    const sql = yield* SqlClient.SqlClient
    const { summary } = yield* summaryOf(events)
    yield* summary === undefined
      ? removeListings(scope, sql`task = ${task}`)
      : amendListings(scope, sql`task = ${task}`, sql`summary = ${JSON.stringify(summary)}`)
  },
)

const expireOf = Effect.fnUntraced(function* (owner: UserId, pks: ReadonlyArray<number>, cutoff: number) {
  const [sql, index] = yield* Effect.all([SqlClient.SqlClient, SearchIndex])
  // Asked again under the lock, since another replica may have come first.
  const expired = sql`pk IN ${sql.in(pks)} AND received_at < ${cutoff}`
  const tasks = yield* taskRows(sql`SELECT id, head FROM tasks WHERE id IN (SELECT task FROM events WHERE ${expired})`)
  if (tasks.length === 0) return
  yield* lockTeamsOf(owner)
  for (const { id } of tasks) yield* index.forget(id)
  const removed = yield* bytesRows(sql`DELETE FROM events WHERE ${expired} RETURNING bytes`)
  yield* advance(owner, 0, -removed.reduce((sum, { bytes }) => sum + bytes, 0))

  for (const head of new Set(tasks.map((task) => task.head))) {
    yield* resummarize(owner, head, sql`task IN (SELECT id FROM tasks WHERE head = ${head})`)
  }
  for (const { task, team, epoch, state } of yield* grantsOf(tasks.map(({ id }) => id))) {
    if (state === "live") yield* resummarize(team, task, sql`task = ${task} AND grant_epoch = ${epoch}`)
  }
})

/** Removes a batch of the events that arrived before `cutoff`, and says whether there were any. */
export const expireSome: (cutoff: number) => Effect.Effect<boolean, SqlError, SqlClient.SqlClient | SearchIndex> =
  Effect.fnUntraced(function* (cutoff) {
    const sql = yield* SqlClient.SqlClient
    const oldest = yield* eventRows(sql`
      SELECT pk, (SELECT owner FROM tasks WHERE id = task) AS owner FROM events
      WHERE received_at < ${cutoff} ORDER BY received_at LIMIT ${EVENTS_PER_BATCH}`)
    for (const own of Object.values(Arr.groupBy(oldest, ({ owner }) => owner))) {
      const [{ owner }, pks] = [own[0], own.map(({ pk }) => pk)]
      yield* inScope(owner, () => expireOf(owner, pks, cutoff))
    }
    return oldest.length > 0
  })
