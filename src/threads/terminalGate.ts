import * as Effect from "effect/Effect"
import type { CodexClient } from "../codex/CodexClient.ts"
import type { CodexError } from "../codex/errors.ts"
import type { WriteGate } from "../codex/relay.ts"
import { rootOf } from "../codex/threads.ts"
import type { ThreadId } from "../domain/ids.ts"
import { logFailure } from "../domain/logFailure.ts"
import { isChat } from "../domain/surface.ts"
import { continueCommand } from "../domain/thread.ts"
import type { ThreadRegistry } from "./ThreadRegistry.ts"

/** A terminal may write to the threads that it owns and to those that Ally does not manage. */
export const terminalGate = (
  registry: ThreadRegistry["Type"],
  codex: Effect.Effect<CodexClient, CodexError>,
): WriteGate => ({
  refusal: Effect.fn("terminalGate.refusal")(
    function* (id: ThreadId) {
      const thread = (yield* registry.find(id)) ?? (yield* registry.find(yield* rootOf(yield* codex, id)))
      if (thread === undefined || thread.owner === "terminal") return undefined
      const place = isChat(thread.owner) ? "in Feishu" : "on the desk"
      return `Thread ${thread.handle} is now ${place}, so this window only follows it. To write here again, run: ${continueCommand(thread)}`
    },
    // When the owner cannot be known, a refusal is the answer that keeps one writer.
    Effect.orElseSucceed(() => "Ally cannot tell who holds this thread. Run: ally doctor"),
  ),
  shellPath: (id) =>
    Effect.match(registry.find(id), { onSuccess: (thread) => thread?.shellPath ?? null, onFailure: () => null }),
  prompted: (id, latestPrompt) => logFailure(registry.focus(id, { latestPrompt })),
})
