import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { ServerUnavailable } from "../../protocol/errors.ts"

/** Logs the driver's code alone, since its message may quote a value. */
const unavailable = ({ cause }: SqlError): Effect.Effect<never, ServerUnavailable> =>
  Effect.logError("database failed").pipe(
    Effect.annotateLogs("code", Predicate.hasProperty(cause, "code") ? cause.code : "none"),
    Effect.zipRight(new ServerUnavailable({ retryAfterMs: 2000 })),
  )

const isSqlError = (error: unknown): error is SqlError => Predicate.isTagged(error, "SqlError")

export const orUnavailable = <A, E, R>(
  work: Effect.Effect<A, E | SqlError, R>,
): Effect.Effect<A, Exclude<E, SqlError> | ServerUnavailable, R> => Effect.catchIf(work, isSqlError, unavailable)
