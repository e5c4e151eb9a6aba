import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import { chmodSync, rmSync } from "node:fs"
import type { Server } from "node:net"

export class SocketUnavailable extends Schema.TaggedError<SocketUnavailable>()("SocketUnavailable", {
  path: Schema.String,
  reason: Schema.String,
}) {}

/** Listens on a private unix socket. Only the holder of the host's lock calls this, so a file found there is stale. */
export const listenAt = (server: Server, path: string): Effect.Effect<void, SocketUnavailable, Scope.Scope> =>
  Effect.acquireRelease(
    Effect.async<void, SocketUnavailable>((resume) => {
      rmSync(path, { force: true })
      server.once("error", (error) => resume(new SocketUnavailable({ path, reason: error.message })))
      server.listen(path, () => resume(Effect.sync(() => chmodSync(path, 0o600))))
    }),
    () => Effect.sync(() => server.close()),
  )
