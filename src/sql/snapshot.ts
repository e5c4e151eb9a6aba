/** Copies of a SQLite database that are whole or absent. */
import Sqlite from "better-sqlite3"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import { randomUUID } from "node:crypto"
import { closeSync, existsSync, fsyncSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { dirname } from "node:path"
import { rootReason } from "./errors.ts"

export class CopyNotWritten extends Schema.TaggedError<CopyNotWritten>()("CopyNotWritten", {
  file: Schema.String,
  reason: Schema.String,
}) {}

export const writing = <A>(file: string, write: () => A): Effect.Effect<A, CopyNotWritten> =>
  Effect.try({ try: write, catch: (error) => new CopyNotWritten({ file, reason: rootReason(error) }) })

/** Opens an existing file as it is, without the settings of a client. */
export const withFile = <A>(file: string, use: (database: Sqlite.Database) => A): A => {
  const database = new Sqlite(file, { fileMustExist: true })
  try {
    return use(database)
  } finally {
    database.close()
  }
}

/** A private copy of one moment of `source`, beside `file` and gone with the scope. Writers are not held up. */
export const draft = (source: string, file: string): Effect.Effect<string, CopyNotWritten, Scope.Scope> =>
  Effect.acquireRelease(Effect.succeed(`${file}.${randomUUID().slice(0, 8)}.partial`), (partial) =>
    Effect.ignore(writing(file, () => rmSync(partial, { force: true }))),
  ).pipe(
    Effect.tap((partial) =>
      writing(file, () => {
        writeFileSync(partial, "", { flag: "wx", mode: 0o600 })
        withFile(source, (database) => database.prepare("VACUUM INTO ?").run(partial))
      }),
    ),
  )

const flush = (path: string): void => {
  const descriptor = openSync(path, "r")
  fsyncSync(descriptor)
  closeSync(descriptor)
}

/** Gives a draft its name, which must be free. */
export const publish = (partial: string, file: string): Effect.Effect<void, CopyNotWritten> =>
  writing(file, () => {
    flush(partial)
    // Claims the name, since a rename would overwrite, and some backup disks have no hard links.
    writeFileSync(file, "", { flag: "wx", mode: 0o600 })
    renameSync(partial, file)
    flush(dirname(file))
  })

/** Moves a database away together with its log, which SQLite would otherwise apply to the next file of that name. */
export const moveAside = (file: string, to: string): Effect.Effect<void, CopyNotWritten> =>
  writing(to, () => {
    for (const end of ["-wal", "-shm", ""]) if (existsSync(file + end)) renameSync(file + end, to + end)
  })

/** Whether another process has the database open. A damaged file has no user. */
export const isInUse = (file: string): boolean => {
  try {
    withFile(file, (database) =>
      database.exec("PRAGMA busy_timeout = 200; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT"),
    )
    return false
  } catch (error) {
    return error instanceof Sqlite.SqliteError && error.code === "SQLITE_BUSY"
  }
}

/** For a file's name. It sorts by time. */
export const timeStamp = (millis: number): string => new Date(millis).toISOString().replace(/[-:.]/g, "")
