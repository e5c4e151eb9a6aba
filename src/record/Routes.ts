import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { WorkspaceMissing } from "../domain/errors.ts"
import { ProjectId } from "../domain/recordIds.ts"
import { isExcluded } from "../domain/stamping.ts"
import { TeamName } from "../protocol/teams.ts"
import type { Intent } from "../protocol/uploads.ts"
import { rowsOf } from "../sql/rows.ts"
import type { Account } from "./Accounts.ts"
import { Intents } from "./Intents.ts"
import { folderOfProject, locateProject, projectAt } from "./capture/locateProject.ts"
import { policyInTables } from "./capture/policyInTables.ts"
import { Spool, type SpoolUnusable } from "./Spool.ts"

export interface LocalProject {
  readonly id: ProjectId
  readonly alias: string
  readonly folder: string
  readonly excluded: boolean
  /** Where its new tasks go for the active account. Null is private. */
  readonly team: TeamName | null
}

export class NothingRecorded extends Schema.TaggedError<NothingRecorded>()("NothingRecorded", {
  folder: Schema.String,
}) {}

export type Revocation = Extract<Intent, { readonly kind: "revokeTask" | "revokeProject" }>

/** This device's projects, and where each one's new tasks go. A route begins only on the server, by a confirmed plan. */
export class Routes extends Context.Tag("ally/Routes")<
  Routes,
  {
    readonly projects: Effect.Effect<ReadonlyArray<LocalProject>, SqlError>
    /** The project that the folder is in, if this device has seen it. The folder may be gone. */
    readonly find: (folder: string) => Effect.Effect<LocalProject | undefined, SqlError>
    /** As `find`, but both projects of a folder that was seen before and after `git init`. */
    readonly allAt: (folder: string) => Effect.Effect<ReadonlyArray<ProjectId>, NothingRecorded | SqlError>
    /** The project that the folder is in, seen before or not, with the branch that is checked out there. */
    readonly meet: (
      folder: string,
    ) => Effect.Effect<LocalProject & { readonly branch: string | null }, WorkspaceMissing | SqlError>
    /** Stamps nothing more for the team from this moment, and keeps the revocation until the server confirms it. */
    readonly revoke: (account: Account, revocation: Revocation) => Effect.Effect<void, SpoolUnusable | SqlError>
  }
>() {}

const projectRows = rowsOf(
  Schema.Struct({
    id: ProjectId,
    alias: Schema.String,
    path: Schema.String,
    team: Schema.NullOr(Schema.parseJson(TeamName)),
  }),
)

type Needs = SqlClient.SqlClient | Intents | Spool

export const make: Effect.Effect<Routes["Type"], never, Needs> = Effect.gen(function* () {
  const [sql, intents, spool] = yield* Effect.all([SqlClient.SqlClient, Intents, Spool])

  const projects = Effect.gen(function* () {
    const policy = yield* policyInTables(sql)
    const rows = yield* projectRows(sql`
      SELECT id, alias, path, (
        SELECT json_object('id', team, 'name', team_name) FROM routes
        WHERE project = p.id AND current AND account = ${policy.account?.id ?? null}
      ) AS team FROM projects p ORDER BY alias, path`)
    return rows.map(({ path, ...project }): LocalProject => {
      const folder = folderOfProject(path)
      return { ...project, folder, excluded: isExcluded(policy, [project.id], folder) }
    })
  })

  const find = Effect.fn("Routes.find")(function* (typed: string) {
    const wanted = folderOfProject(locateProject(typed).path)
    // A folder that was seen before `git init` is two projects, and the repository sorts last.
    return (yield* projects).findLast(({ folder }) => folder === wanted)
  })

  const allAt = Effect.fn("Routes.allAt")(function* (typed: string) {
    const folder = folderOfProject(locateProject(typed).path)
    const found = (yield* projects).flatMap((project) => (project.folder === folder ? project.id : []))
    return found.length > 0 ? found : yield* new NothingRecorded({ folder })
  })

  const meet = Effect.fn("Routes.meet")(function* (typed: string) {
    const place = locateProject(typed)
    const id = place.exists ? yield* sql.withTransaction(projectAt(sql, place)) : undefined
    const project = (yield* projects).find((each) => each.id === id)
    return project ? { ...project, branch: place.branch } : yield* new WorkspaceMissing({ workspace: place.folder })
  })

  const revoke = Effect.fn("Routes.revoke")(function* (account: Account, revocation: Revocation) {
    yield* revocation.kind === "revokeTask"
      ? sql`UPDATE tasks SET unshared = 1 WHERE account = ${account.id} AND id = ${revocation.task}`
      : sql`DELETE FROM routes WHERE account = ${account.id} AND project = ${revocation.project}`
    yield* intents.add(account, revocation)
  }, spool.changePolicy)

  return { projects, find, allAt, meet, revoke }
})

export const layer: Layer.Layer<Routes, never, Needs> = Layer.effect(Routes, make)
