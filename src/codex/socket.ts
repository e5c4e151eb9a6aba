import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { connect } from "node:net"
import { text } from "node:stream/consumers"
import { WebSocket } from "ws"
import { CodexUnreachable } from "./errors.ts"
import { MAX_FRAME_BYTES } from "./protocol.ts"

/** Codex's unix sockets carry WebSocket. The socket comes back paused, so that no message precedes its listener. */
export const openSocket = (path: string): Effect.Effect<WebSocket, CodexUnreachable, Scope.Scope> =>
  Effect.acquireRelease(
    Effect.sync(
      () =>
        new WebSocket("ws://localhost/", {
          createConnection: () => connect(path),
          perMessageDeflate: false,
          maxPayload: MAX_FRAME_BYTES,
        }),
    ),
    (socket) => Effect.sync(() => socket.terminate()),
  ).pipe(
    Effect.flatMap((socket) =>
      Effect.async<WebSocket, CodexUnreachable>((resume) => {
        const fail = (reason: string): void => resume(new CodexUnreachable({ reason }))
        socket.on("error", (error) => fail(error.message))
        // The relay says in the body why it has no server to offer.
        socket.once("unexpected-response", (_, response) => void text(response).then(fail, () => fail("no answer")))
        socket.once("open", () => {
          socket.pause()
          resume(Effect.succeed(socket))
        })
      }),
    ),
  )
