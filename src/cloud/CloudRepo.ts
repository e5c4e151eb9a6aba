import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Arr from "effect/Array"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import type { Redacted } from "effect/Redacted"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import manifest from "../../package.json" with { type: "json" }
import { LIMITS } from "../domain/event.ts"
import type { DeviceId, InviteId, PlanId, ProjectId, TaskId, TeamId, UserId } from "../domain/recordIds.ts"
import { type Role, TEAM_LIMITS } from "../domain/teamRules.ts"
import type { Capabilities } from "../protocol/accounts.ts"
import {
  type DeviceInactive,
  type LeaseNotHeld,
  NotFound,
  type PlanRefused,
  type ShareRefused,
} from "../protocol/errors.ts"
import type { InviteRefused, LimitReached, RoleRequired } from "../protocol/errors.ts"
import type { Exported } from "../protocol/export.ts"
import { type Confirmed, type Plan, type PlanRequest, POLICY_VERSION } from "../protocol/plans.ts"
import type {
  Changes,
  EventPage,
  FeedQuery,
  PageQuery,
  Project,
  SearchQuery,
  TaskPage,
  TaskQuery,
} from "../protocol/reads.ts"
import type { AuditPage, Shares } from "../protocol/shares.ts"
import type { Caller } from "../protocol/SyncApi.ts"
import type { Invite, InvitePreview, Member, NewInvite, Team } from "../protocol/teams.ts"
import type { Batch, BatchResult, CheckIn, Device, DeviceState, Policy, Proof } from "../protocol/uploads.ts"
import { rowsOf } from "../sql/rows.ts"
import { cursorsWith } from "./repo/cursors.ts"
import * as Devices from "./repo/devices.ts"
import { unshareProject } from "./repo/endShares.ts"
import { exportAll } from "./repo/exportAll.ts"
import { takeBatch } from "./repo/imports.ts"
import * as Invites from "./repo/invites.ts"
import * as Links from "./repo/links.ts"
import * as Members from "./repo/members.ts"
import { confirmPlan, preparePlan } from "./repo/plans.ts"
import * as Reads from "./repo/reads.ts"
import { inScope, type ScopeRow } from "./repo/scopes.ts"
import { hideTask } from "./repo/sharing.ts"
import * as Tasks from "./repo/tasks.ts"
import { readAudit, readMembers, readShares } from "./repo/teamReads.ts"
import { Visibility } from "./repo/Visibility.ts"
import { watchScopes } from "./repo/watchScopes.ts"
import { SearchIndex } from "./SearchIndex.ts"
import { ServerSettings } from "./ServerSettings.ts"

type Result<A, E = never> = Effect.Effect<A, E | NotFound | SqlError>
type Read<A> = Effect.Effect<A, Reads.ReadError>
type Managed<A, E = never> = Result<A, E | Members.TeamRefusal>
type Session = Caller["Type"]

