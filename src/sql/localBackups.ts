import type * as SqlClient from "@effect/sql/SqlClient"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { readdirSync, rmSync } from "node:fs"
import { dirname, join } from "node:path"
import { DatabaseUnreadable, rootReason } from "./errors.ts"
import { tryLock } from "./fileLock.ts"
import { storedVersion } from "./migrate.ts"
import { draft, publish, timeStamp, writing } from "./snapshot.ts"

const KEPT = 3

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
    yield* publish(yield* draft(file, backup), backup)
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
