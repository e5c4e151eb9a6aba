import * as Effect from "effect/Effect"
import type { HostState } from "../../threads/HostState.ts"
import { note } from "../kit/output.ts"
import { canAsk } from "../kit/prompts.ts"
import { ensureHost, type HostLauncher } from "./HostLauncher.ts"

/**
 * Whoever switches sync or a bot on expects it to work, which takes a host. A script starts its own, so that it
 * leaves no process behind. The setting is saved by now, so a host that fails is only reported.
 */
export const startHostForPerson: Effect.Effect<void, never, HostState | HostLauncher> = Effect.gen(function* () {
  if ((yield* canAsk) && (yield* ensureHost())) yield* note("Started the host in the background. `ally stop` stops it.")
}).pipe(
  Effect.catchAll((error) =>
    Effect.flatMap(
      Effect.promise(() => import("../failures.ts")),
      ({ explain }) => note(explain(error)),
    ),
  ),
)
