import * as HttpApiBuilder from "@effect/platform/HttpApiBuilder"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import { type Item, textOf, type Turn } from "../codex/protocol.ts"
import { failureOf } from "../codex/turnText.ts"
import type { Response } from "../domain/ask.ts"
import type { TurnId } from "../domain/ids.ts"
import { clip } from "../domain/text.ts"
import type { DeskTurn, Entry } from "../protocol/desk/conversation.ts"
import { DeskApi } from "../protocol/DeskApi.ts"
import { Assistants } from "../threads/Assistants.ts"
import { CodexAccess } from "../threads/CodexAccess.ts"
import { Conversations } from "../threads/Conversations.ts"
import { activityOf } from "../threads/LiveTurns.ts"
import { ThreadRegistry } from "../threads/ThreadRegistry.ts"
import { refusing } from "./refusing.ts"

/** A step only says what Codex did, and a command can hold a whole file. */
const STEP_LIMIT = 2000

const entriesOf = (item: Item): ReadonlyArray<Entry> => {
  if (item.type === "userMessage") {
    const images = item.content.filter(({ type }) => /image/i.test(type)).length
    return [{ kind: "prompt", text: textOf(item.content), images, messageId: item.clientId ?? null }]
  }
  if (item.type === "agentMessage") return item.text === "" ? [] : [{ kind: "answer", text: item.text }]
  const { kind, detail } = activityOf(item)
  return kind === "thinking" || kind === "writing" ? [] : [{ kind, text: clip(detail, STEP_LIMIT) }]
}

const shownTurn = (turn: Turn): DeskTurn => ({
  id: turn.id,
  status: turn.status,
  entries: turn.items.flatMap(entriesOf),
  failure: failureOf(turn),
})

export const conversation = HttpApiBuilder.group(DeskApi, "conversation", (handlers) =>
  Effect.gen(function* () {
    const [assistants, registry] = yield* Effect.all([Assistants, ThreadRegistry])
    const [conversations, access] = yield* Effect.all([Conversations, CodexAccess])

    const locate = Effect.fnUntraced(function* (handle: string) {
      const thread = yield* registry.byHandle(handle)
      return { thread, assistant: yield* assistants.get(thread.assistant) }
    })

    /** Codex reads this without the thread's lock, so looking takes nothing from the owner. */
    const history = Effect.fnUntraced(function* (handle: string, limit: number, cursor: string | undefined) {
      const { thread, assistant } = yield* locate(handle)
      const codex = yield* access.client(assistant)
      const page = yield* codex.request("thread/turns/list", { threadId: thread.id, limit, cursor, itemsView: "full" })
      return { turns: page.data.map(shownTurn).reverse(), older: page.nextCursor }
    })

    const send = Effect.fnUntraced(
      function* (handle: string, messageId: string, text: string, recovered: boolean) {
        const { assistant } = yield* locate(handle)
        const sent = yield* conversations.prompt({ assistant, surface: "desk", handle, messageId, text, recovered })
        return { steered: sent.steered }
      },
      // A closed tab must not leave a turn begun and unnoted.
      (sending) => Effect.flatMap(Effect.forkDaemon(sending), Fiber.join),
    )

    const stop = Effect.fnUntraced(function* (handle: string, turn: TurnId) {
      const { thread, assistant } = yield* locate(handle)
      yield* conversations.interrupt(assistant, "desk", { handle: thread.handle, turn })
    })

    const decide = Effect.fnUntraced(function* (handle: string, request: string, response: Response) {
      const { assistant } = yield* registry.byHandle(handle)
      yield* conversations.decide({ assistant, surface: "desk", handle, request, response })
    }, Effect.uninterruptible)

    return handlers
      .handle("history", ({ path, urlParams }) => refusing(history(path.handle, urlParams.limit, urlParams.cursor)))
      .handle("send", ({ path, payload }) =>
        refusing(send(path.handle, payload.messageId, payload.text, payload.retry)),
      )
      .handle("stop", ({ path, payload }) => refusing(stop(path.handle, payload.turn)))
      .handle("decide", ({ path, payload }) => refusing(decide(path.handle, payload.request, payload.response)))
  }),
)
