/** `ally status`. */
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { Connections } from "../../feishu/Connections.ts"
import type { FeishuStatus } from "../../feishu/health.ts"
import { Assistants } from "../../threads/Assistants.ts"
import { HostState, type HostStateError } from "../../threads/HostState.ts"
import { action } from "../kit/command.ts"
import { result } from "../kit/output.ts"
import { count, table } from "../kit/text.ts"
import { hostWords, upgradeAdvice } from "./hostWords.ts"

const feishuWords = ({ state, webhookUrl, error, queuedReplies, callsThisMonth }: FeishuStatus): string => {
  if (state === "disconnected") return "not connected"
  const counts = [`${count(callsThisMonth, "API call")} this month`, queuedReplies > 0 && `${queuedReplies} to send`]
  return [state, webhookUrl, `(${counts.filter(Boolean).join(", ")})`, error].filter(Boolean).join("  ")
}

export const printStatus: (
  advice?: string,
) => Effect.Effect<void, SqlError | HostStateError, HostState | Connections | Assistants> = Effect.fn("printStatus")(
  function* (advice) {
    const host = Option.getOrUndefined(yield* (yield* HostState).running)
    const connections = yield* Connections
    const assistants = yield* Effect.forEach(yield* (yield* Assistants).list, ({ name }) =>
      Effect.map(connections.status(name, host !== undefined), (feishu) => ({ name, feishu })),
    )
    const busy = host?.runningTurns ? `, with ${count(host.runningTurns, "turn")} under way` : ""
    const rows = assistants.map(({ name, feishu }) => [name, feishuWords(feishu)])
    const paragraphs = [
      host
        ? `The host is running (${hostWords(host)})${busy}.`
        : "The host is not running. Start it with `ally start`.",
      host && `The desk is at ${host.deskUrl}`,
      host && upgradeAdvice(host),
      rows.length > 0 && table([["ASSISTANT", "FEISHU"], ...rows]),
      advice,
    ]
    const status = { running: host !== undefined, pid: host?.pid ?? null, deskUrl: host?.deskUrl ?? null, assistants }
    yield* result(status, paragraphs.filter(Boolean).join("\n\n"))
  },
)

export const status = action({}, () => printStatus())
