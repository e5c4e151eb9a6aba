import * as SqlClient from "@effect/sql/SqlClient"
import type { ConfigError } from "effect/ConfigError"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { join } from "node:path"
import type { DatabaseTooNew, DatabaseUnreadable } from "./errors.ts"
import { feishu } from "./local/feishu.ts"
import { record } from "./local/record.ts"
import { threads } from "./local/threads.ts"
import { allyHome } from "./home.ts"
import { migrate, type Migrations } from "./migrate.ts"
import { openSqlite } from "./sqlite.ts"

const migrations: Migrations = { "1_threads": threads, "2_feishu": feishu, "3_record": record }

export const migrateWithBackup = (file: string, all: Migrations): ReturnType<typeof migrate> =>
  migrate(file, all, (version) =>
    Effect.flatMap(
      Effect.promise(() => import("./localBackups.ts")),
      ({ backUpVersion }) => backUpVersion(file, version),
    ),
  )

/** The only state that the CLI and the host share. */
export const layer: Layer.Layer<SqlClient.SqlClient, DatabaseUnreadable | DatabaseTooNew | ConfigError> = Layer.scoped(
  SqlClient.SqlClient,
  Effect.gen(function* () {
    const file = join(yield* allyHome, "ally.db")
    const sql = yield* openSqlite(file)
    yield* Effect.provideService(migrateWithBackup(file, migrations), SqlClient.SqlClient, sql)
    return sql
  }),
)
