/** An answer streams in thousands of pieces. Joining those that arrive together spares every reader most of its work. */
import * as Arr from "effect/Array"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { AnswerPiece, type Notification } from "./protocol.ts"

/** Shorter than the eye notices. */
const GATHER_MILLIS = 30

const START = `{"method":"${AnswerPiece.fields.method.literals[0]}",`

const decodePieces = Schema.decodeOption(Schema.parseJson(Schema.Array(AnswerPiece)))

/** Gives a filter for every frame, in order. It says whether it took the frame, and hands on what it holds if not. */
export const gatherPieces = (handOn: (joined: Notification) => void): ((frame: string) => boolean) => {
  let held: Array<string> = []
  let timer: NodeJS.Timeout | undefined

  const release = (): void => {
    const pieces = Option.getOrElse(decodePieces(`[${held.join()}]`), () => [])
    held = []
    clearTimeout(timer)
    for (const ofTurn of Object.values(Arr.groupBy(pieces, ({ params }): string => params.turnId))) {
      const [{ method, params }] = ofTurn
      handOn({ method, params: { ...params, delta: ofTurn.map((piece) => piece.params.delta).join("") } })
    }
  }

  return (frame) => {
    const isPiece = frame.startsWith(START)
    if (isPiece && held.push(frame) === 1) timer = setTimeout(release, GATHER_MILLIS).unref()
    if (!isPiece && held.length > 0) release()
    return isPiece
  }
}
