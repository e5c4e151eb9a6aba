import * as HttpApiEndpoint from "@effect/platform/HttpApiEndpoint"
import * as HttpApiGroup from "@effect/platform/HttpApiGroup"
import * as HttpApiSchema from "@effect/platform/HttpApiSchema"
import * as Schema from "effect/Schema"
import { Thread, UnattachedThread } from "../../domain/thread.ts"

const assistant = HttpApiSchema.param("assistant", Schema.String)
export const handle = HttpApiSchema.param("handle", Schema.String)

/** Archived threads too. `unattached` counts those that have no handle yet. */
export const ThreadListing = Schema.Struct({ threads: Schema.Array(Thread), unattached: Schema.Number })
export type ThreadListing = typeof ThreadListing.Type

/** The event `busy`: by handle, each thread in which a turn runs, or waits for its owner's answer. */
export const BusyThreads = Schema.Record({ key: Schema.String, value: Schema.Literal("running", "waiting") })
export type BusyThreads = typeof BusyThreads.Type

export class ThreadsGroup extends HttpApiGroup.make("threads")
  .add(HttpApiEndpoint.get("list")`/assistants/${assistant}/threads`.addSuccess(ThreadListing))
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
