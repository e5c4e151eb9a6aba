import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Arr from "effect/Array"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import manifest from "../../package.json" with { type: "json" }
import { LIMITS } from "../domain/event.ts"
import type { DeviceId, PlanId, ProjectId, TaskId, TeamId, UserId } from "../domain/recordIds.ts"
import type { Capabilities } from "../protocol/accounts.ts"
import type { DeviceInactive, LeaseNotHeld, NotFound, PlanRefused } from "../protocol/errors.ts"
import { type Confirmed, type Plan, type PlanRequest, POLICY_VERSION } from "../protocol/plans.ts"
import type { Changes, EventPage, FeedQuery, PageQuery, Project, TaskPage, TaskQuery } from "../protocol/reads.ts"
import type { Caller } from "../protocol/SyncApi.ts"
import type { Batch, BatchResult, CheckIn, Device, DeviceState, Policy, Proof } from "../protocol/uploads.ts"
import { rowsOf } from "../sql/rows.ts"
import { cursorsWith } from "./repo/cursors.ts"
import * as Devices from "./repo/devices.ts"
import { ingest } from "./repo/ingest.ts"
import { confirmPlan, preparePlan } from "./repo/plans.ts"
import * as Reads from "./repo/reads.ts"
import { inScope, type ScopeRow } from "./repo/scopes.ts"
import * as Tasks from "./repo/tasks.ts"
import { Visibility } from "./repo/Visibility.ts"
import { watchScopes } from "./repo/watchScopes.ts"
import { SearchIndex } from "./SearchIndex.ts"
import { ServerSettings } from "./ServerSettings.ts"

type Result<A, E = never> = Effect.Effect<A, E | NotFound | SqlError>
type Read<A> = Effect.Effect<A, Reads.ReadError>
type Session = Caller["Type"]

/** The server's record, on SQLite or PostgreSQL. What the caller may not see or change is `NotFound`. */
export class CloudRepo extends Context.Tag("ally/CloudRepo")<
  CloudRepo,
  {
    readonly capabilities: Capabilities

    /** Says what a consent would mean. It changes nothing else. */
    readonly preparePlan: (user: UserId, request: PlanRequest) => Result<Plan>
    /** Does what that very plan said, once. */
    readonly confirmPlan: (caller: Session, plan: PlanId, hash: string) => Result<Confirmed, PlanRefused>

    readonly devices: (user: UserId) => Effect.Effect<ReadonlyArray<Device>, SqlError>
    /** Pauses, resumes or revokes. Once it returns, no event stamped before a pause or revocation is stored. */
    readonly setDeviceState: (caller: Session, device: DeviceId, state: DeviceState) => Result<Device, DeviceInactive>
    /** Confirms the device's intents, takes or renews its lease, and says what is in force. */
    readonly checkIn: (caller: Session, device: DeviceId, request: CheckIn) => Result<Policy>
    /** Stores what may be stored of a batch, and answers for each event after the commit. */
    readonly upload: (
      user: UserId,
      device: DeviceId,
      batch: Batch,
    ) => Result<BatchResult, DeviceInactive | LeaseNotHeld>
    /** Frees the lease if this holder has it. */
    readonly release: (user: UserId, device: DeviceId, proof: Proof) => Result<void>

    readonly tasks: (user: UserId, query: TaskQuery) => Read<TaskPage>
    /** A task, by its id or a start of it, with a page of its events. */
    readonly task: (user: UserId, task: TaskId, query: PageQuery) => Read<EventPage>
    readonly projects: (user: UserId, team: TeamId | undefined) => Result<ReadonlyArray<Project>>
    readonly changes: (user: UserId, query: FeedQuery) => Read<Changes>
    /** The changes since the cursor, even if none, and then each as it commits. It fails once the reader's access ends. */
    readonly follow: (user: UserId, query: FeedQuery) => Stream.Stream<Changes, Reads.ReadError>

    /** Removes a task's text everywhere on the server, and refuses every replay of it. */
    readonly deleteTask: (user: UserId, task: TaskId) => Result<void>
    readonly renameProject: (user: UserId, project: ProjectId, alias: string) => Result<void>
  }
