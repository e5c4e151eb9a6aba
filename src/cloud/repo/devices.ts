/** Devices, their leases and their check-ins. Everything here but `listDevices` runs under the owner's lock. */
import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import { digest, randomId } from "../../domain/digest.ts"
import { LIMITS } from "../../domain/event.ts"
import { type CollectorId, DeviceId, TaskId, type UserId } from "../../domain/recordIds.ts"
import { DeviceInactive, NotFound } from "../../protocol/errors.ts"
import type { Caller } from "../../protocol/SyncApi.ts"
import { type CheckIn, type Device, DeviceState, type Intent, type Policy, type Proof } from "../../protocol/uploads.ts"
import { firstRowOf, Flag, rowsOf } from "../../sql/rows.ts"
import type { SearchIndex } from "../SearchIndex.ts"
import { ServerSettings } from "../ServerSettings.ts"
import { suspendShares, unshareProject } from "./endShares.ts"
import { liveRoutes, lockTeamsOf } from "./grants.ts"
import { advance, type Query, type ScopeRow } from "./scopes.ts"
import { deleteTask, revokeTask } from "./tasks.ts"

const DeviceRow = Schema.Struct({
  id: DeviceId,
  name: Schema.String,
  state: DeviceState,
  epoch: Schema.Number,
  writes: Schema.Number,
  leaseHolder: Schema.NullOr(Schema.String),
  leaseUntil: Schema.Number,
  lastSeenAt: Schema.NullOr(Schema.Number),
  secretHash: Schema.String,
  /** Whether its collector works for this account now. */
  active: Flag,
  hasExclusions: Flag,
})
export type DeviceRow = typeof DeviceRow.Type

const deviceRows = rowsOf(DeviceRow)
const idRow = firstRowOf(Schema.Struct({ id: DeviceId }))
const taskRows = rowsOf(Schema.Struct({ id: TaskId }))

export const secretHash = (secret: Redacted.Redacted): string => digest(`ally collector ${Redacted.value(secret)}`)

const devicesOf = (owner: UserId, only?: DeviceId): Query<ReadonlyArray<DeviceRow>> =>
  Effect.flatMap(SqlClient.SqlClient, (sql) =>
    deviceRows(sql`
      SELECT d.id, name, state, epoch, writes, lease_holder, lease_until, last_seen_at, secret_hash,
        CASE WHEN active_device = d.id THEN 1 ELSE 0 END AS active,
        CASE WHEN EXISTS (SELECT 1 FROM exclusions WHERE device = d.id) THEN 1 ELSE 0 END AS has_exclusions
      FROM devices d JOIN collectors c ON c.id = collector
      WHERE owner = ${owner} ${only === undefined ? sql`` : sql`AND d.id = ${only}`} ORDER BY created_at, d.id`),
  )

const shown = ({ id, name, state, lastSeenAt }: DeviceRow): Device => ({
  id,
  name,
  state,
  lastSeenAt: lastSeenAt === null ? null : new Date(lastSeenAt).toISOString(),
})

export const listDevices = (owner: UserId): Query<ReadonlyArray<Device>> =>
  Effect.map(devicesOf(owner), (devices) => devices.map(shown))

const ownDevice = (owner: UserId, id: DeviceId): Query<DeviceRow, NotFound> =>
  Effect.flatMap(devicesOf(owner, id), ([device]) =>
    device ? Effect.succeed(device) : new NotFound({ what: "device" }),
  )

/** A device's id is no credential: writing as it takes the collector's secret too. */
export const provenDevice = (owner: UserId, id: DeviceId, proof: Pick<Proof, "secret">): Query<DeviceRow, NotFound> =>
  Effect.filterOrFail(
    ownDevice(owner, id),
    (device) => device.secretHash === secretHash(proof.secret),
    () => new NotFound({ what: "device" }),
  )

export interface Enrolment {
  readonly collector: CollectorId
  readonly secretHash: string
  readonly deviceName: string
}

/** Joins a collector to the caller's account, as the device it already is there unless that was revoked. */
export const enrol: (caller: Caller["Type"], enrolment: Enrolment) => Query<DeviceId, NotFound> = Effect.fnUntraced(
  function* ({ user, session }, { collector, secretHash, deviceName }) {
    const sql = yield* SqlClient.SqlClient
    const known = yield* idRow(sql`
      SELECT id FROM devices WHERE owner = ${user} AND collector = ${collector} AND state <> 'revoked'`)
    const id = known?.id ?? DeviceId.make(randomId())
    const proven = yield* sql`
      INSERT INTO collectors (id, secret_hash, active_device) VALUES (${collector}, ${secretHash}, ${id})
      ON CONFLICT (id) DO UPDATE SET active_device = excluded.active_device
      WHERE collectors.secret_hash = excluded.secret_hash RETURNING id`
    if (proven.length === 0) return yield* new NotFound({ what: "device" })
    yield* sql`
      INSERT INTO devices (id, owner, collector, name, created_at)
      VALUES (${id}, ${user}, ${collector}, ${deviceName}, ${yield* Clock.currentTimeMillis})
      ON CONFLICT (id) DO UPDATE SET name = excluded.name, state = 'active'`
    yield* sql`UPDATE sessions SET device = ${id} WHERE token_hash = ${session}`
    return id
  },
)

