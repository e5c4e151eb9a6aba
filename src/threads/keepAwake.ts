/** Holds off idle sleep, which would cut a turn short and leave the bot deaf. */
import * as Effect from "effect/Effect"
import { spawn } from "node:child_process"
import { AssistantServers } from "./AssistantServers.ts"

// Each holds for as long as `cat` runs. That reads a pipe from the host, so it ends however the host does.
const [HOLDER, ...ARGS] =
  process.platform === "darwin"
    ? (["caffeinate", "-i", "cat"] as const)
    : (["systemd-inhibit", "--what=idle", "--who=Ally", "--why=Serving Codex", "cat"] as const)

/** Starting the holder would slow a turn that is over by then. */
const QUICK_TURN = "2 seconds"

/** Holds until it is interrupted, and returns only if the system will not have it. */
const hold = Effect.async<void>((resume) => {
  const holder = spawn(HOLDER, ARGS, { cwd: "/", stdio: ["pipe", "ignore", "ignore"] })
  holder.on("error", () => resume(Effect.void)).on("exit", () => resume(Effect.void))
  return Effect.sync(() => holder.stdin.destroy())
})

/** Holds during turns, or `always`, until it is interrupted. */
export const keepAwake: (always: boolean) => Effect.Effect<void, never, AssistantServers> = Effect.fnUntraced(
  function* (always) {
    const warn = yield* Effect.once(Effect.logWarning(`${HOLDER} is missing or was refused, so this machine may sleep`))
    const holdOrWarn = Effect.zipRight(hold, warn)
    if (always) return yield* holdOrWarn
    const { untilWorking, runningTurns } = yield* AssistantServers
    while (true) {
      yield* Effect.zipRight(untilWorking(true), Effect.sleep(QUICK_TURN))
      if ((yield* runningTurns) > 0)
        yield* Effect.scoped(Effect.zipRight(Effect.forkScoped(holdOrWarn), untilWorking(false)))
    }
  },
)
