import * as FileSystem from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { join } from "node:path"
import { spawnAppServer } from "./appServer.ts"
import { connect } from "./CodexClient.ts"

/** A server of its own, as the home may have none running. Its socket is under /tmp, where the path is short enough. */
export const codexIn = Effect.fnUntraced(function* (home: string) {
  const folder = yield* (yield* FileSystem.FileSystem).makeTempDirectoryScoped({ directory: "/tmp", prefix: "ally-" })
  const socketPath = join(folder, "codex.sock")
  yield* spawnAppServer({ home, cwd: home, socketPath, pidFile: join(folder, "pid") })
  return yield* connect(socketPath)
})
