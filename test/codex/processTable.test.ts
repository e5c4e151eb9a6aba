import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { spawn } from "node:child_process"
import { ask, groupMembers, terminate } from "../../src/codex/processTable.ts"
import { eventually } from "../support/world.ts"

// A process of many threads passes through this state for a moment when it is killed.
const OUTLIVE_FIRST_THREAD = `
import ctypes, threading, time
threading.Thread(target=time.sleep, args=[600]).start()
ctypes.CDLL(None).pthread_exit(None)`

it.scopedLive("a process lives until its last thread has ended", () =>
  Effect.gen(function* () {
    const child = yield* Effect.acquireRelease(
      Effect.sync(() => spawn("python3", ["-c", OUTLIVE_FIRST_THREAD], { detached: true })),
      (started) => Effect.sync(() => started.kill("SIGKILL")),
    )
    const pid = child.pid!
    const state = ask("ps", "-o", "stat=", "-p", String(pid))
    yield* Effect.promise(() => eventually(async () => (await Effect.runPromise(state)).startsWith("Z")))
    expect(yield* groupMembers(pid)).toEqual([pid])

    const gone = Effect.map(groupMembers(pid), (pids) => pids.length === 0)
    expect(yield* terminate(-pid, gone)).toBe(true)
  }),
)
