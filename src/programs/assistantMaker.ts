import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Recording } from "../record/Recording.ts"
import * as AssistantMaker from "../threads/AssistantMaker.ts"

const newHomes = Layer.effect(
  AssistantMaker.NewHomes,
  Effect.map(Recording, ({ cover }) => ({ prepare: cover })),
)

/** Makes assistants whose homes are recorded from the start. */
export const assistantMaker = Layer.provide(AssistantMaker.layer, newHomes)
