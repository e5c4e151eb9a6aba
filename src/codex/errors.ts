import * as Schema from "effect/Schema"

/** Codex answered a request with an error. */
export class CodexRefused extends Schema.TaggedError<CodexRefused>()("CodexRefused", {
  method: Schema.String,
  reason: Schema.String,
}) {}

/** The app-server cannot be reached, or went away before it answered. */
export class CodexUnreachable extends Schema.TaggedError<CodexUnreachable>()("CodexUnreachable", {
  reason: Schema.String,
}) {}

export type CodexError = CodexRefused | CodexUnreachable

// Every refusal has the same code, so they are told apart by their text, here and nowhere else.
export const isHeldElsewhere = (error: CodexError): boolean => error.reason.includes("already has an active writer")
export const isUnknownThread = (error: CodexError): boolean =>
  /thread not (found|loaded)|no rollout found|invalid (thread|session) id/i.test(error.reason)
export const isClosing = (error: CodexError): boolean => error.reason.includes("is closing")
export const isTurnOver = (error: CodexError): boolean => /no active turn|expected active turn/.test(error.reason)
