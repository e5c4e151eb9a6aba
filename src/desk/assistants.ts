import * as HttpApiBuilder from "@effect/platform/HttpApiBuilder"
import * as Effect from "effect/Effect"
import { DeskApi } from "../protocol/DeskApi.ts"
import { Assistants } from "../threads/Assistants.ts"
import { refusing } from "./refusing.ts"

export const assistants = HttpApiBuilder.group(DeskApi, "assistants", (handlers) =>
  handlers.handle("list", () => refusing(Effect.flatMap(Assistants, ({ list }) => list))),
)
