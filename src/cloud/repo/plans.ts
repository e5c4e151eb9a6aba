/** Consent in two steps. A plan is confirmed once, by its author, unaltered, and soon after it was shown. */
import * as SqlClient from "@effect/sql/SqlClient"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { digest, randomId } from "../../domain/digest.ts"
import { EventKind } from "../../domain/event.ts"
import { CollectorId, PlanId, type UserId } from "../../domain/recordIds.ts"
import { NotFound, PlanRefused } from "../../protocol/errors.ts"
import { type Confirmed, type Plan, type PlanRequest, POLICY_VERSION, type Terms } from "../../protocol/plans.ts"
import type { Caller } from "../../protocol/SyncApi.ts"
import { firstRowOf, Flag } from "../../sql/rows.ts"
import { enrol, secretHash } from "./devices.ts"
import type { Query } from "./scopes.ts"

const LIFETIME_MILLIS = 15 * 60 * 1000

/** What confirming will do, fixed when the plan is prepared. */
const Action = Schema.Union(
  Schema.Struct({
    kind: Schema.Literal("sync"),
    collector: CollectorId,
    secretHash: Schema.String,
    deviceName: Schema.String,
  }),
)
type Action = typeof Action.Type

const nameRow = firstRowOf(Schema.Struct({ name: Schema.String }))
const planRow = firstRowOf(
  Schema.Struct({
    hash: Schema.String,
    body: Schema.parseJson(Schema.Struct({ action: Action, policyVersion: Schema.Number })),
    expiresAt: Schema.Number,
    spent: Flag,
  }),
)

export const preparePlan: (owner: UserId, request: PlanRequest) => Query<Plan, NotFound> = Effect.fnUntraced(function* (
  owner,
  { kind, collector, secret, deviceName },
) {
  const sql = yield* SqlClient.SqlClient
  const user = yield* nameRow(sql`SELECT name FROM users WHERE id = ${owner}`)
  const action: Action = { kind, collector, secretHash: secretHash(secret), deviceName }
  const terms: Terms = {
    account: user?.name ?? "",
    device: deviceName,
    scope: "device",
    team: null,
    eventKinds: EventKind.literals,
    projectAlias: null,
    branch: null,
    includesHistory: false,
    policyVersion: POLICY_VERSION,
    notices: ["maskingIsBestEffort", "operatorCanRead", "uploadsWhileHostRuns"],
  }
  const id = PlanId.make(randomId())
  const hash = digest(JSON.stringify([id, action, terms]))
  const expiresAt = (yield* Clock.currentTimeMillis) + LIFETIME_MILLIS
  const body = JSON.stringify({ action, policyVersion: POLICY_VERSION })
  yield* sql`INSERT INTO plans ${sql.insert({ id, owner, hash, body, expires_at: expiresAt })}`
  return { id, hash, expiresAt: new Date(expiresAt).toISOString(), terms }
})

export const confirmPlan: (
  caller: Caller["Type"],
  id: PlanId,
  hash: string,
) => Query<Confirmed, NotFound | PlanRefused> = Effect.fnUntraced(function* (caller, id, hash) {
  const sql = yield* SqlClient.SqlClient
  const plan = yield* planRow(
    sql`SELECT hash, body, expires_at, spent FROM plans WHERE id = ${id} AND owner = ${caller.user}`,
  )
  if (plan === undefined) return yield* new NotFound({ what: "plan" })
  if (plan.hash !== hash) return yield* new PlanRefused({ reason: "altered" })
  if (plan.spent) return yield* new PlanRefused({ reason: "spent" })
  if (plan.expiresAt <= (yield* Clock.currentTimeMillis)) return yield* new PlanRefused({ reason: "expired" })
  if (plan.body.policyVersion !== POLICY_VERSION) return yield* new PlanRefused({ reason: "stale" })
  yield* sql`UPDATE plans SET spent = 1 WHERE id = ${id}`
  return { kind: "sync", device: yield* enrol(caller, plan.body.action) }
})
