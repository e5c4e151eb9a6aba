import * as HttpApiEndpoint from "@effect/platform/HttpApiEndpoint"
import * as HttpApiGroup from "@effect/platform/HttpApiGroup"
import * as HttpApiSchema from "@effect/platform/HttpApiSchema"
import * as Schema from "effect/Schema"
import { Thread, UnattachedThread } from "../../domain/thread.ts"

const assistant = HttpApiSchema.param("assistant", Schema.String)
export const handle = HttpApiSchema.param("handle", Schema.String)

/** What turns the list that a page holds into the present one, archived threads included. */
const ListChanges = Schema.Struct({
  /** To give as `since` next time. */
  revision: Schema.Number,
  /** Nothing of what the page holds is to be kept. */
  whole: Schema.Boolean,
  /** New and changed threads with their places, in order. All the others keep their order. */
  placed: Schema.Array(Schema.Tuple(Schema.Number, Thread)),
})
export type ListChanges = typeof ListChanges.Type

export const withChanges = (held: ReadonlyArray<Thread>, { whole, placed }: ListChanges): ReadonlyArray<Thread> => {
  if (!whole && placed.length === 0) return held
  const [byPlace, changed] = [new Map(placed), new Set(placed.map(([, { handle }]) => handle))]
  const kept = whole ? [] : held.filter(({ handle }) => !changed.has(handle)).reverse()
  return Array.from({ length: kept.length + placed.length }, (_, at) => byPlace.get(at) ?? kept.pop() ?? []).flat()
}

/** The event `busy`: by handle, each thread in which a turn runs, or waits for its owner's answer. */
export const BusyThreads = Schema.Record({ key: Schema.String, value: Schema.Literal("running", "waiting") })
export type BusyThreads = typeof BusyThreads.Type

export class ThreadsGroup extends HttpApiGroup.make("threads")
  .add(
    HttpApiEndpoint.get("list")`/assistants/${assistant}/threads`
      .setUrlParams(Schema.Struct({ since: Schema.optional(Schema.NumberFromString) }))
      // `unattached` counts the threads that have no handle yet.
      .addSuccess(Schema.Struct({ ...ListChanges.fields, unattached: Schema.Number })),
  )
  .add(
    HttpApiEndpoint.post("create")`/assistants/${assistant}/threads`
      .setPayload(Schema.Struct({ workspace: Schema.optional(Schema.String) }))
      .addSuccess(Thread),
  )
  // The thread that Continue Thread means. Several are refused, as on every surface.
  .add(HttpApiEndpoint.get("only")`/assistants/${assistant}/only-thread`.addSuccess(Thread))
  .add(
    HttpApiEndpoint.get("unattached")`/assistants/${assistant}/unattached`.addSuccess(Schema.Array(UnattachedThread)),
  )
  .add(
    HttpApiEndpoint.post("attach")`/assistants/${assistant}/attach`
      .setPayload(Schema.Struct({ reference: Schema.String }))
      .addSuccess(Thread),
  )
  .add(HttpApiEndpoint.post("attachAll")`/assistants/${assistant}/attach-all`)
  // The desk has a binding for each assistant. This is the one that was last active.
  .add(HttpApiEndpoint.get("bound")`/bound-thread`.addSuccess(Schema.Struct({ thread: Schema.optional(Thread) })))
  .add(HttpApiEndpoint.get("get")`/threads/${handle}`.addSuccess(Thread))
  .add(
    HttpApiEndpoint.post("takeOver")`/threads/${handle}/takeover`
      .setPayload(Schema.Struct({ force: Schema.Boolean }))
      .addSuccess(Thread),
  )
  .add(
    HttpApiEndpoint.put("rename")`/threads/${handle}/title`
      .setPayload(Schema.Struct({ title: Schema.String }))
      .addSuccess(Thread),
  )
  .add(
    HttpApiEndpoint.put("setArchived")`/threads/${handle}/archived`
      .setPayload(Schema.Struct({ archived: Schema.Boolean }))
      .addSuccess(Thread),
  ) {}
