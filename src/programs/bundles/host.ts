import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import type { HostServices } from "../../cli/bundles.ts"
import { HostLauncher } from "../../cli/host/HostLauncher.ts"
import * as CodexExecutable from "../../codex/CodexExecutable.ts"
import * as HostState from "../../threads/HostState.ts"

const hostLauncher = HostLauncher.of({
  serve: Effect.fnUntraced(function* ({ port, webhookPort, keepAwake = false }, runBy, onReady) {
    const { runHost } = yield* Effect.promise(() => import("../host.ts"))
    const ports = { port: Option.fromNullable(port), webhookPort: Option.fromNullable(webhookPort) }
    return yield* runHost({ ...ports, keepAwake, runBy }, onReady)
  }),
  detach: Effect.fnUntraced(function* (settings) {
    const { detach } = yield* Effect.promise(() => import("../../cli/host/detach.ts"))
    yield* detach(__filename, settings)
  }),
})

export const layer: HostServices["Type"] = Layer.mergeAll(
  Layer.succeed(HostLauncher, hostLauncher),
  HostState.layer,
  CodexExecutable.layer,
)
