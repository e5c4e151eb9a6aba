/**
 * An import's consent, and the batches that come under it. They take the same write path and verdict as any other.
 *
 * - A consent covers one device, until that is paused, and exactly the batches of one manifest.
 * - A consent to share ends with any of its author's shares or memberships, even before it is confirmed.
 */
import * as SqlClient from "@effect/sql/SqlClient"
import * as Arr from "effect/Array"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { batchHash, eventHash, rootFrom } from "../../domain/manifest.ts"
import { DeviceId, type PlanId, TaskId, TeamId, type UserId } from "../../domain/recordIds.ts"
import { PlanRefused } from "../../protocol/errors.ts"
import type { Batch, ImportProof, UploadEvent } from "../../protocol/uploads.ts"
import { selectRows } from "../../sql/prepared.ts"
import { firstRowOf, rowsOf } from "../../sql/rows.ts"
import type { ImportFacts } from "./admission.ts"
import { grantsOf, lockTeamsOf } from "./grants.ts"
import { ingest } from "./ingest.ts"
import type { Query } from "./scopes.ts"
import { claimProject, shareTurns } from "./sharing.ts"

/** How long an import that was cut short can go on without a new confirmation. */
const LIFETIME_MILLIS = 7 * 24 * 60 * 60 * 1000

export const ImportAction = Schema.Struct({
  kind: Schema.Literal("import"),
  device: DeviceId,
  deviceEpoch: Schema.Number,
  team: Schema.NullOr(TeamId),
  manifest: Schema.String,
})

/** The row is made with the plan, so that a revocation has something to end. */
export const planImport: (owner: UserId, id: PlanId, action: typeof ImportAction.Type) => Query<void> =
  Effect.fnUntraced(function* (owner, id, { device, deviceEpoch, team, manifest }) {
    const sql = yield* SqlClient.SqlClient
    const now = yield* Clock.currentTimeMillis
    yield* sql`DELETE FROM imports WHERE owner = ${owner} AND expires_at <= ${now}`
    const row = { id, owner, device, device_epoch: deviceEpoch, team, manifest, expires_at: now + LIFETIME_MILLIS }
    yield* sql`INSERT INTO imports ${sql.insert(row)}`
  })

/** It takes the place of the device's earlier imports. */
export const confirmImport: (id: PlanId, action: typeof ImportAction.Type) => Query<void, PlanRefused> =
  Effect.fnUntraced(function* (id, { device }) {
    const sql = yield* SqlClient.SqlClient
    const confirmed = yield* sql`UPDATE imports SET confirmed = 1 WHERE id = ${id} RETURNING id`
    if (confirmed.length === 0) return yield* new PlanRefused({ reason: "stale" })
    yield* sql`DELETE FROM imports WHERE device = ${device} AND id <> ${id}`
  })

const consentRow = firstRowOf(Schema.Struct({ team: Schema.NullOr(TeamId) }))
const pkRows = rowsOf(Schema.Struct({ task: TaskId, pk: Schema.Number }))

const consentFor: (
  owner: UserId,
  device: DeviceId,
  events: ReadonlyArray<UploadEvent>,
  proof: ImportProof,
) => Query<{ readonly team: TeamId | null } | undefined> = Effect.fnUntraced(function* (owner, device, events, proof) {
  const sql = yield* SqlClient.SqlClient
  const manifest = rootFrom(batchHash([...events.map(eventHash), ...proof.withheld]), proof.path)
  return yield* consentRow(sql`
    SELECT team FROM imports i JOIN devices d ON d.id = i.device AND d.epoch = i.device_epoch AND d.state = 'active'
    WHERE i.id = ${proof.plan} AND i.owner = ${owner} AND i.device = ${device} AND manifest = ${manifest}
      AND confirmed = 1 AND expires_at > ${yield* Clock.currentTimeMillis}`)
})

/** Shows the team those of these stored events that it does not see yet, under the importing device's labels. */
const shareStored: (author: UserId, device: DeviceId, team: TeamId, events: ReadonlyArray<UploadEvent>) => Query<void> =
  Effect.fnUntraced(function* (author, device, team, events) {
    const sql = yield* SqlClient.SqlClient
    const slots = events.map(({ task, turn, kind, ordinal }) => ({ task, turn, kind, ordinal }))
    const unseen = yield* pkRows(sql`
      WITH wanted (task, turn, kind, ordinal) AS (${selectRows(sql, slots)})
      SELECT task, pk FROM wanted JOIN events USING (task, turn, kind, ordinal)
      WHERE grant_epoch <> coalesce((SELECT epoch FROM grants WHERE grants.task = events.task), -1)`)
    const byTask = Arr.groupBy(unseen, ({ task }): string => task)
    const firsts = Arr.dedupeWith(events, (a, b) => a.task === b.task).filter(({ task }) => task in byTask)
    for (const { project, projectAlias } of Arr.dedupeWith(firsts, (a, b) => a.project === b.project)) {
      yield* claimProject(author, device, project, projectAlias)
    }
    const parts = firsts.map(({ task, project, branch }) => ({
      task,
      events: byTask[task]?.map(({ pk }) => pk) ?? [],
      labels: { device, project, branch },
    }))
    // The verdict has turned down, under these same locks, every task that could be refused here.
    yield* shareTurns(author, { team, parts }).pipe(
      Effect.catchTags({ ShareRefused: Effect.die, PlanRefused: Effect.die }),
    )
  })

/** Stores a batch, under an import's consent if it names one. */
export const takeBatch: typeof ingest = Effect.fnUntraced(function* (owner, scope, device, batch: Batch) {
  if (batch.import === undefined) return yield* ingest(owner, scope, device, batch)
  const events = batch.events.filter((event) => event !== null)
  const consent = yield* consentFor(owner, device, events, batch.import)
  const team = consent?.team ?? null
  if (team !== null) yield* lockTeamsOf(owner)
  const grants = team === null || events.length === 0 ? [] : yield* grantsOf(Arr.dedupe(events.map(({ task }) => task)))
  const factsOf = ({ task }: UploadEvent): ImportFacts => ({
    consented: consent !== undefined,
    team,
    grant: grants.find((grant) => grant.task === task),
  })
  const answer = yield* ingest(owner, scope, device, batch, factsOf)
  const stored = batch.events.flatMap((event, at) => (event && answer.results[at]?.status !== "rejected" ? event : []))
  if (team !== null && stored.length > 0) yield* shareStored(owner, device, team, stored)
  return answer
})
