import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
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
    /** The same for the text feed, which is too frequent to take a fiber's turn. */
    readonly hearText: (notification: Notification) => void
    /** Drops the turn of a thread that has ended without a word. */
    readonly forget: (thread: ThreadId) => Effect.Effect<void>
    readonly current: (thread: ThreadId) => LiveTurn | undefined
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

type Progress = Omit<LiveTurn, "text">
type Writing = Pick<LiveTurn, "turn" | "text">

const make = (): LiveTurns["Type"] => {
  // Two maps, since progress and text come on two connections, and either may be ahead.
  const progress = new Map<ThreadId, Progress>()
  const writing = new Map<ThreadId, Writing>()

  // A turn that began before the host followed its thread is first heard of by an item.
  const update = (thread: ThreadId, turn: TurnId, activity: Activity): Effect.Effect<void> =>
    Effect.map(Clock.currentTimeMillis, (now) => {
      const known = progress.get(thread)
      progress.set(thread, { turn, activity, startedAt: known?.turn === turn ? known.startedAt : now })
    })

  const forget = (thread: ThreadId, turn?: TurnId): Effect.Effect<void> =>
    Effect.sync(() => {
      progress.delete(thread)
      if (turn === undefined || writing.get(thread)?.turn === turn) writing.delete(thread)
    })

  const hear = ({ method, params }: Notification): Effect.Effect<void> => {
    if (method === "turn/started") return update(params.threadId, params.turn.id, THINKING)
    if (method === "item/started") return update(params.threadId, params.turnId, activityOf(params.item))
    return method === "turn/completed" ? forget(params.threadId, params.turn.id) : Effect.void
  }

  const textIn = (thread: ThreadId, turn: TurnId): string | undefined => {
    const known = writing.get(thread)
    return known?.turn === turn ? known.text : undefined
  }

  const hearText = ({ method, params }: Notification): void => {
    if (method !== "item/agentMessage/delta" && method !== "item/started") return
    const { threadId, turnId: turn } = params
    // A message that is joined in its middle lacks its beginning.
    if ("delta" in params) writing.set(threadId, { turn, text: (textIn(threadId, turn) ?? "…") + params.delta })
    else if (params.item.type === "agentMessage") writing.set(threadId, { turn, text: params.item.text })
    // Codex drops a half-written message when a prompt joins the turn.
    else if (params.item.type === "userMessage") writing.set(threadId, { turn, text: "" })
  }

  const current = (thread: ThreadId): LiveTurn | undefined => {
    const known = progress.get(thread)
    return known && { ...known, text: textIn(thread, known.turn) ?? "" }
  }

  return { hear, hearText, forget, current }
}

export const layer: Layer.Layer<LiveTurns> = Layer.sync(LiveTurns, make)
