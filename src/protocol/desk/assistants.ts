import * as HttpApiEndpoint from "@effect/platform/HttpApiEndpoint"
import * as HttpApiGroup from "@effect/platform/HttpApiGroup"
import * as HttpApiSchema from "@effect/platform/HttpApiSchema"
import * as Schema from "effect/Schema"
import { AssistantName } from "../../domain/ids.ts"

export const DeskAssistant = Schema.Struct({ name: AssistantName, workspaces: Schema.Array(Schema.String) })
export type DeskAssistant = typeof DeskAssistant.Type

export const BotState = Schema.Struct({
  state: Schema.Literal("disconnected", "stopped", "listening", "starting", "connected", "reconnecting", "failed"),
  error: Schema.NullOr(Schema.String),
})
export type BotState = typeof BotState.Type

const { get, post } = HttpApiEndpoint
const name = HttpApiSchema.param("name", Schema.String)

export class AssistantsGroup extends HttpApiGroup.make("assistants")
  .add(get("list")`/assistants`.addSuccess(Schema.Array(DeskAssistant)))
  .add(
    post("add")`/assistants`
      .setPayload(Schema.Struct({ name: Schema.String, workspace: Schema.String }))
      .addSuccess(DeskAssistant),
  )
  .add(post("addWorkspace")`/assistants/${name}/workspaces`.setPayload(Schema.Struct({ folder: Schema.String })))
  .add(get("login")`/assistants/${name}/login`.addSuccess(Schema.Struct({ needed: Schema.Boolean })))
  .add(get("bot")`/assistants/${name}/bot`.addSuccess(BotState)) {}
