import type * as SqlClient from "@effect/sql/SqlClient"
import type { Database } from "better-sqlite3"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { readdirSync, rmSync } from "node:fs"
import { dirname, join } from "node:path"
import { DatabaseUnreadable, rootReason } from "./errors.ts"
import { tryLock } from "./fileLock.ts"
import { storedVersion } from "./migrate.ts"
import { draft, publish, timeStamp, withFile, writing } from "./snapshot.ts"

const KEPT = 3

/** A copy knows of no later exclusion, so it must upload nothing until its owner resumes. This is what `sync pause` stores. */
const pauseSync = (copy: Database): void => {
  if (copy.prepare("SELECT 1 FROM sqlite_master WHERE name = 'intents'").get() === undefined) return
  const syncing = "device NOT NULL AND coalesce(halt, '') NOT IN ('revoked', 'restored')"
  copy.exec(`
    INSERT INTO intents (account, intent) SELECT id, '{"kind":"pause"}' FROM accounts WHERE active AND ${syncing};
    UPDATE accounts SET halt = 'paused' WHERE active AND ${syncing}`)
}

/** Backs up a database that is about to leave this version. Other processes wait until the scope closes. */
export const backUpVersion = (
  file: string,
  version: number,
): Effect.Effect<void, DatabaseUnreadable, SqlClient.SqlClient | Scope.Scope> =>
  Effect.gen(function* () {
    const folder = join(dirname(file), "backups")
    yield* Effect.repeat(tryLock(join(folder, "lock")), { until: (held) => held })
    if ((yield* storedVersion) !== version) return
    const backup = join(folder, `ally-${timeStamp(yield* Clock.currentTimeMillis)}-v${version}.db`)
    const partial = yield* draft(file, backup)
    yield* writing(backup, () => withFile(partial, pauseSync))
    yield* publish(partial, backup)
    yield* writing(backup, () => {
      const named = (pattern: RegExp): Array<string> => readdirSync(folder).filter((name) => pattern.test(name))
      const surplus = named(/^ally-\w+-v\d+\.db$/)
        .sort()
        .slice(0, -KEPT)
      for (const name of [...surplus, ...named(/^ally-.*\.partial$/)]) rmSync(join(folder, name))
    })
  }).pipe(
    Effect.mapError((error) => {
      const cause = error._tag === "SqlError" ? rootReason(error) : error.reason
      return new DatabaseUnreadable({ database: file, reason: `no backup before its upgrade: ${cause}` })
    }),
  )
