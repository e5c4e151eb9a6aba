import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as PubSub from "effect/PubSub"
import * as Stream from "effect/Stream"
import type { Item, Notification } from "../codex/protocol.ts"
import type { ThreadId, TurnId } from "../domain/ids.ts"

/** What Codex is doing. `detail` is the command, the files, the tool or the query, and may be empty. */
export interface Activity {
  readonly kind: "thinking" | "writing" | "running" | "editing" | "searching" | "usingTool"
  readonly detail: string
}

export interface LiveTurn {
  readonly turn: TurnId
  /** When the host first heard of it, in milliseconds. */
  readonly startedAt: number
  readonly activity: Activity
  /** Codex's latest message as far as it has come: a remark along the way, and in the end the answer. */
  readonly text: string
}

/** Turns under way in the threads that the host follows. This is for show: no answer depends on it. */
export class LiveTurns extends Context.Tag("ally/LiveTurns")<
  LiveTurns,
  {
    /** Takes in what Codex says of a followed thread. */
    readonly hear: (notification: Notification) => Effect.Effect<void>
    /** Drops the turn of a thread that has ended without a word. */
    readonly forget: (thread: ThreadId) => Effect.Effect<void>
    readonly current: (thread: ThreadId) => LiveTurn | undefined
    /** Names a thread whenever its turn has begun, moved on or ended. A slow reader misses the oldest. */
    readonly changes: Stream.Stream<ThreadId>
  }
>() {}

const THINKING: Activity = { kind: "thinking", detail: "" }

export const activityOf = (item: Item): Activity => {
  switch (item.type) {
    case "agentMessage":
      return { kind: "writing", detail: "" }
    case "commandExecution":
      return { kind: "running", detail: item.command }
    case "fileChange":
      return { kind: "editing", detail: item.changes.map(({ path }) => path.split("/").at(-1)).join(", ") }
    case "webSearch":
      return { kind: "searching", detail: item.query ?? "" }
    case "mcpToolCall":
      return { kind: "usingTool", detail: item.tool }
    default:
      return THINKING
  }
}

export const make: Effect.Effect<LiveTurns["Type"]> = Effect.gen(function* () {
  const turns = new Map<ThreadId, LiveTurn>()
  const moved = yield* PubSub.sliding<ThreadId>(256)

  // A turn that began before the host followed its thread is first heard of by an item.
  const update = Effect.fnUntraced(function* (
    thread: ThreadId,
    turn: TurnId,
    change: (before: LiveTurn) => Partial<LiveTurn>,
  ) {
    const known = turns.get(thread)
    const before =
      known?.turn === turn ? known : { turn, startedAt: yield* Clock.currentTimeMillis, activity: THINKING, text: "" }
    turns.set(thread, { ...before, ...change(before) })
    yield* moved.publish(thread)
  })

  const forget = (thread: ThreadId): Effect.Effect<void> =>
    Effect.suspend(() => (turns.delete(thread) ? Effect.asVoid(moved.publish(thread)) : Effect.void))

  const hear = ({ method, params }: Notification): Effect.Effect<void> => {
    switch (method) {
      case "turn/started":
        return update(params.threadId, params.turn.id, () => ({}))
      case "item/started":
        return update(params.threadId, params.turnId, ({ text }) => ({
          activity: activityOf(params.item),
          // Codex drops a half-written message when a prompt joins the turn.
          text: params.item.type === "agentMessage" ? params.item.text : params.item.type === "userMessage" ? "" : text,
        }))
      case "item/agentMessage/delta":
        return update(params.threadId, params.turnId, ({ text }) => ({ text: text + params.delta }))
      case "turn/completed":
        return forget(params.threadId)
      default:
        return Effect.void
    }
  }

  return { hear, forget, current: (thread) => turns.get(thread), changes: Stream.fromPubSub(moved) }
})

export const layer: Layer.Layer<LiveTurns> = Layer.effect(LiveTurns, make)
