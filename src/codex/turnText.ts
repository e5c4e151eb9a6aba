/** What a turn says: its prompt, its answer and why it failed. Chats, the record and a backfill all go by this. */
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { type Item, textOf, type Turn } from "./protocol.ts"

export interface AgentMessage {
  readonly text: string
  readonly phase?: string | null | undefined
}

/** The phase of a piece of the answer, which the model gave before it went on working. */
export const PIECE = "partial_answer"

/** The last message that is no remark along the way, after the pieces that lead up to it. */
export const answerIn = (messages: ReadonlyArray<AgentMessage>): string => {
  const said = messages.filter(({ phase }) => phase !== "commentary")
  const earlierAnswer = said.slice(0, -1).findLastIndex(({ phase }) => phase !== PIECE)
  return said
    .slice(earlierAnswer + 1)
    .flatMap(({ text }) => text || [])
    .join("\n\n")
}

export const promptOf = (turn: Turn): string => {
  const first = turn.items.find((item) => item.type === "userMessage")
  return first === undefined ? "" : textOf(first.content)
}

export const answerOf = (turn: Turn): string => answerIn(turn.items.filter((item) => item.type === "agentMessage"))

export const isPartialAnswer = (item: Item): boolean => item.type === "agentMessage" && item.phase === PIECE

const decodeApiError = Schema.decodeUnknownOption(
  Schema.parseJson(Schema.Struct({ error: Schema.Struct({ message: Schema.String }) })),
)

/** Why a turn failed. Codex passes a provider's refusal on as JSON, of which a person needs only the sentence. */
export const failureOf = ({ error }: Turn): string =>
  Option.getOrUndefined(decodeApiError(error?.message))?.error.message ?? error?.message ?? ""
