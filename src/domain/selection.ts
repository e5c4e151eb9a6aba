/**
 * Which thread a person means.
 *
 * - A handle names exactly one thread; a prefix names none.
 * - Without a handle, a thread is chosen only when it is the only candidate.
 * - Recency, ownership and the default pointer never choose, and nothing falls back to a new thread.
 */
import * as Either from "effect/Either"
import { AmbiguousCandidates, NoCandidates, ThreadArchived, UnknownHandle } from "./errors.ts"
import { readHandle } from "./handle.ts"
import type { AssistantName } from "./ids.ts"
import { oneLine } from "./text.ts"
import type { Thread, UnattachedThread } from "./thread.ts"

export type SelectionError = NoCandidates | AmbiguousCandidates | UnknownHandle | ThreadArchived

export const onlyCandidate = <Candidate extends Thread | UnattachedThread>(
  assistant: AssistantName,
  action: NoCandidates["action"],
  candidates: ReadonlyArray<Candidate>,
): Either.Either<Candidate, NoCandidates | AmbiguousCandidates> => {
  const [first, second] = candidates
  if (first === undefined) return Either.left(new NoCandidates({ assistant, action }))
  return second === undefined ? Either.right(first) : Either.left(new AmbiguousCandidates({ assistant, candidates }))
}

export const unknownHandle = (typed: string): UnknownHandle => new UnknownHandle({ handle: oneLine(typed, 40) })

/** `threads` are one assistant's, so another assistant's handle is unknown. */
export const selectThread = (
  assistant: AssistantName,
  threads: ReadonlyArray<Thread>,
  typedHandle: string | undefined,
): Either.Either<Thread, SelectionError> => {
  if (typedHandle === undefined) {
    const unarchived = threads.filter((thread) => !thread.archived)
    return onlyCandidate(assistant, "continue", unarchived)
  }
  const handle = readHandle(typedHandle)
  const named = threads.find((thread) => thread.handle === handle)
  if (named === undefined) return Either.left(unknownHandle(typedHandle))
  return named.archived ? Either.left(new ThreadArchived({ handle })) : Either.right(named)
}
