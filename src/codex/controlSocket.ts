import type { PlatformError } from "@effect/platform/Error"
import * as FileSystem from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import { realpath } from "node:fs/promises"
import { connect } from "node:net"
import { dirname, join } from "node:path"

export class CodexHomeBusy extends Schema.TaggedError<CodexHomeBusy>()("CodexHomeBusy", { home: Schema.String }) {}

/** Where a bare `codex` looks for a running server. */
export const controlSocketPath = (home: string): string => join(home, "app-server-control", "app-server-control.sock")

/** Whether something listens on a Unix socket. Links are resolved first: their own path may be too long to dial. */
export const acceptsConnections = (socketPath: string): Effect.Effect<boolean> =>
  Effect.tryPromise(() => realpath(socketPath)).pipe(
    Effect.flatMap((path) =>
      Effect.async<boolean>((resume) => {
        const socket = connect(path)
        socket.on("error", () => resume(Effect.succeed(false)))
        socket.on("connect", () => {
          socket.destroy()
          resume(Effect.succeed(true))
        })
      }),
    ),
    Effect.orElseSucceed(() => false),
  )

/** Whether a relay or Codex's own daemon serves `home` now. */
export const isServed = (home: string): Effect.Effect<boolean> => acceptsConnections(controlSocketPath(home))

/** Sends every bare `codex` in `home` through the relay for as long as the scope is open. */
export const linkControlSocket: (
  home: string,
  relaySocketPath: string,
) => Effect.Effect<void, CodexHomeBusy | PlatformError, Scope.Scope | FileSystem.FileSystem> = Effect.fn(
  "linkControlSocket",
)(function* (home: string, relaySocketPath: string) {
  const fs = yield* FileSystem.FileSystem
  const link = controlSocketPath(home)
  const isOurs = Effect.match(fs.readLink(link), {
    onFailure: () => false,
    onSuccess: (target) => target === relaySocketPath,
  })
  // A killed host leaves its link behind, and that link is live again as soon as the next relay listens.
  if (!(yield* isOurs) && (yield* isServed(home))) return yield* new CodexHomeBusy({ home })
  yield* fs.makeDirectory(dirname(link), { recursive: true, mode: 0o700 })
  yield* fs.remove(link, { force: true })
  yield* Effect.acquireRelease(fs.symlink(relaySocketPath, link), () =>
    fs.remove(link).pipe(Effect.whenEffect(isOurs), Effect.ignore),
  )
})