/** The server's record, on SQLite or PostgreSQL. What the caller may not see or change is `NotFound`. */
export class CloudRepo extends Context.Tag("ally/CloudRepo")<
  CloudRepo,
  {
    readonly capabilities: Capabilities

    /** Says what a consent would mean. It changes nothing else. */
    readonly preparePlan: (user: UserId, request: PlanRequest) => Result<Plan, DeviceInactive | ShareRefused>
    /** Does what that very plan said, once. */
    readonly confirmPlan: (caller: Session, plan: PlanId, hash: string) => Result<Confirmed, PlanRefused | ShareRefused>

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
    readonly search: (user: UserId, query: SearchQuery) => Read<TaskPage>
    /** A task, by its id or a start of it, with a page of its events. */
    readonly task: (user: UserId, task: TaskId, query: PageQuery) => Read<EventPage>
    readonly projects: (user: UserId, team: TeamId | undefined) => Result<ReadonlyArray<Project>>
    readonly changes: (user: UserId, query: FeedQuery) => Read<Changes>
    /** The changes since the cursor, even if none, and then each as it commits. It fails once the reader's access ends. */
    readonly follow: (user: UserId, query: FeedQuery) => Stream.Stream<Changes, Reads.ReadError>
    /** Every event that the user sees there, in pieces. It fails if their access has ended before it does. */
    readonly exportAll: (
      user: UserId,
      team: TeamId | undefined,
    ) => Result<Stream.Stream<ReadonlyArray<Exported>, NotFound | SqlError>>
    readonly members: (user: UserId, team: TeamId) => Result<ReadonlyArray<Member>>
    /** Who can see what of the user's. */
    readonly shares: (user: UserId) => Result<Shares>
    /** What the user did or had done to them, or with `team` all of that team's trail, for its admins. */
    readonly audit: (user: UserId, query: PageQuery) => Effect.Effect<AuditPage, Reads.ReadError | RoleRequired>

    /** Removes a task's text everywhere on the server, and refuses every replay of it. */
    readonly deleteTask: (user: UserId, task: TaskId) => Result<void>
    /** As `deleteTask`, by whole ids. One that is unknown here, as after a restore, gets its tombstone too. */
    readonly deleteTasks: (user: UserId, tasks: ReadonlyArray<TaskId>) => Effect.Effect<void, SqlError>
    readonly renameProject: (user: UserId, project: ProjectId, alias: string) => Result<void>
    /** Once either returns, the team sees none of it, and nothing captured under the share is stored. */
    readonly revokeTask: (user: UserId, task: TaskId) => Result<void>
    readonly revokeProject: (user: UserId, project: ProjectId) => Result<void>
    /** Shows `other` as part of the first, to the owner alone. */
    readonly linkTasks: (user: UserId, task: TaskId, other: TaskId) => Result<void>
    readonly linkProjects: (user: UserId, project: ProjectId, other: ProjectId) => Result<void>
    readonly unlinkTask: (user: UserId, task: TaskId) => Result<void>
    readonly unlinkProject: (user: UserId, project: ProjectId) => Result<void>

    readonly teams: (user: UserId) => Effect.Effect<ReadonlyArray<Team>, SqlError>
    readonly createTeam: (user: UserId, name: string) => Result<Team, LimitReached>
    readonly invite: (act: Members.Act, days: number | undefined) => Managed<NewInvite, LimitReached>
    /** Those that can still be used. */
    readonly invites: (act: Members.Act) => Managed<ReadonlyArray<Invite>>
    readonly revokeInvite: (act: Members.Act, invite: InviteId) => Managed<void>
    readonly previewInvite: (code: Redacted) => Effect.Effect<InvitePreview, InviteRefused | SqlError>
    /** Spends the invite. Nothing from an earlier membership comes back. */
    readonly join: (user: UserId, code: Redacted) => Result<Team, InviteRefused | LimitReached>
    readonly changeRole: (act: Members.Act, member: UserId, role: Role) => Managed<void>
    /** Ends the member's reads, cursors, streams and shares in the team at once. */
    readonly removeMember: (act: Members.Act, member: UserId) => Managed<void>
    readonly dissolve: (act: Members.Act) => Managed<void>
    /** Takes a shared task out of the team's sight. Its author keeps it. */
    readonly hide: (act: Members.Act, task: TaskId) => Managed<void>
  }
>() {}

type Needs = SqlClient.SqlClient | SearchIndex | ServerSettings

const serverRows = rowsOf(Schema.Struct({ id: Schema.String, cursorKey: Schema.String }))

