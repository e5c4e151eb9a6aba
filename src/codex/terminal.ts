import * as Effect from "effect/Effect"
import { asMissing, codexEnv, CodexExecutable, type CodexMissing, type CodexTooOld } from "./CodexExecutable.ts"
import { runInTerminal } from "./subprocess.ts"

export interface TerminalOptions {
  readonly home: string
  readonly workspace: string
  readonly relaySocketPath: string
  readonly threadId: string
}

/** Shows a thread in the official terminal UI until the user leaves it, and gives the UI's exit code. */
export const openTerminal: (
  options: TerminalOptions,
) => Effect.Effect<number, CodexMissing | CodexTooOld, CodexExecutable> = Effect.fn("openTerminal")(function* ({
  home,
  workspace,
  relaySocketPath,
  threadId,
}: TerminalOptions) {
  const { path } = yield* (yield* CodexExecutable).locate
  // Without --remote the UI silently runs a server of its own when the relay is down, and writes past the owner.
  // Without --cd its own /new would begin the next thread in the server's folder.
  const args = ["resume", "--remote", `unix://${relaySocketPath}`, "--cd", workspace, threadId]
  return yield* Effect.mapError(runInTerminal(path, args, { cwd: workspace, env: codexEnv(home) }), asMissing(path))
})
