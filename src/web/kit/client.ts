/** Where Effect meets React: the clients derive from the contracts, and a query runs one of their effects. */
import * as FetchHttpClient from "@effect/platform/FetchHttpClient"
import * as HttpClient from "@effect/platform/HttpClient"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Predicate from "effect/Predicate"

export const httpClient: HttpClient.HttpClient = HttpClient.withTracerPropagation(
  Effect.runSync(Effect.provide(HttpClient.HttpClient, FetchHttpClient.layer)),
  false,
)

/** Rejects with the typed failure itself. Aborting cancels the request, so that no late answer arrives. */
export const run = async <A, E>(call: Effect.Effect<A, E>, signal?: AbortSignal): Promise<A> => {
  const exit = await Effect.runPromiseExit(call, signal && { signal })
  if (Exit.isSuccess(exit)) return exit.value
  throw Cause.squash(exit.cause)
}

/** No answer came, as opposed to a refusal. */
export const isUnreachable = (error: unknown): boolean => Predicate.isTagged(error, "RequestError")
