import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Scope from "effect/Scope"
import { CodexUnreachable } from "../codex/errors.ts"
import type { AssistantName } from "../domain/ids.ts"
import { CodexAccess } from "./CodexAccess.ts"
import { HostSignal } from "./HostSignal.ts"
import { sockets } from "./sockets.ts"

/** `CodexAccess` for the CLI, which the relay treats like any terminal. The command starts the host beforehand. */
export const layer: Layer.Layer<CodexAccess, never, HostSignal> = Layer.scoped(
  CodexAccess,
  Effect.gen(function* () {
    const scope = yield* Effect.scope
    const signal = yield* HostSignal
    const connectTo = yield* Effect.cachedFunction(
      Effect.fnUntraced(function* (assistant: AssistantName) {
        const { connect } = yield* Effect.promise(() => import("../codex/CodexClient.ts"))
        const { relay } = yield* Effect.mapError(sockets, (error) => new CodexUnreachable({ reason: String(error) }))
        // Lets the host notice an upgrade or a login before this command relies on its server.
        yield* signal.notify
        return yield* Scope.extend(connect(relay(assistant)), scope)
      }),
    )
    return { client: ({ name }) => connectTo(name) }
  }),
)
