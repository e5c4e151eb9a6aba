import Sqlite from "better-sqlite3"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { join } from "node:path"

const decodeIds = Schema.decodeUnknownSync(Schema.Array(Schema.String))

/**
 * The ids of the threads begun in `folders`, from Codex's own index, so that a list needs no app-server. The index is
 * private to Codex: this feeds a hint only, and is empty when the index is missing or has another form.
 */
export const indexedThreadIds = (home: string, folders: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<string>> =>
  Effect.acquireUseRelease(
    Effect.try(() => new Sqlite(join(home, "state_5.sqlite"), { readonly: true, timeout: 200 })),
    (index) =>
      Effect.try(() =>
        index
          .prepare(
            `SELECT id FROM threads WHERE cwd IN (SELECT value FROM json_each(?))
             AND archived = 0 AND preview <> '' AND source NOT LIKE '%subagent%'`,
          )
          .pluck()
          .all(JSON.stringify(folders)),
      ),
    (index) => Effect.sync(() => index.close()),
  ).pipe(
    Effect.map((ids) => decodeIds(ids)),
    Effect.orElseSucceed(() => []),
  )
