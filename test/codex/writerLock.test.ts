import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { join } from "node:path"
import { endWriter, findWriter } from "../../src/codex/writerLock.ts"
import { isAlive, type World } from "../support/world.ts"
import { scopedWorld } from "./harness.ts"

const holdThread = (world: World, prompt: string) =>
  Effect.promise(async () => {
    const threadId = await world.codexExec(prompt)
    const terminal = world.codexTerminal(["resume", "--no-daemon", threadId])
    await terminal.waitFor(`echo: ${prompt}`)
    return { threadId, terminal }
  })

it.scopedLive("a thread that nobody has loaded has no writer to find or end", () =>
  Effect.gen(function* () {
    const world = yield* scopedWorld
    for (const threadId of [yield* Effect.promise(() => world.codexExec("hello")), "unknown"]) {
      expect(yield* findWriter(world.codexHome, threadId)).toEqual(Option.none())
      yield* endWriter(world.codexHome, threadId)
    }
  }),
)

it.scopedLive("ends the Codex that holds the thread and no other", () =>
  Effect.gen(function* () {
    const world = yield* scopedWorld
    const [wanted, other] = [yield* holdThread(world, "first"), yield* holdThread(world, "second")]
    const otherWriter = yield* Effect.flatten(findWriter(world.codexHome, other.threadId))
    expect(yield* Effect.flatten(findWriter(world.codexHome, wanted.threadId))).not.toBe(otherWriter)

    yield* endWriter(world.codexHome, wanted.threadId)

    expect(yield* findWriter(world.codexHome, wanted.threadId)).toEqual(Option.none())
    yield* Effect.promise(() => wanted.terminal.exited)
    expect(yield* findWriter(world.codexHome, other.threadId)).toEqual(Option.some(otherWriter))
  }),
)

it.scopedLive("leaves a holder that is not Codex running, and names it", () =>
  Effect.gen(function* () {
    const world = yield* scopedWorld
    const lock = join(world.folder("home/.codex/thread-writer-locks"), "thread.lock")
    const holder = world.terminal("perl", ["-e", 'open F, ">", shift; flock F, 2; print "held\\n"; sleep', lock])
    yield* Effect.promise(() => holder.waitFor("held"))
    const error = yield* Effect.flip(endWriter(world.codexHome, "thread"))
    expect(error).toMatchObject({ _tag: "WriterNotEnded", pid: holder.pid, reason: "NotCodex" })
    expect(isAlive(holder.pid)).toBe(true)
  }),
)
