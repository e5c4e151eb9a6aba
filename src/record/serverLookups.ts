/** Finds on the server what a person named. When several fit, none is chosen. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { fitting, idPrefix } from "../domain/naming.ts"
import { TaskId } from "../domain/recordIds.ts"
import { oneLine } from "../domain/text.ts"
import type { PageQuery } from "../protocol/reads.ts"
import { UnknownProject, UnknownTask } from "./Journal.ts"
import { type Server, SyncClient } from "./SyncClient.ts"

const choice = {
  typed: Schema.String,
  candidates: Schema.Array(Schema.Struct({ id: Schema.String, label: Schema.String })),
}

export class AmbiguousProject extends Schema.TaggedError<AmbiguousProject>()("AmbiguousProject", choice) {}

export class AmbiguousDevice extends Schema.TaggedError<AmbiguousDevice>()("AmbiguousDevice", choice) {}

export class UnknownDevice extends Schema.TaggedError<UnknownDevice>()("UnknownDevice", { typed: Schema.String }) {}

export const findProject = Effect.fn("findProject")(function* (server: Server, typed: string) {
  const { projects } = yield* (yield* SyncClient).call(server, (api) => api.reads.projects({ urlParams: {} }))
  const fits = fitting(projects, typed, ({ alias }) => alias)
  const candidates = fits.map(({ id, alias, device }) => ({ id, label: `${alias} on ${device}` }))
  if (fits.length > 1) return yield* new AmbiguousProject({ typed, candidates })
  return fits[0] ?? (yield* new UnknownProject({ typed: oneLine(typed, 60) }))
})

export const findDevice = Effect.fn("findDevice")(function* (server: Server, typed: string) {
  const { devices } = yield* (yield* SyncClient).call(server, (api) => api.devices.list())
  const fits = fitting(devices, typed, ({ name }) => name)
  const candidates = fits.map(({ id, name, state }) => ({ id, label: `${name}, ${state}` }))
  if (fits.length > 1) return yield* new AmbiguousDevice({ typed, candidates })
  return fits[0] ?? (yield* new UnknownDevice({ typed: oneLine(typed, 60) }))
})

/** A page of the task whose id is, or begins with, `typed`. */
export const readTask = Effect.fn("readTask")(function* (server: Server, typed: string, urlParams: PageQuery) {
  const unknown = () => new UnknownTask({ typed: oneLine(typed, 60) })
  const prefix = idPrefix(typed)
  if (prefix === undefined) return yield* unknown()
  const path = { task: TaskId.make(prefix) }
  const page = (yield* SyncClient).call(server, (api) => api.reads.task({ path, urlParams }))
  return yield* Effect.catchTag(page, "NotFound", unknown)
})
