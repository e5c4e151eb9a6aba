import * as SqlClient from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import { existsSync } from "node:fs"
import { DatabaseUnreadable, rootReason } from "../../sql/errors.ts"
import { connect, isFile, nameOf } from "../ServerDatabase.ts"
import { withFile } from "../../sql/snapshot.ts"
import { tableNames } from "../../sql/standing.ts"
import { NoServerDatabase } from "./errors.ts"

/** Changes nothing, so that a mistyped name neither makes a database nor has tables added to another program's. */
export const requireServerDatabase: (url: string) => Effect.Effect<void, NoServerDatabase | DatabaseUnreadable> =
  Effect.fnUntraced(function* (url) {
    const database = nameOf(url)
    const unreadable = (error: unknown): DatabaseUnreadable =>
      new DatabaseUnreadable({ database, reason: rootReason(error) })
    const tables: ReadonlyArray<unknown> = isFile(url)
      ? yield* Effect.try({
          try: () =>
            existsSync(url)
              ? withFile(url, (file) => file.prepare("SELECT name FROM sqlite_master").pluck().all())
              : [],
          catch: unreadable,
        })
      : yield* Effect.provideServiceEffect(Effect.mapError(tableNames, unreadable), SqlClient.SqlClient, connect(url))
    if (!tables.includes("server") || !tables.includes("scopes")) return yield* new NoServerDatabase({ database })
  }, Effect.scoped)
