import * as Effect from "effect/Effect"
import { readdirSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { spawnAppServer } from "../../src/codex/appServer.ts"
import { connect } from "../../src/codex/CodexClient.ts"
import { taskIdOf } from "../../src/domain/digest.ts"
import { codexLayer, scopedWorld, serverOptions } from "../codex/harness.ts"
import { createWorld, eventually } from "../support/world.ts"
import { local } from "./local.ts"
import { closing } from "./syncing.ts"

const backfill = (world, ...flags) => world.json(["record", "backfill", "--yes", ...flags])

const SLOTS = "SELECT task, turn, kind, ordinal, turn_order, text FROM events ORDER BY source_seq"

const input = (...texts) => texts.map((text) => ({ type: "text", text }))

async function playEveryKindOfTurn(world, codex, ended) {
  const ask = (method, params) => Effect.runPromise(codex.request(method, params))
  const begin = async (threadId, ...texts) => (await ask("turn/start", { threadId, input: input(...texts) })).turn.id
  const end = (turnId) => eventually(() => ended.has(turnId))
  const threadId = (await ask("thread/start", { cwd: world.workspace })).thread.id

  await end(await begin(threadId, "two parts, ", "password=hunter2hunter2"))
  const held = world.model.hold("steer me")
  const steered = await begin(threadId, "steer me")
  await world.model.request("steer me")
  await begin(threadId, "向左转")
  held.release()
  await end(steered)
  world.model.hold("stop me")
  const turnId = await begin(threadId, "stop me")
  await world.model.request("stop me")
  await ask("turn/interrupt", { threadId, turnId })
  await end(turnId)
  world.model.script("in pieces", () => ({
    partial: "First, the cause.",
    text: `Then, ${"the cure. ".repeat(30_000)}`,
  }))
  await end(await begin(threadId, "in pieces"))
  for (let more = 0; more < 8; more++) await end(await begin(threadId, `past the first page ${more}`))

  return { threadId, begin }
}

it("gives the very events that hooks give, doubles none, and does not end a turn that still runs", () =>
  Effect.gen(function* () {
    const world = yield* scopedWorld
    yield* Effect.promise(() => world.json(["record", "enable", "--yes"]))
    yield* spawnAppServer(serverOptions(world))
    const ended = new Set()
    const codex = yield* connect(serverOptions(world).socketPath, {
      onEvent: ({ notification }) => {
        if (notification?.method === "turn/completed") ended.add(notification.params.turn.id)
      },
    })
    yield* Effect.promise(async () => {
      const { threadId, begin } = await playEveryKindOfTurn(world, codex, ended)
      world.model.hold("still running")
      await begin(threadId, "still running")
      await world.model.request("still running")

      expect(await backfill(world)).toMatchObject({ tasks: 0, events: 0, skipped: { nothingNew: 1 } })
      const hooked = await local(world).rows(SLOTS)
      expect(hooked.slice(0, 9).map(({ kind, text }) => `${kind} ${text}`)).toEqual([
        "prompt two parts, password=[masked]",
        expect.stringMatching(/^answer .*\[masked\]$/),
        "prompt steer me",
        "prompt 向左转",
        "answer echo: 向左转",
        "prompt stop me",
        "interrupt ",
        "prompt in pieces",
        expect.stringMatching(/^answer First, the cause\.\n\nThen, the cure/),
      ])
      rmSync(world.allyHome, { recursive: true })
      expect(await backfill(world)).toMatchObject({ tasks: 1, events: hooked.length })
      expect(await local(world).rows(SLOTS)).toEqual(hooked)
    })
  }).pipe(Effect.scoped, Effect.provide(codexLayer()), Effect.runPromise))

it("asks first, covers assistants' homes, keeps to exclusions, and names a damaged thread", async () => {
  const world = closing(await createWorld())
  const { codexHome } = await world.json(["assistant", "add", "helper", "--workspace", world.workspace])
  const damaged = await world.codexExec("damaged")
  await world.codexExec("my own")
  await world.codexExec("payroll", { cwd: world.otherWorkspace })
  await world.codexExec("the assistant's", { home: codexHome })
  const sessions = join(world.codexHome, "sessions")
  const file = readdirSync(sessions, { recursive: true }).find((name) => name.includes(damaged))
  writeFileSync(join(sessions, file), "not a rollout\n")
  await world.json(["record", "exclude", "--project", world.otherWorkspace])

  expect((await world.failure(["record", "backfill"])).plan).toMatch(/3 threads +\d{4}-\d\d-\d\d[^]*1 thread /)
  expect(await local(world).tasks()).toEqual([])
  expect(await backfill(world, "--codex-home", world.codexHome)).toMatchObject({
    tasks: 1,
    events: 2,
    skipped: { excluded: 1, damaged: 1 },
  })
  const { stdout } = await world.ally(["record", "backfill", "--yes"])
  expect(stdout).toMatch(new RegExp(`Copied 2 events of 1 task[^]*${damaged} in ${world.codexHome}`))
  expect((await local(world).tasks()).map(({ title }) => title)).toEqual(["the assistant's", "my own"])
})

it("leaves out the turns that an exclusion kept out, and those that a fork inherited", async () => {
  const world = closing(await createWorld())
  const exec = async (...args) => {
    const ran = await world.run(world.env.ALLY_CODEX, ["exec", "--json", "--skip-git-repo-check", ...args])
    return /"thread_id":"([^"]+)"/.exec(ran.stdout)[1]
  }
  const thread = await exec("before recording")
  const fork = await exec("fork", thread, "in the fork")
  await world.json(["record", "enable", "--yes"])
  await world.json(["record", "exclude", "--project", "."])
  await exec("resume", thread, "while excluded")
  await world.json(["record", "include", "--project", "."])

  await backfill(world)
  const { said } = local(world)
  expect(await said(taskIdOf(thread))).toEqual(["1 prompt before recording", "1 answer echo: before recording"])
  expect(await said(taskIdOf(fork))).toEqual(["1 prompt in the fork", "1 answer echo: in the fork"])
})
