/** An operator's own migration run, from the layers that the server uses: `npx tsx scripts/migrate.ts DATABASE`. */
import * as NodeRuntime from "@effect/platform-node/NodeRuntime"
import * as SqlClient from "@effect/sql/SqlClient"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { rowsOf } from "../src/sql/rows.ts"
import * as ServerDatabase from "../src/cloud/ServerDatabase.ts"

const usageRows = rowsOf(Schema.Struct({ name: Schema.String, usedBytes: Schema.Number }))

/** Building the layer migrates, so your own steps, like this one, see the current tables on either engine. */
const reportUsage = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient
  yield* Console.table(yield* usageRows(sql`SELECT name, used_bytes FROM users JOIN scopes USING (id) ORDER BY name`))
})

Schema.decodeUnknown(Schema.NonEmptyString.annotations({ message: () => "Name a SQLite file or a postgres:// URL" }))(
  process.argv[2] ?? "",
).pipe(
  Effect.flatMap((database) => Effect.provide(reportUsage, ServerDatabase.layer(database))),
  NodeRuntime.runMain,
)