>() {}

type Needs = SqlClient.SqlClient | SearchIndex | ServerSettings

const serverRows = rowsOf(Schema.Struct({ id: Schema.String, cursorKey: Schema.String }))

export const make: Effect.Effect<CloudRepo["Type"], SqlError, Needs | Scope.Scope> = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient
  const index = yield* SearchIndex
  const { quotaBytes } = yield* ServerSettings
  const provide = Effect.provide(
    Context.pick(SqlClient.SqlClient, SearchIndex, ServerSettings)(yield* Effect.context<Needs>()),
  )
  const server = Arr.unsafeGet(yield* serverRows(sql`SELECT id, cursor_key FROM server`), 0)
  const cursors = cursorsWith(Buffer.from(server.cursorKey, "hex"))
  const watch = yield* watchScopes

  const write = <A, E>(
    scope: string,
    work: (locked: ScopeRow) => Effect.Effect<A, E, Needs>,
  ): Effect.Effect<A, E | SqlError> => provide(Effect.zipLeft(inScope(scope, work), watch.lookNow))

  const read = <A, E>(
    user: UserId,
    team: TeamId | undefined,
    work: (view: Visibility) => Effect.Effect<A, E, SearchIndex>,
  ): Result<A, E> => provide(Effect.flatMap(Visibility.of(user, team), work))

  const follow: CloudRepo["Type"]["follow"] = (user, { team, cursor }) =>
    Stream.unfoldEffect({ cursor, ready: Effect.void }, (state) =>
      Effect.zipRight(
        state.ready,
        read(user, team, (view) =>
          Effect.map(Reads.readChanges(view, cursors, state.cursor), (page) => {
            const ready = page.more ? Effect.void : watch.movedFrom(view.scope, view.seq)
            return Option.some([page, { cursor: page.cursor, ready }] as const)
          }),
        ),
      ),
    ).pipe(Stream.changesWith((_, page) => page.changes.length === 0))

  return {
    capabilities: {
      serverId: server.id,
      version: manifest.version,
      policyVersion: POLICY_VERSION,
      limits: LIMITS,
      quotaBytes,
      retentionDays: null,
    },
    preparePlan: (user, request) => provide(preparePlan(user, request)),
    confirmPlan: (caller, plan, hash) => write(caller.user, () => confirmPlan(caller, plan, hash)),
    devices: (user) => provide(Devices.listDevices(user)),
    setDeviceState: (caller, device, state) => write(caller.user, () => Devices.setDeviceState(caller, device, state)),
    checkIn: (caller, device, request) =>
      write(caller.user, (scope) => Devices.checkIn(caller, scope, device, request)),
    upload: (user, device, batch) =>
      Effect.zipLeft(
        write(user, (scope) => ingest(user, scope, device, batch)),
        index.wake,
      ),
    release: (user, device, proof) => write(user, () => Devices.releaseLease(user, device, proof)),
    tasks: (user, query) => read(user, query.team, (view) => Reads.readTasks(view, cursors, query)),
    task: (user, task, query) => read(user, query.team, (view) => Reads.readEvents(view, cursors, task, query)),
    projects: (user, team) => read(user, team, Reads.readProjects),
    changes: (user, { team, cursor }) => read(user, team, (view) => Reads.readChanges(view, cursors, cursor)),
    follow,
    deleteTask: (user, task) =>
      Effect.flatMap(
        read(user, undefined, (view) => Reads.findTask(view, task)),
        ({ id }) => write(user, () => Tasks.deleteTask(user, id)),
      ),
    renameProject: (user, project, alias) => write(user, () => Tasks.renameProject(user, project, alias)),
  }
})

export const layer: Layer.Layer<CloudRepo, SqlError, Needs> = Layer.scoped(CloudRepo, make)
