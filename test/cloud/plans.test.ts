import * as SqlClient from "@effect/sql/SqlClient"
import * as Statement from "@effect/sql/Statement"
import * as Effect from "effect/Effect"
import { expect, test } from "vitest"
import { cursorsWith } from "../../src/cloud/repo/cursors.ts"
import { readTasks } from "../../src/cloud/repo/reads.ts"
import { Visibility } from "../../src/cloud/repo/Visibility.ts"
import * as ServerDatabase from "../../src/cloud/ServerDatabase.ts"
import { TeamId, UserId } from "../../src/domain/recordIds.ts"
import { engines, freshDatabase } from "../support/postgres.ts"

const [author, team] = [UserId.make("author"), TeamId.make("team")]
const mark = { rank: [0], kind: "prompt", line: "a line of some length ".repeat(5) }
const summary = JSON.stringify({ eventCount: 1, first: mark, last: mark })

const fill = Effect.fnUntraced(function* (tasks: number) {
  const sql = yield* SqlClient.SqlClient
  for (const table of ["tasks", "grants", "listings"])
    yield* sql`ALTER TABLE ${sql(table)} SET (autovacuum_enabled = off)`
  const each = sql`FROM generate_series(1, ${tasks}::integer) n`
  yield* sql`INSERT INTO scopes (id) VALUES (${author}), (${team})`
  yield* sql`INSERT INTO memberships VALUES (${team}, ${author}, 'owner', 1)`
  yield* sql`INSERT INTO tasks (id, owner, head) SELECT md5(n::text), ${author}, md5(n::text) ${each}`
  yield* sql`INSERT INTO grants SELECT md5(n::text), ${author}, ${team}, 1, 'route', 'live', 'device', 'project' ${each}`
  for (const scope of [author, team])
    yield* sql`INSERT INTO listings SELECT ${scope}, md5(n::text), ${author}, 'project', ${summary}, 0, n, n ${each}`
})

/** The most rows that any step of the first page's query handles. */
const rowsForFirstPage = Effect.fnUntraced(function* (scope: TeamId | undefined) {
  const sql = yield* SqlClient.SqlClient
  const view = yield* Visibility.of(author, scope)
  const statements: Array<Statement.Statement<unknown>> = []
  const noteOnly = Statement.withTransformer((statement) =>
    Effect.sync(() => (statements.push(statement), sql`SELECT 1 WHERE FALSE`)),
  )
  yield* noteOnly(readTasks(view, cursorsWith(Buffer.alloc(32)), {}))
  const plan = (yield* sql`EXPLAIN (ANALYZE, TIMING OFF) ${statements[0]}`.values).join("\n")
  return Math.max(...Array.from(plan.matchAll(/(?:actual rows|loops)=(\d+)/g), ([, count]) => Number(count)))
})

test.each(engines.filter((engine) => engine === "postgres"))(
  "%s reads one page of tasks for the first page, before it has statistics",
  async (engine) => {
    const { url, drop } = await freshDatabase(engine)
    const rows = Effect.zipRight(fill(10_000), Effect.forEach([undefined, team], rowsForFirstPage))
    expect(await Effect.runPromise(Effect.provide(rows, ServerDatabase.layer(url))).finally(drop)).toEqual([51, 51])
  },
)
