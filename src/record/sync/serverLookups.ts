/** Finds on the server what a person named. When several fit, none is chosen. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { fitting, idPrefix } from "../../domain/naming.ts"
import { TaskId, type TeamId } from "../../domain/recordIds.ts"
import { foldTyped, oneLine } from "../../domain/text.ts"
import type {
  DeviceInactive,
  InvalidCursor,
  LastOwner,
  LimitReached,
  NotFound,
  RoleRequired,
  StaleVersion,
} from "../../protocol/errors.ts"
import type { EventPage, PageQuery, Project } from "../../protocol/reads.ts"
import type { Member, Team } from "../../protocol/teams.ts"
import type { Device } from "../../protocol/uploads.ts"
import type { Account } from "../Accounts.ts"
import type { Lookup } from "../actions/action.ts"
import { UnknownProject, UnknownTask } from "../Journal.ts"
import { type Server, SyncClient } from "../SyncClient.ts"

const choice = {
  typed: Schema.String,
  candidates: Schema.Array(Schema.Struct({ id: Schema.String, label: Schema.String })),
}

export class AmbiguousProject extends Schema.TaggedError<AmbiguousProject>()("AmbiguousProject", choice) {}

export class AmbiguousDevice extends Schema.TaggedError<AmbiguousDevice>()("AmbiguousDevice", choice) {}

export class AmbiguousTeam extends Schema.TaggedError<AmbiguousTeam>()("AmbiguousTeam", choice) {}

/** `candidates` are all of the account's teams. */
export class UnknownTeam extends Schema.TaggedError<UnknownTeam>()("UnknownTeam", choice) {}

export class AmbiguousMember extends Schema.TaggedError<AmbiguousMember>()("AmbiguousMember", choice) {}

export class UnknownMember extends Schema.TaggedError<UnknownMember>()("UnknownMember", { typed: Schema.String }) {}

export class UnknownDevice extends Schema.TaggedError<UnknownDevice>()("UnknownDevice", { typed: Schema.String }) {}

export type ReadError = NotFound | InvalidCursor

export type TeamError = NotFound | RoleRequired | StaleVersion | LastOwner | LimitReached

export const findProject: (
  server: Server,
  typed: string,
  team?: TeamId,
) => Lookup<Project, AmbiguousProject | UnknownProject | ReadError> = Effect.fn("findProject")(
  function* (server, typed, team) {
    const { projects } = yield* (yield* SyncClient).call(server, (api) => api.reads.projects({ urlParams: { team } }))
    const fits = fitting(projects, typed, ({ alias }) => alias)
    const candidates = fits.map(({ id, alias, owner, device }) => ({ id, label: `${alias} on ${owner}'s ${device}` }))
    if (fits.length > 1) return yield* new AmbiguousProject({ typed, candidates })
    return fits[0] ?? (yield* new UnknownProject({ typed: oneLine(typed, 60) }))
  },
)

export const findDevice: (
  server: Server,
  typed: string,
) => Lookup<Device, AmbiguousDevice | UnknownDevice | NotFound | DeviceInactive> = Effect.fn("findDevice")(
  function* (server, typed) {
    const { devices } = yield* (yield* SyncClient).call(server, (api) => api.devices.list())
    const fits = fitting(devices, typed, ({ name }) => name)
    const candidates = fits.map(({ id, name, state }) => ({ id, label: `${name}, ${state}` }))
    if (fits.length > 1) return yield* new AmbiguousDevice({ typed, candidates })
    return fits[0] ?? (yield* new UnknownDevice({ typed: oneLine(typed, 60) }))
  },
)

/** Without the server only this device can be named, which is enough to stop it. */
export const findDeviceToStop = (
  account: Account,
  typed: string,
): Lookup<Pick<Device, "id" | "name">, AmbiguousDevice | UnknownDevice | NotFound | DeviceInactive> => {
  const own = account.device === null ? [] : [{ id: account.device, name: account.deviceName ?? "" }]
  const [itself] = fitting(own, typed, ({ name }) => name)
  return Effect.catchTag(findDevice(account, typed), "ServerUnreachable", (error) =>
    itself ? Effect.succeed(itself) : error,
  )
}

export const findTeam: (server: Server, typed: string) => Lookup<Team, AmbiguousTeam | UnknownTeam | TeamError> =
  Effect.fn("findTeam")(function* (server, typed) {
    const { teams } = yield* (yield* SyncClient).call(server, (api) => api.teams.list())
    const fits = fitting(teams, typed, ({ name }) => name)
    const candidates = (fits.length > 0 ? fits : teams).map(({ id, name, role }) => ({
      id,
      label: `${name}, as ${role}`,
    }))
    if (fits.length > 1) return yield* new AmbiguousTeam({ typed, candidates })
    return fits[0] ?? (yield* new UnknownTeam({ typed: oneLine(typed, 60), candidates }))
  })

/** A user's name outranks display names, which anyone can set to it. */
export const findMember: (
  server: Server,
  team: TeamId,
  typed: string,
) => Lookup<Member, AmbiguousMember | UnknownMember | ReadError> = Effect.fn("findMember")(
  function* (server, team, typed) {
    const { members } = yield* (yield* SyncClient).call(server, (api) => api.reads.members({ path: { team } }))
    const named = members.filter(({ name }) => foldTyped(name) === foldTyped(typed))
    const fits = named.length > 0 ? named : fitting(members, typed, ({ displayName }) => displayName)
    const candidates = fits.map(({ id, name, displayName }) => ({ id, label: `${displayName}, user ${name}` }))
    if (fits.length > 1) return yield* new AmbiguousMember({ typed, candidates })
    return fits[0] ?? (yield* new UnknownMember({ typed: oneLine(typed, 60) }))
  },
)

/** A page of the task whose id is, or begins with, `typed`. */
export const readTask: (
  server: Server,
  typed: string,
  urlParams: PageQuery,
) => Lookup<EventPage, UnknownTask | InvalidCursor> = Effect.fn("readTask")(function* (server, typed, urlParams) {
  const unknown = () => new UnknownTask({ typed: oneLine(typed, 60) })
  const prefix = idPrefix(typed)
  if (prefix === undefined) return yield* unknown()
  const path = { task: TaskId.make(prefix) }
  const page = (yield* SyncClient).call(server, (api) => api.reads.task({ path, urlParams }))
  return yield* Effect.catchTag(page, "NotFound", unknown)
})
