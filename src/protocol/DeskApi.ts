/** The API between the host and the desk page. It changes with the page, and is no interface to script against. */
import * as HttpApi from "@effect/platform/HttpApi"
import * as HttpApiEndpoint from "@effect/platform/HttpApiEndpoint"
import * as HttpApiGroup from "@effect/platform/HttpApiGroup"
import * as HttpApiSchema from "@effect/platform/HttpApiSchema"
import * as Schema from "effect/Schema"
import { AssistantsGroup } from "./desk/assistants.ts"
import { ConversationGroup } from "./desk/conversation.ts"
import { Refused, TokenRequired } from "./desk/errors.ts"
import { RecordGroup } from "./desk/record.ts"
import { ThreadsGroup } from "./desk/threads.ts"

/**
 * Server-sent events. `changed` is a hint that the host's database has, and comes once on connecting. With `thread`,
 * that thread's `LiveEvents` come too. `busy` gives the `BusyThreads`.
 */
class Events extends HttpApiGroup.make("events").add(
  HttpApiEndpoint.get("stream")`/events`
    .setUrlParams(Schema.Struct({ thread: Schema.optional(Schema.String) }))
    .addSuccess(HttpApiSchema.Text({ contentType: "text/event-stream" })),
) {}

export class DeskApi extends HttpApi.make("desk")
  .add(Events)
  .add(ThreadsGroup)
  .add(ConversationGroup)
  .add(AssistantsGroup)
  .add(RecordGroup)
  .addError(Refused)
  .addError(Refused, { status: 413 })
  .addError(TokenRequired)
  .prefix("/api") {}
