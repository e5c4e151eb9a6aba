import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as TestClock from "effect/TestClock"
import { type Install, superseded } from "../../src/threads/hostBuild.ts"

it.effect("a host ends only when it is idle and its files have been gone for a whole hour", () =>
  Effect.gen(function* () {
    const now = { install: "removed" as Install, idle: true }
    const host = yield* Effect.fork(
      superseded(
        Effect.sync(() => now.install),
        Effect.sync(() => now.idle),
      ),
    )
    for (const change of [{}, { install: "same" }, { install: "removed" }, { idle: false }]) {
      Object.assign(now, change)
      yield* TestClock.adjust("50 minutes")
      expect(host.unsafePoll()).toBeNull()
    }
    now.idle = true
    yield* TestClock.adjust("1 minute")
    expect(yield* Fiber.join(host)).toBe("removed")
  }),
)
