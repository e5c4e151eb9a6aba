import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { resolve } from "node:path"
import { isInside } from "../domain/assistant.ts"
import { WorkspaceMissing } from "../domain/errors.ts"
import type { ProjectId, TaskId } from "../domain/recordIds.ts"
import type { Intent } from "../protocol/uploads.ts"
import { firstRowOf, rowsOf } from "../sql/rows.ts"
import { folderOfProject, locateProject, projectAt } from "./capture/locateProject.ts"
import { exclusionsInTables, policyInTables } from "./capture/policyInTables.ts"
import { Spool, type SpoolUnusable } from "./Spool.ts"

/** A project that is named by a folder in it need not have been seen yet. */
export type Subject = { readonly task: TaskId } | { readonly project: ProjectId } | { readonly folder: string }

export interface Exclusion {
  readonly id: string
  /** The project's folder, or null for a task. */
  readonly folder: string | null
  /** The excluded folder that the subject lies in, which keeps it out whatever is said of the subject itself. */
  readonly within: string | null
}

type Change = (subject: Subject) => Effect.Effect<Exclusion, WorkspaceMissing | SpoolUnusable | SqlError>

/** Projects and tasks of which nothing is captured. */
export class Exclusions extends Context.Tag("ally/Exclusions")<
  Exclusions,
  {
    /** Drops its events from now on, and has each server refuse those that are still queued. */
    readonly exclude: Change
    /** Captures its later events again. Nothing from in between comes back. */
    readonly include: Change
  }
>() {}

const epochRows = rowsOf(Schema.Struct({ id: Schema.String, epoch: Schema.Number }))
const pathRow = firstRowOf(Schema.Struct({ path: Schema.String }))

export const make: Effect.Effect<Exclusions["Type"], never, SqlClient.SqlClient | Spool> = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient
  const spool = yield* Spool

  const find = Effect.fnUntraced(function* (subject: Subject) {
    if ("task" in subject) {
      const row = yield* pathRow(
        sql`SELECT path FROM projects JOIN tasks t ON t.project = projects.id WHERE t.id = ${subject.task}`,
      )
      return { table: "tasks", id: subject.task, folder: null, lies: row?.path ?? "" }
    }
    if ("project" in subject) {
      const row = yield* pathRow(sql`SELECT path FROM projects WHERE id = ${subject.project}`)
      const folder = folderOfProject(row?.path ?? "")
      return { table: "projects", id: subject.project, folder, lies: folder }
    }
    const place = locateProject(subject.folder)
    const known = yield* pathRow(sql`SELECT path FROM projects WHERE path IN (${place.path}, ${`${place.path}/.git`})`)
    // A mistyped folder must not look like an exclusion that took.
    if (!place.exists && known === undefined) return yield* new WorkspaceMissing({ workspace: resolve(subject.folder) })
    const id = yield* projectAt(sql, place.exists ? place : { ...place, ...known })
    return { table: "projects", id, folder: folderOfProject(place.path), lies: place.folder }
  })

  const exclude = Effect.fn("Exclusions.exclude")(function* (subject: Subject) {
    const { table, id, folder } = yield* find(subject)
    const before = yield* exclusionsInTables(sql)
    const named = yield* sql`UPDATE ${sql(table)} SET excluded = 1 WHERE id = ${id} AND NOT excluded RETURNING id`
    // What waits in the projects below a folder is held back with it.
    const below = (yield* exclusionsInTables(sql)).projects.filter((project) => !before.projects.includes(project))
    const raised = yield* epochRows(sql`
      UPDATE ${sql(table)} SET epoch = epoch + 1 WHERE ${sql.in("id", named.length > 0 ? [id, ...below] : [])} RETURNING id, epoch`)
    for (const { id: subject, epoch } of raised) {
      const intent: Intent = { kind: "exclude", subject, epoch }
      yield* sql`INSERT INTO intents (account, intent) SELECT id, ${JSON.stringify(intent)} FROM accounts WHERE device NOT NULL`
    }
    return { id, folder, within: null }
  }, spool.changePolicy)

  const include = Effect.fn("Exclusions.include")(function* (subject: Subject) {
    const { table, id, folder, lies } = yield* find(subject)
    yield* sql`UPDATE ${sql(table)} SET excluded = 0 WHERE id = ${id}`
    // A `git init` in a folder or above it makes a second project of it, and either may be the one that was excluded.
    if (folder !== null)
      yield* sql`UPDATE projects SET excluded = 0 WHERE ${sql.in("path", [folder, `${folder}/.git`, lies])}`
    const { excludedFolders } = yield* policyInTables(sql)
    return { id, folder, within: excludedFolders.find((excluded) => isInside(lies, excluded)) ?? null }
  }, spool.changePolicy)

  return { exclude, include }
})

export const layer: Layer.Layer<Exclusions, never, SqlClient.SqlClient | Spool> = Layer.effect(Exclusions, make)
