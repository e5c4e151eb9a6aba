import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Approval } from "../codex/approvals.ts"
import type { AssistantName, Handle } from "../domain/ids.ts"
import type { HostedSurface } from "../domain/surface.ts"

export type Notice =
  | { readonly _tag: "Answered"; readonly answer: string }
  | { readonly _tag: "TurnInterrupted" }
  | { readonly _tag: "TurnFailed"; readonly reason: string }
  /** The turn died with its app-server or the host. */
  | { readonly _tag: "TurnLost" }
  | { readonly _tag: "ApprovalAsked"; readonly approval: Approval }
  /** Codex asked something that cannot be shown here, such as a question, and was told no. */
  | { readonly _tag: "RequestDeclined"; readonly method: string }

export interface Telling {
  readonly assistant: AssistantName
  readonly surface: HostedSurface
  /** Always shown with the notice: the surface may have moved on to another thread. */
  readonly handle: Handle
  /** The surface's own message that this answers, if there is one. */
  readonly messageId: string | null
  readonly notice: Notice
}

/** How news of a thread reaches a surface. The surfaces provide it. */
export class Audience extends Context.Tag("ally/Audience")<
  Audience,
  {
    /** Queues the notice durably. It may run inside a transaction, so it sends nothing itself. */
    readonly tell: (telling: Telling) => Effect.Effect<void, SqlError>
  }
>() {}
