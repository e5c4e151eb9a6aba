/** How an assistant's bot is doing, in words. */
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type { AssistantName } from "../../domain/ids.ts"
import { Connections } from "../../feishu/Connections.ts"
import type { FeishuStatus } from "../../feishu/health.ts"
import { HostState, type HostStateError } from "../../threads/HostState.ts"

export const statusOf: (
  assistant: AssistantName,
) => Effect.Effect<FeishuStatus, SqlError | HostStateError, Connections | HostState> = Effect.fnUntraced(
  function* (assistant) {
    return yield* (yield* Connections).status(assistant, Option.isSome(yield* (yield* HostState).running))
  },
)

export const isDeaf = ({ state }: FeishuStatus): boolean => state === "failed" || state === "reconnecting"

/** What stands between the bot and its next message, as a line to append. */
export const obstacle = (status: FeishuStatus): string => {
  if (status.state === "stopped") return "\nThe host is not running. Start it first with `ally start --detach`."
  return isDeaf(status) ? `\n${status.error}` : ""
}
