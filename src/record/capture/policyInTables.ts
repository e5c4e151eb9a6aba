import type { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ProjectId, RouteId, TaskId } from "../../domain/recordIds.ts"
import { CapturePolicy, isExcluded } from "../../domain/stamping.ts"
import { firstRowOf, Flag, rowsOf } from "../../sql/rows.ts"
import { folderOfProject } from "./locateProject.ts"

const accountRow = firstRowOf(CapturePolicy.fields.account)
const homeRows = rowsOf(CapturePolicy.fields.homes.value)
const routeRows = rowsOf(Schema.Struct({ id: RouteId, project: ProjectId, current: Flag }))
const taskRows = rowsOf(Schema.Struct({ id: TaskId }))
const subjectRows = rowsOf(
  Schema.Struct({ id: Schema.String, path: Schema.NullOr(Schema.String), excluded: Flag, epoch: Schema.Number }),
)

const projectRows = rowsOf(Schema.Struct({ id: ProjectId, path: Schema.String, excluded: Flag }))

export interface ProjectExclusions {
  readonly exclusions: Pick<CapturePolicy, "excluded" | "excludedFolders">
  /** Those that are excluded, or lie in a folder that is. */
  readonly projects: ReadonlyArray<ProjectId>
}

/** The part of the policy that is about projects, which is quick to read however many tasks there are. */
export const exclusionsInTables = (sql: SqlClient): Effect.Effect<ProjectExclusions, SqlError> =>
  Effect.map(projectRows(sql`SELECT id, path, excluded FROM projects`), (all) => {
    const named = all.filter(({ excluded }) => excluded)
    const exclusions = {
      excluded: named.map(({ id }) => id),
      excludedFolders: named.map(({ path }) => folderOfProject(path)),
    }
    const projects = all.flatMap(({ id, path }) => (isExcluded(exclusions, [id], folderOfProject(path)) ? id : []))
    return { exclusions, projects }
  })

/** The policy in force now. */
export const policyInTables: (sql: SqlClient) => Effect.Effect<CapturePolicy, SqlError> = Effect.fn("policyInTables")(
  function* (sql: SqlClient) {
    const account = yield* accountRow(
      sql`SELECT id, device, device_epoch AS deviceEpoch, halt FROM accounts WHERE active AND token NOT NULL`,
    )
    const subjects = yield* subjectRows(sql`
      SELECT id, path, excluded, epoch FROM projects WHERE epoch > 0
      UNION ALL SELECT id, NULL, excluded, epoch FROM tasks WHERE epoch > 0`)
    const excluded = subjects.filter((subject) => subject.excluded)
    return {
      account: account ?? null,
      routes: yield* routeRows(sql`SELECT id, project, current FROM routes WHERE account = ${account?.id ?? null}`),
      unsharedTasks: (yield* taskRows(sql`SELECT id FROM tasks WHERE unshared`)).map(({ id }) => id),
      epochs: Object.fromEntries(subjects.map(({ id, epoch }) => [id, epoch])),
      excluded: excluded.map(({ id }) => id),
      excludedFolders: excluded.flatMap(({ path }) => (path === null ? [] : folderOfProject(path))),
      homes: yield* homeRows(sql`SELECT path, since FROM recorded_homes`),
    }
  },
)
