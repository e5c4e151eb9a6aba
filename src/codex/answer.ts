/** Which of a turn's messages make its answer. Chats, the record and a backfill all go by this. */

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
