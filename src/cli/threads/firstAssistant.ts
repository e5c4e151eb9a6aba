import type { CliApp } from "@effect/cli/CliApp"
import * as Effect from "effect/Effect"
import type { Assistant } from "../../domain/assistant.ts"
import { type AddAssistantError, AssistantMaker } from "../../threads/AssistantMaker.ts"
import { Assistants } from "../../threads/Assistants.ts"
import { type LocalError, SetUpServices, withBundle } from "../bundles.ts"
import { note } from "../kit/output.ts"
import { currentFolder } from "./whichAssistant.ts"

/** On the first run, makes an assistant for the current folder, says so, and gives it. */
export const addFirstAssistant: Effect.Effect<
  Assistant | undefined,
  AddAssistantError | LocalError,
  Assistants | SetUpServices | CliApp.Environment
> = Effect.gen(function* () {
  const folder = yield* currentFolder
  // Later runs need not build the bundle.
  if ((yield* (yield* Assistants).list).length > 0) return undefined
  const made = yield* withBundle(SetUpServices)(Effect.flatMap(AssistantMaker, ({ addFirst }) => addFirst(folder)))
  if (made) yield* note(`Made assistant ${made.name} for ${made.workspaces[0]}, starting from your Codex set-up.`)
  return made
})
