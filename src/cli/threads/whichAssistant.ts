import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import type { Assistant, AssistantChoiceError } from "../../domain/assistant.ts"
import { WorkspaceMissing } from "../../domain/errors.ts"
import { Assistants } from "../../threads/Assistants.ts"

/** Fails in a shell whose folder has been deleted. */
export const currentFolder: Effect.Effect<string, WorkspaceMissing> = Effect.try({
  try: () => process.cwd(),
  catch: () => new WorkspaceMissing({ workspace: process.env["PWD"] ?? "." }),
})

/** The assistant that `--assistant` names, or the only one that fits the current folder. */
export const whichAssistant: (
  name: string | undefined,
) => Effect.Effect<Assistant, AssistantChoiceError | SqlError, Assistants> = Effect.fn("whichAssistant")(
  function* (name) {
    const folder = yield* Effect.orElseSucceed(currentFolder, () => "")
    return yield* (yield* Assistants).select(name, folder)
  },
)
