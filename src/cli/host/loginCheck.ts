import type * as FileSystem from "@effect/platform/FileSystem"
import type { ConfigError } from "effect/ConfigError"
import * as Effect from "effect/Effect"
import { join } from "node:path"
import { type CodexStartFailed, spawnAppServer } from "../../codex/appServer.ts"
import { connect } from "../../codex/CodexClient.ts"
import type { CodexExecutable, CodexMissing, CodexTooOld } from "../../codex/CodexExecutable.ts"
import type { CodexError } from "../../codex/errors.ts"
import type { SocketUnavailable } from "../../codex/listen.ts"
import type { Assistant } from "../../domain/assistant.ts"
import type { LoginRequired } from "../../domain/errors.ts"
import { requireLogin } from "../../threads/openThread.ts"
import { sockets } from "../../threads/sockets.ts"

type CheckError =
  LoginRequired | CodexMissing | CodexTooOld | CodexStartFailed | CodexError | SocketUnavailable | ConfigError

/** Only Codex knows whether its provider needs a login. A passing app-server that loads no thread is asked. */
export const checkLogin: (
  assistant: Assistant,
) => Effect.Effect<void, CheckError, CodexExecutable | FileSystem.FileSystem> = Effect.fn("checkLogin")(function* (
  assistant: Assistant,
) {
  const socketPath = join((yield* sockets).folder, `${process.pid}.login`)
  const home = assistant.codexHome
  yield* spawnAppServer({ home, cwd: home, socketPath, pidFile: `${socketPath}.pid` })
  yield* requireLogin(yield* connect(socketPath), assistant)
}, Effect.scoped)