/** Pausing and revoking raise the epoch, so that nothing captured before lands afterwards, even once resumed. */
const moveTo: (owner: UserId, id: DeviceId, state: DeviceState) => Query<void> = Effect.fnUntraced(
  function* (owner, id, state) {
    const sql = yield* SqlClient.SqlClient
    yield* sql`
      UPDATE devices SET state = ${state}, epoch = epoch + ${state === "active" ? 0 : 1}
      WHERE id = ${id} AND state NOT IN ('revoked', ${state})`
    yield* advance(owner, 1)
  },
)

export const setDeviceState: (
  caller: Caller["Type"],
  id: DeviceId,
  state: DeviceState,
) => Query<Device, NotFound | DeviceInactive> = Effect.fnUntraced(function* ({ user, session }, id, state) {
  const sql = yield* SqlClient.SqlClient
  const device = yield* ownDevice(user, id)
  if (device.state === "revoked" && state !== "revoked") return yield* new DeviceInactive({ reason: "revoked" })
  yield* moveTo(user, id, state)
  if (state === "revoked") {
    yield* sql`DELETE FROM sessions WHERE owner = ${user} AND device = ${id} AND token_hash <> ${session}`
  }
  return shown({ ...device, state })
})

export const releaseLease: (owner: UserId, id: DeviceId, proof: Proof) => Query<void, NotFound> = Effect.fnUntraced(
  function* (owner, id, proof) {
    const sql = yield* SqlClient.SqlClient
    yield* provenDevice(owner, id, proof)
    yield* sql`UPDATE devices SET lease_holder = NULL, lease_until = 0 WHERE id = ${id} AND lease_holder = ${proof.holder}`
  },
)

type Writing<A, E = never> = Effect.Effect<A, E | SqlError, SqlClient.SqlClient | SearchIndex | ServerSettings>

const carryOut = (owner: UserId, device: DeviceId, intent: Intent): Writing<unknown> => {
  switch (intent.kind) {
    case "pause":
      return moveTo(owner, device, "paused")
    case "exclude":
      return Effect.flatMap(
        SqlClient.SqlClient,
        (sql) => sql`
          INSERT INTO exclusions (device, subject, epoch) VALUES (${device}, ${intent.subject}, ${intent.epoch})
          ON CONFLICT (device, subject) DO UPDATE SET epoch = excluded.epoch WHERE exclusions.epoch < excluded.epoch`,
      )
    case "delete":
      return deleteTask(owner, intent.task)
    case "revokeTask":
      return revokeTask(owner, intent.task)
    case "revokeProject":
      return unshareProject(owner, intent.project)
  }
}

export const checkIn: (
  caller: Caller["Type"],
  scope: ScopeRow,
  id: DeviceId,
  request: CheckIn,
) => Writing<Policy, NotFound> = Effect.fnUntraced(function* (
  { user, session },
  scope,
  id,
  { proof, position, intents, resume },
) {
  const sql = yield* SqlClient.SqlClient
  const now = yield* Clock.currentTimeMillis
  const before = yield* provenDevice(user, id, proof)
  const restored = position !== null && (position.device > before.writes || position.account > scope.seq)
  const changes = restored || resume || intents.length > 0

  if (changes) yield* lockTeamsOf(user)
  if (restored) yield* suspendShares(user)
  for (const intent of intents) yield* carryOut(user, id, intent)
  if (resume && before.state !== "revoked") {
    yield* moveTo(user, id, "active")
    yield* sql`UPDATE collectors SET active_device = ${id} WHERE id = (SELECT collector FROM devices WHERE id = ${id})`
  }

  const device = changes ? yield* ownDevice(user, id) : before
  const leaseBusyForMs = device.leaseHolder === proof.holder ? 0 : Math.max(0, device.leaseUntil - now)
  const leases = leaseBusyForMs === 0 && device.active
  // A restored server stays behind the device's position until a person accepts it.
  const writes = device.writes + Number(changes && !restored)
  yield* sql`
      UPDATE devices SET last_seen_at = ${now}, writes = ${writes}
      ${leases ? sql`, lease_holder = ${proof.holder}, lease_until = ${now + LIMITS.leaseMillis}` : sql``} WHERE id = ${id}`
  yield* sql`UPDATE sessions SET device = ${id} WHERE token_hash = ${session} AND device IS NULL AND ${device.state} <> 'revoked'`

  const routes = yield* liveRoutes(user, id)
  const [routeIds, projects] = [routes.map((route) => route.id), routes.map(({ project }) => project)]
  // A task that another device stored first has that device's project, and is known here only by its grant.
  const unshared = yield* taskRows(sql`
      SELECT id FROM tasks WHERE ${sql.in("project", projects)} AND owner = ${user} AND deleted_seq IS NULL AND unshared = 1
      UNION SELECT task FROM grants WHERE author = ${user} AND state = 'ended' AND ${sql.in("route", routeIds)}
        AND (SELECT deleted_seq FROM tasks WHERE id = task) IS NULL
      UNION SELECT task FROM grants WHERE author = ${user} AND state = 'hidden' ORDER BY 1`)
  const deleted = yield* taskRows(sql`
      SELECT id FROM tasks WHERE owner = ${user} AND deleted_seq > ${restored ? 0 : (position?.account ?? 0)}`)
  return {
    device: { name: device.name, state: device.state, epoch: device.epoch },
    restored,
    position: { device: writes, account: changes ? yield* advance(user, 0) : scope.seq },
    leaseBusyForMs,
    routes: routes.map(({ id, project, team, teamName, current }) => ({ id, project, team, teamName, current })),
    unsharedTasks: unshared.map(({ id }) => id),
    deletedTasks: deleted.map(({ id }) => id),
    retentionDays: (yield* ServerSettings).retentionDays,
  }
})
