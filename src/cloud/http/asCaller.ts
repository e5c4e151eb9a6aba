/** What the handlers share. */
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import { InvalidRequest, type ServerUnavailable } from "../../protocol/errors.ts"
import { Caller } from "../../protocol/SyncApi.ts"
import type { UnfitPassword } from "../SignIn.ts"
import { orUnavailable } from "./unavailable.ts"

export const asCaller = <A, E, R>(
  work: (caller: Caller["Type"]) => Effect.Effect<A, E | SqlError, R>,
): Effect.Effect<A, Exclude<E, SqlError> | ServerUnavailable, R | Caller> =>
  orUnavailable<A, E, R | Caller>(Effect.flatMap(Caller, work))

export const unfitPassword = ({ shortest, longest }: UnfitPassword): InvalidRequest =>
  new InvalidRequest({ problem: `The new password must have ${shortest} to ${longest} characters` })
