import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { CodexClient } from "../codex/CodexClient.ts"
import type { CodexError } from "../codex/errors.ts"
import type { Assistant } from "../domain/assistant.ts"

/** The way to an assistant's one app-server: direct inside the host, through the host's relay from the CLI. */
export class CodexAccess extends Context.Tag("ally/CodexAccess")<
  CodexAccess,
  {
    /** Starts the server if need be. The connection is shared, and outlives the call. */
    readonly client: (assistant: Assistant) => Effect.Effect<CodexClient, CodexError>
  }
>() {}
