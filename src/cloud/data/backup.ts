import * as Effect from "effect/Effect"
import { existsSync, statSync } from "node:fs"
import { isPostgres, nameOf } from "../ServerDatabase.ts"
import { draft, publish, withFile, writing } from "../../sql/snapshot.ts"
import { markFile } from "../../sql/standing.ts"
import { BackupExists, type DataJob, UsePostgresTools } from "./errors.ts"
import { requireServerDatabase } from "./existing.ts"

/** Copies a SQLite database as it is, unmigrated and whether or not a server runs on it. Gives the backup's size. */
export const backUp: (database: string, file: string) => DataJob<number> = Effect.fn("backUp")(function* (
  database,
  file,
) {
  if (isPostgres(database)) return yield* new UsePostgresTools({ job: "backup", database: nameOf(database) })
  yield* requireServerDatabase(database)
  if (existsSync(file)) return yield* new BackupExists({ file })
  const partial = yield* draft(database, file)
  yield* writing(file, () => withFile(partial, (copy) => copy.exec(markFile("backup"))))
  yield* publish(partial, file)
  return statSync(file).size
}, Effect.scoped)
