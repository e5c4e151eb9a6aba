/** Shows two tasks or two projects as one, to their owner alone. No grant, route or team's listing is touched. */
import * as SqlClient from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ProjectId, TaskId, type UserId } from "../../domain/recordIds.ts"
import { NotFound } from "../../protocol/errors.ts"
import { firstRowOf, rowsOf } from "../../sql/rows.ts"
import { amendListings, removeListings } from "./listings.ts"
import { relist } from "./relist.ts"
import type { Query } from "./scopes.ts"

const Part = Schema.Struct({ task: TaskId, head: TaskId, project: ProjectId })
type Part = typeof Part.Type

const taskRows = rowsOf(Part)
const projectRow = firstRowOf(Schema.Struct({ head: ProjectId }))

/** The task and those linked with it, each with the project that it is shown under. */
const partsOf: (owner: UserId, task: TaskId) => Query<readonly [Part, ...Array<Part>], NotFound> = Effect.fnUntraced(
  function* (owner, task) {
    const sql = yield* SqlClient.SqlClient
    const [head, ...others] = yield* taskRows(sql`
      SELECT t.id AS task, t.head, p.head AS project FROM tasks t JOIN projects p ON p.owner = t.owner AND p.id = t.project
      WHERE t.head = (SELECT head FROM tasks WHERE id = ${task} AND owner = ${owner}) AND deleted_seq IS NULL
      ORDER BY t.id <> t.head`)
    return head === undefined ? yield* new NotFound({ what: "task" }) : [head, ...others]
  },
)

const showAsOne = (author: UserId, { task, project }: Part): Query<void> =>
  Effect.flatMap(SqlClient.SqlClient, (sql) =>
    relist(author, { task, author, project }, sql`task IN (SELECT id FROM tasks WHERE head = ${task})`),
  )

export const linkTasks: (owner: UserId, task: TaskId, other: TaskId) => Query<void, NotFound> = Effect.fnUntraced(
  function* (owner, task, other) {
    const sql = yield* SqlClient.SqlClient
    const [[kept], [absorbed]] = [yield* partsOf(owner, task), yield* partsOf(owner, other)]
    if (kept.head === absorbed.head) return
    yield* sql`UPDATE tasks SET head = ${kept.head} WHERE head = ${absorbed.head}`
    yield* removeListings(owner, sql`task = ${absorbed.head}`)
    yield* showAsOne(owner, kept)
  },
)

export const unlinkTask: (owner: UserId, task: TaskId) => Query<void, NotFound> = Effect.fnUntraced(
  function* (owner, task) {
    const sql = yield* SqlClient.SqlClient
    const parts = yield* partsOf(owner, task)
    if (parts.length === 1) return
    yield* sql`UPDATE tasks SET head = id WHERE head = ${parts[0].head}`
    for (const part of parts) yield* showAsOne(owner, part)
  },
)

const headOf: (owner: UserId, project: ProjectId) => Query<ProjectId, NotFound> = Effect.fnUntraced(
  function* (owner, project) {
    const sql = yield* SqlClient.SqlClient
    const row = yield* projectRow(sql`SELECT head FROM projects WHERE owner = ${owner} AND id = ${project}`)
    return row?.head ?? (yield* new NotFound({ what: "project" }))
  },
)

/** Takes `project` and those linked with it under `head`, or with no `head` apart again. */
export const linkProject: (owner: UserId, project: ProjectId, head: ProjectId | undefined) => Query<void, NotFound> =
  Effect.fnUntraced(function* (owner, project, head) {
    const sql = yield* SqlClient.SqlClient
    const before = yield* headOf(owner, project)
    const after = head === undefined ? sql`id` : sql`${yield* headOf(owner, head)}`
    yield* sql`UPDATE projects SET head = ${after} WHERE owner = ${owner} AND head = ${before}`
    yield* amendListings(
      owner,
      sql`project = ${before}`,
      sql`project = (
        SELECT p.head FROM tasks t JOIN projects p ON p.owner = t.owner AND p.id = t.project WHERE t.id = listings.task)`,
    )
  })
