/** Every expected failure, in the desk's two languages. A handler cannot fail with one that is not here. */
import * as Effect from "effect/Effect"
import * as Match from "effect/Match"
import { Refused } from "../protocol/desk/errors.ts"
import { type CommonFailure, commonWording } from "./failures/common.ts"
import { type RecordFailure, recordWording } from "./failures/record.ts"
import { type SetUpFailure, setUpWording } from "./failures/setUp.ts"
import { type ThreadFailure, threadWording } from "./failures/threads.ts"
import type { Wording } from "./failures/wording.ts"

export type Failure = CommonFailure | ThreadFailure | SetUpFailure | RecordFailure

const wording: Wording<Failure> = {
  ...commonWording,
  ...threadWording,
  ...setUpWording,
  ...recordWording,
}

export const refusing = <A, R>(work: Effect.Effect<A, Failure, R>): Effect.Effect<A, Refused, R> =>
  Effect.mapError(work, (error) => new Refused({ code: error._tag, words: Match.valueTags(error, wording) }))
