import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type { CodexClient } from "../codex/CodexClient.ts"
import { type CodexError, isHeldElsewhere } from "../codex/errors.ts"
import { follow, needsLogin } from "../codex/threads.ts"
import { findWriter } from "../codex/writerLock.ts"
import type { Assistant } from "../domain/assistant.ts"
import { HeldByAnotherProcess, LoginRequired, type WorkspaceMissing } from "../domain/errors.ts"
import type { ManagedThread } from "./ThreadRegistry.ts"
import { existingFolder } from "./workspace.ts"

export type OpenError = WorkspaceMissing | LoginRequired | HeldByAnotherProcess | CodexError

export const requireLogin = (
  codex: CodexClient,
  assistant: Assistant,
): Effect.Effect<void, LoginRequired | CodexError> =>
  Effect.flatMap(needsLogin(codex), (needed) =>
    needed ? new LoginRequired({ assistant: assistant.name }) : Effect.void,
  )

/** Loads a managed thread, ready for a turn, or says what stands in the way. */
export const openThread: (
  codex: CodexClient,
  assistant: Assistant,
  thread: ManagedThread,
) => Effect.Effect<void, OpenError> = Effect.fn("openThread")(function* (
  codex: CodexClient,
  assistant: Assistant,
  thread: ManagedThread,
) {
  yield* existingFolder(thread.workspace)
  if (codex.followed.has(thread.id)) return
  yield* requireLogin(codex, assistant)
  yield* Effect.catchIf(follow(codex, thread), isHeldElsewhere, () =>
    Effect.flatMap(
      findWriter(assistant.codexHome, thread.id),
      (pid) => new HeldByAnotherProcess({ handle: thread.handle, pid: Option.getOrNull(pid) }),
    ),
  )
})
