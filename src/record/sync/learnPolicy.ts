/** Takes in the answer to a check-in. */
import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { isDeepStrictEqual } from "node:util"
import { haltAfterCheckIn } from "../../domain/syncState.ts"
import type { Policy } from "../../protocol/uploads.ts"
import { Flag, rowsOf } from "../../sql/rows.ts"
import { type Account, Accounts } from "../Accounts.ts"
import { Intents, type Waiting } from "../Intents.ts"
import { Outbox } from "../Outbox.ts"
import { Spool, type SpoolUnusable } from "../Spool.ts"

export interface Exchange {
  /** As it was when the request left. */
  readonly account: Account
  readonly sent: ReadonlyArray<Waiting>
  readonly resume: boolean
  readonly policy: Policy
}

type Needs = SqlClient.SqlClient | Accounts | Intents | Outbox | Spool

const routeRows = rowsOf(Schema.Struct({ id: Schema.String, team_name: Schema.String, current: Flag }))

/** Stops counting on what a server has confirmed or acked so far. */
export const distrust = (account: Account): Effect.Effect<void, SqlError, Intents | Outbox> =>
  Effect.flatMap(Effect.all([Intents, Outbox]), ([intents, outbox]) =>
    Effect.zipRight(intents.replay(account), outbox.doubtAcks(account)),
  )

/** Gives the account as it is afterwards. */
export const learnPolicy: (exchange: Exchange) => Effect.Effect<Account, SpoolUnusable | SqlError, Needs> = Effect.fn(
  "learnPolicy",
)(
  function* ({ account, sent, resume, policy }: Exchange) {
    const [sql, accounts, intents, spool] = yield* Effect.all([SqlClient.SqlClient, Accounts, Intents, Spool])
    const now = yield* accounts.reread(account)
    yield* intents.confirm(sent)
    if (now.device !== account.device) return now

    // A stop made while the request was under way outranks the resume that it carried, and the routes in its answer.
    const since = (yield* intents.waiting(now)).map(({ intent }) => intent)
    const pausedSince = since.some(({ kind }) => kind === "pause")
    const resumed = resume && !pausedSince && now.active && now.token !== null
    const halt = haltAfterCheckIn(now.halt, { state: policy.device.state, restored: policy.restored }, resumed)

    yield* intents.learnDeleted(now, policy.deletedTasks)
    if (halt === "restored" && now.halt !== "restored") yield* distrust(now)
    // Replayed deletions can carry a restored server past the old position, which must still be kept.
    const position = halt === "restored" ? now.position : policy.position
    if (!isDeepStrictEqual(position, now.position) || policy.device.name !== now.deviceName) {
      yield* sql`
      UPDATE accounts SET position = ${position && JSON.stringify(position)}, device_name = ${policy.device.name}
      WHERE id = ${now.id}`
    }

    if (policy.retentionDays !== now.retentionDays) {
      yield* sql`UPDATE accounts SET retention_days = ${policy.retentionDays} WHERE id = ${now.id}`
    }

    const routes = policy.routes
      .filter(({ project }) => !since.some((intent) => "project" in intent && intent.project === project))
      .toSorted((a, b) => (a.id < b.id ? -1 : 1))
    const stored = yield* routeRows(
      sql`SELECT id, team_name, current FROM routes WHERE account = ${now.id} ORDER BY id`,
    )
    // A refusal under a route that lives on says that the task's own share has ended, which the server may not list.
    const newlyUnshared = sql`
      NOT unshared AND account = ${now.id} AND id IN (
        SELECT value FROM json_each(${JSON.stringify(policy.unsharedTasks)})
        UNION SELECT task FROM events WHERE status = 'rejected' AND account = ${now.id} AND reason = 'ShareEnded'
          AND stamp ->> 'route' IN (SELECT value FROM json_each(${JSON.stringify(routes.map(({ id }) => id))})))`
    const unchanged =
      halt === now.halt &&
      policy.device.epoch === now.deviceEpoch &&
      isDeepStrictEqual(
        stored,
        routes.map(({ id, teamName, current }) => ({ id, team_name: teamName, current })),
      ) &&
      (yield* sql`SELECT 1 FROM tasks WHERE ${newlyUnshared} LIMIT 1`).length === 0

    const apply = Effect.gen(function* () {
      yield* sql`UPDATE accounts SET halt = ${halt}, device_epoch = ${policy.device.epoch} WHERE id = ${now.id}`
      yield* sql`UPDATE tasks SET unshared = 1 WHERE ${newlyUnshared}`
      yield* sql`DELETE FROM routes WHERE account = ${now.id}`
      for (const { teamName, current, ...route } of routes) {
        const row = { ...route, account: now.id, team_name: teamName, current: Number(current) }
        yield* sql`INSERT INTO routes ${sql.insert(row)}`
      }
    })
    if (!unchanged) yield* spool.adoptPolicy(apply)
    return yield* accounts.reread(now)
  },
  (learn) => Effect.flatMap(SqlClient.SqlClient, (sql) => sql.withTransaction(learn)),
)
