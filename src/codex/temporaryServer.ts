import type { PlatformError } from "@effect/platform/Error"
import * as FileSystem from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { join } from "node:path"
import { type CodexStartFailed, spawnAppServer } from "./appServer.ts"
import { type CodexClient, connect } from "./CodexClient.ts"
import type { CodexExecutable, CodexMissing, CodexTooOld } from "./CodexExecutable.ts"
import type { CodexError } from "./errors.ts"

/** A server of its own, as the home may have none running. Its socket is under /tmp, where the path is short enough. */
export const codexIn: (
  home: string,
) => Effect.Effect<
  CodexClient,
  CodexMissing | CodexTooOld | CodexStartFailed | CodexError | PlatformError,
  CodexExecutable | FileSystem.FileSystem | Scope
> = Effect.fnUntraced(function* (home) {
  const folder = yield* (yield* FileSystem.FileSystem).makeTempDirectoryScoped({ directory: "/tmp", prefix: "ally-" })
  const socketPath = join(folder, "codex.sock")
  yield* spawnAppServer({ home, cwd: home, socketPath, pidFile: join(folder, "pid") })
  return yield* connect(socketPath)
})
