/** Which project a folder is in. It reads git's files itself, since a backlog would start git thousands of times. */
import type { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { existsSync, readFileSync, realpathSync } from "node:fs"
import { basename, dirname, join, resolve } from "node:path"
import { randomId } from "../../domain/digest.ts"
import { asLabel } from "../../domain/naming.ts"
import { ProjectId } from "../../domain/recordIds.ts"
import { firstRowOf } from "../../sql/rows.ts"

export interface Place {
  /** The folder that was asked about, with links resolved. */
  readonly folder: string
  readonly exists: boolean
  /** The project's identity on this machine: git's common directory, which worktrees share, or else the folder. */
  readonly path: string
  readonly alias: string
  readonly branch: string | null
}

const realPath = Option.liftThrowable((path: string) => realpathSync.native(path))
const read = Option.liftThrowable((file: string) => readFileSync(file, "utf8").trim())
const textOf = (file: string): string => Option.getOrElse(read(file), () => "")

const gitDirectoryOf = (folder: string): string | undefined => {
  const pointer = /^gitdir: (.+)/.exec(textOf(join(folder, ".git")))?.[1]
  const directory = resolve(folder, pointer ?? ".git")
  if (existsSync(join(directory, "HEAD"))) return directory
  return dirname(folder) === folder ? undefined : gitDirectoryOf(dirname(folder))
}

/** A submodule's git directory lies in its parent's, and names the folder that it belongs to. */
const besideItsWork = (common: string): string => {
  if (basename(common) === ".git") return common
  const work = /^\s*worktree = "?(.+?)"?$/m.exec(textOf(join(common, "config")))?.[1]
  return work === undefined ? common : resolve(common, work, ".git")
}

/** The folder that people know a project by. */
export const folderOfProject = (path: string): string => (basename(path) === ".git" ? dirname(path) : path)

export const locateProject = (given: string): Place => {
  const real = realPath(given)
  const folder = Option.getOrElse(real, () => resolve(given))
  const git = Option.isSome(real) ? gitDirectoryOf(folder) : undefined
  const common = git === undefined ? folder : besideItsWork(resolve(git, textOf(join(git, "commondir"))))
  const path = Option.getOrElse(realPath(common), () => common)
  // No branch begins with a dot. A repository that keeps its references in a table has such a name in HEAD.
  const branch = git && /^ref: refs\/heads\/([^.].*)/.exec(textOf(join(git, "HEAD")))?.[1]
  const alias = asLabel(basename(folderOfProject(path)).replace(/\.git$/, "")) || "project"
  return { folder, exists: Option.isSome(real), path, alias, branch: (branch && asLabel(branch)) || null }
}

const idRow = firstRowOf(Schema.Struct({ id: ProjectId }))

/** The project's key, made up now if it has none. Call it in a transaction. */
export const projectAt: (sql: SqlClient, place: Place) => Effect.Effect<ProjectId, SqlError> = Effect.fnUntraced(
  function* (sql: SqlClient, { path, alias }: Place) {
    const known = yield* idRow(sql`SELECT id FROM projects WHERE path = ${path}`)
    if (known !== undefined) return known.id
    const id = ProjectId.make(randomId())
    yield* sql`INSERT INTO projects (id, path, alias) VALUES (${id}, ${path}, ${alias})`
    return id
  },
)
