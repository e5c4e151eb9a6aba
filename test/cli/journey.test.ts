// The manual's first steps, as a person at a terminal takes them.
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest"
import { Feishu } from "../support/feishu.ts"
import { createWorld, eventually, type World } from "../support/world.ts"

const PASSWORD = "a long password"

let world: World
let url: string
beforeAll(async () => {
  world = await createWorld()
  const screen = await world.allyTerminal(["server", "start", "--port", "0"]).waitFor(/running at \S+\s+Add/)
  url = /running at (\S+)/.exec(screen)[1]
  await world.json(["server", "add-user", "me"], { stdin: PASSWORD })
  await world.json(["login", url, "--user", "me"], { stdin: PASSWORD })
})
afterAll(() => world.close())

const message = async (args: Array<string>) => (await world.failure(args, { stdin: PASSWORD })).message

it("uploads as soon as a person has enabled sync, and makes no assistant for it", async () => {
  await world.json(["record", "enable", "--yes"])
  await world.json(["sync", "enable", "--yes"])
  expect(await world.json(["status"])).toMatchObject({ running: false })

  const enabling = world.allyTerminal(["sync", "enable", "--yes"])
  expect(await enabling.exited).toBe(0)
  expect(enabling.screen()).toContain("Started the host")
  await world.codexExec("修复登录")
  await eventually(async () => (await world.json(["tasks", "--search", "登录"])).tasks.length === 1)
  expect(await world.json(["status"])).toMatchObject({ running: true, assistants: [] })

  await world.json(["export", "--output", "~/all.MD"])
  expect(readFileSync(join(world.home, "all.MD"), "utf8")).toMatch(/^# 修复登录/)
})

it("starts the host for a bot that a person connects", async () => {
  const feishu = await Feishu.start()
  onTestFinished(async () => {
    await world.json(["stop"])
    await feishu.close()
  })
  await world.json(["stop"])
  await world.json(["assistant", "add", "shop", "--workspace", "."])
  const args = ["feishu", "connect", "--app-id", feishu.appId, "--domain", feishu.url, "--language", "EN"]
  expect(await world.allyTerminal(args, { env: feishu.env }).exited).toBe(0)
  await eventually(async () => (await world.json(["status"])).assistants[0].feishu.state === "connected")
})

it.each([
  ["server add-user other", [], "password"],
  ["account password", [["password", PASSWORD]], "new password"],
])("has `ally %s` ask twice for the password that it sets", async (line, before, label) => {
  const terminal = world.allyTerminal(line.split(" "))
  for (const [asked, typed] of [...before, [label, "one spelling"], [`the same ${label} again`, "another one"]]) {
    await terminal.waitFor(`? ${asked}`)
    terminal.type(`${typed}\r`)
  }
  await terminal.waitFor("Those differ")
  await terminal.kill()
})

it("names the cause and the next step of common slips", async () => {
  expect(await message(["login", url.replace("http", "https"), "--user", "me"])).toContain("does not speak HTTPS")
  expect(await message(["export", "--output", "gone/all.jsonl"])).toContain("There is no folder at")
  expect(await message(["show", "abc"])).toContain("first six digits")
  expect(await message(["show", "abcdef"])).toContain("--team")
  expect(await message(["server", "migrate", "--database", "postgres://a:p#/w@127.0.0.1/a"])).toContain("PGPASSWORD")
})
