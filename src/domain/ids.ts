import * as Schema from "effect/Schema"

export const brandedId = <const Name extends string>(name: Name): Schema.brand<typeof Schema.String, Name> =>
  Schema.String.pipe(Schema.brand(name))

export const AssistantName = brandedId("AssistantName")
export type AssistantName = typeof AssistantName.Type

/** Codex's own id for a thread. People see a `Handle` instead. */
export const ThreadId = brandedId("ThreadId")
export type ThreadId = typeof ThreadId.Type

export const TurnId = brandedId("TurnId")
export type TurnId = typeof TurnId.Type

export const Handle = brandedId("Handle")
export type Handle = typeof Handle.Type
