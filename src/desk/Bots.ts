import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { AssistantName } from "../domain/ids.ts"
import type { BotState } from "../protocol/desk/assistants.ts"

/** How each assistant's chat bot is doing, which the surface beside this one knows. */
export class Bots extends Context.Tag("ally/desk/Bots")<
  Bots,
  { readonly stateOf: (assistant: AssistantName) => Effect.Effect<BotState, SqlError> }
>() {}
