/** Changes that an owner makes to their own tasks and projects. Each runs under the owner's lock. */
import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type ProjectId, TaskId, type UserId } from "../../domain/recordIds.ts"
import { NotFound } from "../../protocol/errors.ts"
import { firstRowOf, rowsOf } from "../../sql/rows.ts"
import { SearchIndex } from "../SearchIndex.ts"
import { unshareTasks } from "./endShares.ts"
import { lockTeamsOf } from "./grants.ts"
import { amendListings, removeListings } from "./listings.ts"
import { teamsOf } from "./members.ts"
import { advance, type Query } from "./scopes.ts"

const idRows = rowsOf(Schema.Struct({ id: TaskId }))
const bytesRow = firstRowOf(Schema.Struct({ bytes: Schema.NullOr(Schema.Number) }))

/**
 * The owner's task and those linked with it. A task that is unknown here gets a row, so that what is decided about it
 * holds for events still on their way. Another account's task gives nothing, and no sign that it exists.
 */
const claimTask: (owner: UserId, task: TaskId) => Query<ReadonlyArray<TaskId>> = Effect.fnUntraced(
  function* (owner, task) {
    const sql = yield* SqlClient.SqlClient
    yield* sql`INSERT INTO tasks (id, owner, head) VALUES (${task}, ${owner}, ${task}) ON CONFLICT DO NOTHING`
    const rows = yield* idRows(sql`
      SELECT id FROM tasks WHERE head = (SELECT head FROM tasks WHERE id = ${task} AND owner = ${owner})`)
    return rows.map(({ id }) => id)
  },
)

export const revokeTask: (owner: UserId, task: TaskId) => Query<void> = Effect.fnUntraced(function* (owner, task) {
  yield* unshareTasks(owner, yield* claimTask(owner, task), "revoked")
})

/** Removes the task's text everywhere, and leaves its row as a tombstone. */
export const deleteTask: (
  owner: UserId,
  task: TaskId,
) => Effect.Effect<void, SqlError, SqlClient.SqlClient | SearchIndex> = Effect.fnUntraced(function* (owner, task) {
  const sql = yield* SqlClient.SqlClient
  const index = yield* SearchIndex
  const ids = yield* claimTask(owner, task)
  yield* unshareTasks(owner, ids, "deleted")
  yield* removeListings(owner, sql.in("task", ids))
  for (const id of ids) yield* index.forget(id)
  const freed = yield* bytesRow(sql`SELECT sum(bytes) AS bytes FROM events WHERE ${sql.in("task", ids)}`)
  yield* sql`DELETE FROM events WHERE ${sql.in("task", ids)}`
  const seq = yield* advance(owner, 1, -(freed?.bytes ?? 0))
  yield* sql`UPDATE grants SET branch = NULL WHERE ${sql.in("task", ids)}`
  yield* sql`UPDATE tasks SET branch = NULL, deleted_seq = ${seq} WHERE ${sql.in("id", ids)} AND deleted_seq IS NULL`
})

export const renameProject: (owner: UserId, project: ProjectId, alias: string) => Query<void, NotFound> =
  Effect.fnUntraced(function* (owner, project, alias) {
    const sql = yield* SqlClient.SqlClient
    const renamed =
      yield* sql`UPDATE projects SET alias = ${alias} WHERE owner = ${owner} AND id = ${project} RETURNING id`
    if (renamed.length === 0) return yield* new NotFound({ what: "project" })
    yield* lockTeamsOf(owner)
    for (const scope of [owner, ...(yield* teamsOf(owner)).map(({ id }) => id)]) {
      yield* amendListings(scope, sql`author = ${owner} AND project = ${project}`)
    }
  })
