/**
 * Consent in two steps. A plan is confirmed once, by its author, unaltered, and soon after it was shown. A plan to share
 * is stale once any of its author's shares or memberships has changed, so none can be kept to undo a revocation.
 */
import * as SqlClient from "@effect/sql/SqlClient"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { digest, randomId } from "../../domain/digest.ts"
import { EventKind } from "../../domain/event.ts"
import { PlanId, type UserId } from "../../domain/recordIds.ts"
import { NotFound, PlanRefused, type ShareRefused } from "../../protocol/errors.ts"
import { type Confirmed, type Plan, type PlanRequest, POLICY_VERSION, type Terms } from "../../protocol/plans.ts"
import type { Caller } from "../../protocol/SyncApi.ts"
import { firstRowOf, Flag } from "../../sql/rows.ts"
import { sharingVersion } from "./audit.ts"
import { enrol } from "./devices.ts"
import { confirmImport, planImport } from "./imports.ts"
import { Action, type ProposalError, propose } from "./proposals.ts"
import type { Query } from "./scopes.ts"
import { routeProject, shareTurns } from "./sharing.ts"

const LIFETIME_MILLIS = 15 * 60 * 1000

const Body = Schema.Struct({ action: Action, policyVersion: Schema.Number, sharingVersion: Schema.Number })

const nameRow = firstRowOf(Schema.Struct({ name: Schema.String }))
const planRow = firstRowOf(
  Schema.Struct({ hash: Schema.String, body: Schema.parseJson(Body), expiresAt: Schema.Number, spent: Flag }),
)

export const preparePlan: (owner: UserId, request: PlanRequest) => Query<Plan, ProposalError> = Effect.fnUntraced(
  function* (owner, request) {
    const sql = yield* SqlClient.SqlClient
    // Read first, so that whatever changes while the terms are drawn up makes the plan stale.
    const versions = { policyVersion: POLICY_VERSION, sharingVersion: yield* sharingVersion(owner) }
    const { action, terms: particular } = yield* propose(owner, request)
    const account = (yield* nameRow(sql`SELECT name FROM users WHERE id = ${owner}`))?.name ?? ""
    const terms: Terms = { ...particular, account, eventKinds: EventKind.literals, policyVersion: POLICY_VERSION }
    const id = PlanId.make(randomId())
    const hash = digest(JSON.stringify([id, action, terms]))
    const expiresAt = (yield* Clock.currentTimeMillis) + LIFETIME_MILLIS
    const body = JSON.stringify({ action, ...versions } satisfies typeof Body.Type)
    yield* sql`INSERT INTO plans ${sql.insert({ id, owner, hash, body, expires_at: expiresAt })}`
    if (action.kind === "import") yield* planImport(owner, id, action)
    return { id, hash, expiresAt: new Date(expiresAt).toISOString(), terms }
  },
)

export const confirmPlan: (
  caller: Caller["Type"],
  id: PlanId,
  hash: string,
) => Query<Confirmed, NotFound | PlanRefused | ShareRefused> = Effect.fnUntraced(function* (caller, id, hash) {
  const sql = yield* SqlClient.SqlClient
  const { user } = caller
  const plan = yield* planRow(sql`SELECT hash, body, expires_at, spent FROM plans WHERE id = ${id} AND owner = ${user}`)
  if (plan === undefined) return yield* new NotFound({ what: "plan" })
  if (plan.hash !== hash) return yield* new PlanRefused({ reason: "altered" })
  if (plan.spent) return yield* new PlanRefused({ reason: "spent" })
  if (plan.expiresAt <= (yield* Clock.currentTimeMillis)) return yield* new PlanRefused({ reason: "expired" })
  if (plan.body.policyVersion !== POLICY_VERSION) return yield* new PlanRefused({ reason: "stale" })
  yield* sql`UPDATE plans SET spent = 1 WHERE id = ${id}`

  const { action } = plan.body
  if (action.kind === "sync") return { device: yield* enrol(caller, action) }
  const shares = action.team !== null
  if (shares && plan.body.sharingVersion !== (yield* sharingVersion(user)))
    return yield* new PlanRefused({ reason: "stale" })
  if (action.kind === "import") yield* confirmImport(id, action)
  else yield* action.kind === "project" ? routeProject(user, action) : shareTurns(user, action)
  return { device: null }
})
