/** How an assistant's bot is doing: what the host reports, and the one state that a person is shown. */
import * as Schema from "effect/Schema"
import type { AssistantName } from "../domain/ids.ts"
import { Flag } from "../sql/rows.ts"

export const Listener = Schema.Struct({ port: Schema.Number, listening: Flag, error: Schema.NullOr(Schema.String) })
export type Listener = typeof Listener.Type

export const SocketReport = Schema.Struct({
  state: Schema.Literal("starting", "connected", "reconnecting", "failed"),
  error: Schema.NullOr(Schema.String),
})
export type SocketReport = typeof SocketReport.Type

export interface FeishuStatus {
  /** Events arrive only while `connected` or `listening`. Trouble in sending shows in `error` alone. */
  readonly state: "disconnected" | "stopped" | "listening" | SocketReport["state"]
  readonly webhookUrl: string | null
  /** What is wrong and what to do about it, until a later attempt succeeds. */
  readonly error: string | null
  readonly queuedReplies: number
  readonly callsThisMonth: number
}

/** What is stored of one app. */
export const Reported = Schema.Struct({
  byWebhook: Flag,
  socketState: SocketReport.fields.state,
  socketError: SocketReport.fields.error,
  /** From the last attempt to send. */
  error: Schema.NullOr(Schema.String),
  queuedReplies: Schema.Number,
})

type Facts = typeof Reported.Type & {
  readonly assistant: AssistantName
  readonly hostRunning: boolean
  readonly listener: Listener
  readonly callsThisMonth: number
}

export const disconnected: FeishuStatus = {
  state: "disconnected",
  webhookUrl: null,
  error: null,
  queuedReplies: 0,
  callsThisMonth: 0,
}

const transportOf = ({
  byWebhook,
  socketState,
  socketError,
  listener,
}: Facts): Pick<FeishuStatus, "state" | "error"> => {
  if (!byWebhook) return { state: socketState, error: socketError }
  if (listener.error !== null) return { state: "failed", error: listener.error }
  return { state: listener.listening ? "listening" : "starting", error: null }
}

export const statusOf = (facts: Facts): FeishuStatus => {
  const { assistant, byWebhook, listener, queuedReplies, callsThisMonth } = facts
  const { state, error } = facts.hostRunning ? transportOf(facts) : { state: "stopped" as const, error: null }
  const webhookUrl = byWebhook ? `http://127.0.0.1:${listener.port}/feishu/${encodeURIComponent(assistant)}` : null
  return { state, webhookUrl, error: error ?? facts.error, queuedReplies, callsThisMonth }
}
