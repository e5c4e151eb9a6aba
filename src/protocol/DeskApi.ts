/** The API between the host and the desk page. It changes with the page, and is no interface to script against. */
import * as HttpApi from "@effect/platform/HttpApi"
import * as HttpApiEndpoint from "@effect/platform/HttpApiEndpoint"
import * as HttpApiGroup from "@effect/platform/HttpApiGroup"
import * as HttpApiSchema from "@effect/platform/HttpApiSchema"
import { AssistantsGroup } from "./desk/assistants.ts"
import { Refused, TokenRequired } from "./desk/errors.ts"
import { RecordGroup } from "./desk/record.ts"

/** Server-sent events. `changed` is a hint that the host's database has, and comes once on connecting. */
class Events extends HttpApiGroup.make("events").add(
  HttpApiEndpoint.get("stream")`/events`.addSuccess(HttpApiSchema.Text({ contentType: "text/event-stream" })),
) {}

export class DeskApi extends HttpApi.make("desk")
  .add(Events)
  .add(AssistantsGroup)
  .add(RecordGroup)
  .addError(Refused)
  .addError(TokenRequired)
  .prefix("/api") {}
