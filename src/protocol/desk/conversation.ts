import * as HttpApiEndpoint from "@effect/platform/HttpApiEndpoint"
import * as HttpApiGroup from "@effect/platform/HttpApiGroup"
import * as Schema from "effect/Schema"
import { Ask, Response } from "../../domain/ask.ts"
import { TurnId } from "../../domain/ids.ts"
import { handle } from "./threads.ts"

const StepKind = Schema.Literal("running", "editing", "searching", "usingTool")

export const Entry = Schema.Union(
  Schema.Struct({
    kind: Schema.Literal("prompt"),
    text: Schema.String,
    images: Schema.Number,
    messageId: Schema.NullOr(Schema.String),
  }),
  Schema.Struct({ kind: Schema.Literal("answer"), text: Schema.String }),
  Schema.Struct({ kind: StepKind, text: Schema.String }),
)
export type Entry = typeof Entry.Type

export const DeskTurn = Schema.Struct({
  id: TurnId,
  status: Schema.Literal("inProgress", "completed", "interrupted", "failed"),
  entries: Schema.Array(Entry),
  failure: Schema.String,
})
export type DeskTurn = typeof DeskTurn.Type

/** Oldest first. `older` is the cursor of the page before. */
export const History = Schema.Struct({ turns: Schema.Array(DeskTurn), older: Schema.NullOr(Schema.String) })
export type History = typeof History.Type

/** How a turn goes. Its text comes apart from this, as `TextDelta`. */
export const Progress = Schema.Struct({
  turn: Schema.NullOr(TurnId),
  activity: Schema.NullOr(
    Schema.Struct({ kind: Schema.Literal("thinking", "writing", ...StepKind.literals), detail: Schema.String }),
  ),
  /** A request is open, on whichever surface owns the thread. */
  waiting: Schema.Boolean,
})
export type Progress = typeof Progress.Type

/** Codex's latest message is now the first `keep` characters of what was sent before, and then `add`. */
export const TextDelta = Schema.Struct({ turn: TurnId, keep: Schema.Number, add: Schema.String })
export type TextDelta = typeof TextDelta.Type

/** What Codex asks of the desk. An answer names `key`, so that it can answer nothing else. */
export const OpenRequest = Schema.Struct({ key: Schema.String, ask: Ask })
export type OpenRequest = typeof OpenRequest.Type

/** What befell the desk's latest turn that Codex's history does not tell. */
export const Mishap = Schema.Union(
  Schema.TaggedStruct("TurnLost", {}),
  Schema.TaggedStruct("RequestDeclined", { gist: Schema.String }),
)
export type Mishap = typeof Mishap.Type

/** The events of the thread on screen, by name. Each comes when it changes; all but `text` on connecting too. */
export const LiveEvents = {
  progress: Progress,
  text: TextDelta,
  request: Schema.NullOr(OpenRequest),
  mishaps: Schema.Array(Mishap),
}

const Message = Schema.Struct({
  text: Schema.NonEmptyString,
  messageId: Schema.UUID,
  /** An earlier try got no answer, so Codex may have the message already. */
  retry: Schema.Boolean,
})

export class ConversationGroup extends HttpApiGroup.make("conversation")
  .add(
    HttpApiEndpoint.get("history")`/threads/${handle}/turns`
      .setUrlParams(
        Schema.Struct({
          limit: Schema.NumberFromString.pipe(Schema.int(), Schema.between(1, 100)),
          cursor: Schema.optional(Schema.String),
        }),
      )
      .addSuccess(History),
  )
  .add(
    HttpApiEndpoint.post("send")`/threads/${handle}/messages`
      .setPayload(Message)
      .addSuccess(Schema.Struct({ steered: Schema.Boolean })),
  )
  .add(HttpApiEndpoint.post("stop")`/threads/${handle}/stop`.setPayload(Schema.Struct({ turn: TurnId })))
  .add(
    HttpApiEndpoint.post("decide")`/threads/${handle}/decision`.setPayload(
      Schema.Struct({ request: Schema.String, response: Response }),
    ),
  ) {}
