import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Ask, Response } from "../domain/ask.ts"
import type { AssistantName, Handle, ThreadId, TurnId } from "../domain/ids.ts"
import type { HostedSurface, Surface } from "../domain/surface.ts"

/** A request is `moved` to a new owner, and `withdrawn` when it was answered elsewhere or its turn ended. */
export type Outcome = Response | "moved" | "withdrawn"

export type WatchedEvent = "completed" | "interrupted" | "failed" | "waiting"

export type Notice =
  /** A turn runs whose end this surface will hear of. It may be told again. `LiveTurns` has how it goes. */
  | { readonly _tag: "Working"; readonly thread: ThreadId }
  | { readonly _tag: "Answered"; readonly answer: string }
  | { readonly _tag: "TurnInterrupted" }
  | { readonly _tag: "TurnFailed"; readonly reason: string }
  /** The turn died with its app-server or the host. */
  | { readonly _tag: "TurnLost" }
  | { readonly _tag: "Asked"; readonly request: string; readonly ask: Ask }
  /** Follows each `Asked` once, unless the host dies first. */
  | { readonly _tag: "Settled"; readonly request: string; readonly ask: Ask; readonly outcome: Outcome }
  /** News of a thread that the surface only watches. `text` is the answer, where the surface may read it. */
  | { readonly _tag: "Watched"; readonly event: WatchedEvent; readonly owner: Surface; readonly text: string }
  /** Codex asked something that cannot be shown here, such as a tool's own form, and was told no. `gist` may be empty. */
  | { readonly _tag: "RequestDeclined"; readonly gist: string }

export interface Telling {
  readonly assistant: AssistantName
  readonly surface: HostedSurface
  /** Always shown with the notice: the surface may have moved on to another thread. */
  readonly handle: Handle
  /** The turn that runs or has ended. Null for a request. */
  readonly turn: TurnId | null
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
    /** Whether anyone is there to be told. Not so in the private chat of a person who has been shut out. */
    readonly reaches: (assistant: AssistantName, surface: HostedSurface) => Effect.Effect<boolean, SqlError>
  }
>() {}
