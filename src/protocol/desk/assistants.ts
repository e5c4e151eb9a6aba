import * as HttpApiEndpoint from "@effect/platform/HttpApiEndpoint"
import * as HttpApiGroup from "@effect/platform/HttpApiGroup"
import * as Schema from "effect/Schema"
import { AssistantName } from "../../domain/ids.ts"

export const DeskAssistant = Schema.Struct({ name: AssistantName, workspaces: Schema.Array(Schema.String) })
export type DeskAssistant = typeof DeskAssistant.Type

export class AssistantsGroup extends HttpApiGroup.make("assistants").add(
  HttpApiEndpoint.get("list")`/assistants`.addSuccess(Schema.Array(DeskAssistant)),
) {}