export const make: Effect.Effect<CloudRepo["Type"], SqlError, Needs | Scope.Scope> = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient
  const index = yield* SearchIndex
  const { quotaBytes, retentionDays } = yield* ServerSettings
  const provide = Effect.provide(
    Context.pick(SqlClient.SqlClient, SearchIndex, ServerSettings)(yield* Effect.context<Needs>()),
  )
  const server = Arr.unsafeGet(yield* serverRows(sql`SELECT id, cursor_key FROM server`), 0)
  const cursors = cursorsWith(Buffer.from(server.cursorKey, "hex"))
  const watch = yield* watchScopes

  /** For work that takes its own locks. */
  const transact = <A, E>(work: Effect.Effect<A, E, Needs>): Effect.Effect<A, E | SqlError> =>
    provide(Effect.zipLeft(sql.withTransaction(work), watch.lookNow))

  const write = <A, E>(
    scope: string,
    work: (locked: ScopeRow) => Effect.Effect<A, E, Needs>,
  ): Effect.Effect<A, E | SqlError> => provide(Effect.zipLeft(inScope(scope, work), watch.lookNow))

  const read = <A, E>(
    user: UserId,
    team: TeamId | undefined,
    work: (view: Visibility) => Effect.Effect<A, E, SearchIndex>,
  ): Result<A, E> => provide(Effect.flatMap(Visibility.of(user, team), work))

  const ownTask = (user: UserId, task: TaskId): Result<TaskId> =>
    read(user, undefined, (view) => Effect.map(Reads.findTask(view, task), ({ id }) => id))

  const changeTask =
    (change: (user: UserId, task: TaskId) => Effect.Effect<void, NotFound | SqlError, Needs>) =>
    (user: UserId, task: TaskId): Result<void> =>
      Effect.flatMap(ownTask(user, task), (id) => write(user, () => change(user, id)))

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
      limits: { ...LIMITS, ...TEAM_LIMITS },
      quotaBytes,
      retentionDays,
    },
    preparePlan: (user, request) => provide(preparePlan(user, request)),
    confirmPlan: (caller, plan, hash) => write(caller.user, () => confirmPlan(caller, plan, hash)),
    devices: (user) => provide(Devices.listDevices(user)),
    setDeviceState: (caller, device, state) => write(caller.user, () => Devices.setDeviceState(caller, device, state)),
    checkIn: (caller, device, request) =>
      write(caller.user, (scope) => Devices.checkIn(caller, scope, device, request)),
    upload: (user, device, batch) =>
      Effect.zipLeft(
        write(user, (scope) => takeBatch(user, scope, device, batch)),
        index.wake,
      ),
    release: (user, device, proof) => write(user, () => Devices.releaseLease(user, device, proof)),
    tasks: (user, query) => read(user, query.team, (view) => Reads.readTasks(view, cursors, query)),
    search: (user, query) => read(user, query.team, (view) => Reads.searchTasks(view, cursors, query)),
    task: (user, task, query) => read(user, query.team, (view) => Reads.readEvents(view, cursors, task, query)),
    projects: (user, team) => read(user, team, Reads.readProjects),
    changes: (user, { team, cursor }) => read(user, team, (view) => Reads.readChanges(view, cursors, cursor)),
    follow,
    exportAll: (user, team) =>
      read(user, team, (view) => {
        const stillLetIn = read(user, team, ({ accessVersion }) =>
          accessVersion === view.accessVersion ? Effect.void : new NotFound({ what: "team" }),
        )
        return Effect.succeed(Stream.concat(exportAll(view), Stream.drain(stillLetIn)))
      }),
    members: (user, team) => read(user, team, readMembers),
    shares: (user) => read(user, undefined, readShares),
    audit: (user, query) => read(user, query.team, (view) => readAudit(view, cursors, query)),
    deleteTask: changeTask(Tasks.deleteTask),
    deleteTasks: (user, tasks) =>
      write(user, () => Effect.forEach(tasks, (task) => Tasks.deleteTask(user, task), { discard: true })),
    renameProject: (user, project, alias) => write(user, () => Tasks.renameProject(user, project, alias)),
    revokeTask: changeTask(Tasks.revokeTask),
    revokeProject: (user, project) => write(user, () => unshareProject(user, project)),
    linkTasks: (user, task, other) =>
      Effect.flatMap(ownTask(user, other), (absorbed) =>
        changeTask((owner, id) => Links.linkTasks(owner, id, absorbed))(user, task),
      ),
    linkProjects: (user, project, other) => write(user, () => Links.linkProject(user, other, project)),
    unlinkTask: changeTask(Links.unlinkTask),
    unlinkProject: (user, project) => write(user, () => Links.linkProject(user, project, undefined)),
    teams: (user) => provide(Members.teamsOf(user)),
    createTeam: (user, name) => write(user, () => Members.createTeam(user, name)),
    invite: (act, days) => transact(Invites.invite(act, days)),
    invites: (act) => provide(Invites.openInvites(act)),
    revokeInvite: (act, invite) => transact(Invites.revokeInvite(act, invite)),
    previewInvite: (code) => provide(Invites.previewInvite(code)),
    join: (user, code) => write(user, () => Invites.join(user, code)),
    changeRole: (act, member, role) => write(member, () => Members.changeRole(act, member, role)),
    removeMember: (act, member) => write(member, () => Members.removeMember(act, member)),
    dissolve: (act) => transact(Members.dissolve(act)),
    hide: (act, task) =>
      Effect.flatMap(
        read(act.actor, act.team, (view) => Reads.findTask(view, task)),
        ({ id, ownerId }) => write(ownerId, () => hideTask(act, ownerId, id)),
      ),
  }
})

export const layer: Layer.Layer<CloudRepo, SqlError, Needs> = Layer.scoped(CloudRepo, make)
