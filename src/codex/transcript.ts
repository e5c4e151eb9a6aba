/**
 * The Stop hook gets only the last message of an answer that came in pieces. The others are in the thread's transcript,
 * whose form is private to Codex: where that is missing or has changed, the hook's text stands.
 */
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { closeSync, openSync, readSync, statSync } from "node:fs"
import { type AgentMessage, answerIn, PIECE } from "./turnText.ts"

const FIRST_LOOK_BYTES = 128 * 1024
const LAST_LOOK_BYTES = 32 * 1024 * 1024

const decodeLine = Schema.decodeUnknownOption(
  Schema.parseJson(
    Schema.Struct({
      payload: Schema.Struct({
        turn_id: Schema.String,
        item: Schema.Struct({
          type: Schema.Literal("AgentMessage"),
          content: Schema.Array(Schema.Struct({ text: Schema.String })),
          phase: Schema.optional(Schema.NullOr(Schema.String)),
        }),
      }),
    }),
  ),
)

function* linesWith(bytes: Buffer, word: string): Generator<string> {
  for (let at = bytes.indexOf(word); at >= 0;) {
    const end = bytes.indexOf("\n", at)
    if (end < 0) return
    yield bytes.toString("utf8", bytes.lastIndexOf("\n", at) + 1, end)
    at = bytes.indexOf(word, end)
  }
}

/** The end of the file, from about where the turn began. */
const tailFrom = Option.liftThrowable((path: string, turn: string): Buffer => {
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0
  if (size === 0) return Buffer.alloc(0)
  const file = openSync(path, "r")
  try {
    for (let wanted = FIRST_LOOK_BYTES; ; wanted *= 4) {
      const room = Buffer.allocUnsafe(Math.min(wanted, size))
      const tail = room.subarray(0, readSync(file, room, { position: size - room.length }))
      const holdsStart = [...linesWith(tail, '"type":"task_started"')].some((line) => line.includes(turn))
      if (holdsStart || wanted >= Math.min(size, LAST_LOOK_BYTES)) return tail
    }
  } finally {
    closeSync(file)
  }
})

const messagesFrom = (path: string, firstTurn: string): ReadonlyMap<string, ReadonlyArray<AgentMessage>> => {
  const byTurn = new Map<string, Array<AgentMessage>>()
  const tail = Option.getOrUndefined(tailFrom(path, firstTurn))
  if (!tail?.includes(PIECE)) return byTurn
  for (const line of linesWith(tail, '"type":"AgentMessage"')) {
    Option.map(decodeLine(line), ({ payload: { turn_id: turn, item } }) => {
      const message = { phase: item.phase, text: item.content.map(({ text }) => text).join("") }
      byTurn.set(turn, [...(byTurn.get(turn) ?? []), message])
    })
  }
  return byTurn
}

/** The answer of `turn` that ends in `last`. */
export type WholeAnswer = (transcript: string, turn: string, last: string) => string

/** For hooks that have all fired, asked oldest first. It reads each transcript once. */
export const wholeAnswers = (): WholeAnswer => {
  const read = new Map<string, ReturnType<typeof messagesFrom>>()
  return (transcript, turn, last) => {
    const turns = read.get(transcript) ?? messagesFrom(transcript, turn)
    read.set(transcript, turns)
    const messages = turns.get(turn) ?? []
    // A turn can stop twice, and the transcript may by now hold its later answer too.
    const own = messages.findLastIndex(({ text }) => text === last)
    return answerIn([...(own < 0 ? messages : messages.slice(0, own)), { text: last }])
  }
}
