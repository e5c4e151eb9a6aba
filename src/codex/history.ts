/** A thread's past, told as its hooks would have told it. */
import * as Effect from "effect/Effect"
import type { EventKind } from "../domain/event.ts"
import type { ThreadId } from "../domain/ids.ts"
import { timeOfId } from "../domain/stamping.ts"
import type { CodexClient } from "./CodexClient.ts"
import type { CodexError } from "./errors.ts"
import type { Item, Results, Turn } from "./protocol.ts"
import { answerOf } from "./turnText.ts"

export interface PastEvent {
  readonly turnId: string
  /** Milliseconds, as is `at`. */
  readonly startedAt: number
  readonly at: number
  readonly kind: EventKind
  readonly text: string
}

/** A page holds all of its turns' output. */
const TURNS_PER_PAGE = 10

const eventsOf = (turn: Turn, startedAt: number, isLast: boolean): ReadonlyArray<PastEvent> => {
  const events: Array<PastEvent> = []
  const add = (kind: EventKind, text: string, at: number | null | undefined): number =>
    events.push({ turnId: turn.id, startedAt, kind, text, at: Math.max(at ?? 0, events.at(-1)?.at ?? startedAt) })
  let items: Array<Item> = []
  for (const item of turn.items) {
    items.push(item)
    if (item.type === "userMessage") add("prompt", item.content.map(({ text = "" }) => text).join(""), item.startedAtMs)
    if (item.type !== "hookPrompt") continue
    // Codex had stopped with an answer, and someone's hook sent it back to work.
    add("answer", answerOf({ ...turn, items }), undefined)
    items = []
  }
  const [answer, endedAt] = [answerOf({ ...turn, items }), turn.completedAt && turn.completedAt * 1000]
  if (events.length === 0 && answer === "") return []
  if (turn.status === "completed") add("answer", answer, endedAt)
  // A turn that still runs in another process reads as interrupted too, but has no end.
  else if (turn.status === "interrupted" ? endedAt : turn.status === "failed" && isLast) add("interrupt", "", endedAt)
  return events
}

/** Oldest first. A fork gives only its own turns: those it inherited are its parent's, and may be another account's. */
export const pastEvents: (
  codex: CodexClient,
  threadId: ThreadId,
) => Effect.Effect<ReadonlyArray<PastEvent>, CodexError> = Effect.fn("pastEvents")(function* (codex, threadId) {
  // A listing does not say which threads are forks.
  const { thread } = yield* codex.request("thread/read", { threadId })
  const createdAt = timeOfId(threadId) ?? (thread.createdAt ?? 0) * 1000
  const events: Array<PastEvent> = []
  let [cursor, previous]: [string | null, number] = [null, thread.forkedFromId ? 0 : createdAt]
  do {
    const query: object = { threadId, cursor, limit: TURNS_PER_PAGE, sortDirection: "asc", itemsView: "full" }
    const page: Results["thread/turns/list"] = yield* codex.request("thread/turns/list", query)
    cursor = page.nextCursor
    for (const turn of page.data) {
      previous = timeOfId(turn.id) ?? Math.max((turn.startedAt ?? 0) * 1000, previous + 1)
      if (thread.forkedFromId && previous < createdAt) continue
      events.push(...eventsOf(turn, previous, cursor === null && turn === page.data.at(-1)))
    }
  } while (cursor !== null)
  return events
})
