import Sqlite from "better-sqlite3"
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { expect } from "vitest"
import { test } from "../support/fixtures.ts"
import { appServers, CODEX, eventually, isAlive } from "../support/world.ts"

test("T21 a killed app-server is replaced, and the chat whose turn died is told", async ({ bot }) => {
  expect(await appServers(bot)).toEqual([])
  await bot.chat.ask("before", { expect: "echo: before" })
  bot.model.hold("doomed")
  await bot.chat.send("doomed")
  await bot.model.request("doomed")

  const [first] = await appServers(bot)
  process.kill(-first, "SIGKILL")
  await bot.chat.next("stopped before the turn finished")
  await bot.chat.ask("after", { expect: "echo: after" })
  expect((await bot.model.request("after")).userTexts[0]).toBe("before")
  expect(await appServers(bot)).toHaveLength(1)
})

test("T21 a killed host leaves no app-server, and the next one tells the chat whose turn died", async ({ bot }) => {
  bot.model.hold("doomed")
  await bot.chat.send("doomed")
  await bot.model.request("doomed")
  await eventually(async () => (await bot.threads())[0].title === "doomed")

  await bot.killHost()
  await eventually(async () => (await appServers(bot)).length === 0)
  await bot.startHost()
  await bot.chat.next("stopped before the turn finished")
  expect(await bot.threads()).toMatchObject([{ owner: bot.chat.surface, boundTo: [bot.chat.surface] }])
  expect(bot.model.prompts()).toEqual(["doomed"])
})

test("ally stop does not cut a running turn without --force", async ({ bot }) => {
  bot.model.hold("slow work")
  await bot.chat.send("slow work")
  await bot.model.request("slow work")
  const { pid } = await bot.json(["status"])

  expect(await bot.failure(["stop"])).toMatchObject({ code: "TurnsRunning", count: 1 })
  expect(isAlive(pid)).toBe(true)
  await bot.json(["stop", "--force"])
  expect(await appServers(bot)).toEqual([])
  expect(await bot.json(["status"])).toMatchObject({ running: false })
})

test("an upgraded Codex replaces the app-server once that is idle", async ({ bot }) => {
  const codex = join(bot.root, "codex")
  const install = (version) =>
    writeFileSync(codex, `#!/bin/sh\n[ "$1" = --version ] && exec echo codex-cli ${version}\nexec "${CODEX}" "$@"\n`, {
      mode: 0o755,
    })
  install("0.177.4")
  await bot.json(["stop"])
  bot.env.ALLY_CODEX = codex
  await bot.startHost()
  const slow = bot.model.hold("slow work")
  await bot.chat.send("slow work")
  await bot.model.request("slow work")
  const before = await appServers(bot)

  install("0.177.10")
  await sleep(1100)
  await bot.newThread()
  expect(await appServers(bot)).toEqual(before)
  slow.release("not cut")
  await bot.chat.next("not cut")

  await sleep(1100)
  await bot.newThread()
  expect(await appServers(bot)).toHaveLength(1)
  expect(await appServers(bot)).not.toEqual(before)
})

test("/stop, a failed turn and a question each end the wait, on the same thread", async ({ bot }) => {
  const { chat, model } = bot
  model.hold("stalled")
  await chat.send("stalled")
  await model.request("stalled")
  await chat.ask("/stop", { expect: /stopped|interrupted/i })
  model.fail("breaks", "the model is out")
  await chat.ask("breaks", { expect: "the model is out" })
  model.askQuestion("asks", "Which one?")
  await chat.ask("asks", { expect: "Which one?" })
  await chat.ask("/deny", { expect: "echo: asks" })
  expect((await model.request("asks")).userTexts).toEqual(["stalled", "breaks", "asks"])
})

test("a deleted workspace is named, and no thread or binding is made", async ({ bot }) => {
  const handle = await bot.newThread()
  rmSync(bot.workspace, { recursive: true })
  for (const text of ["/new", "hello", "/takeover"]) expect(await bot.chat.ask(text)).toContain("shop no longer exists")
  expect((await bot.json(["threads"], { cwd: bot.root })).threads).toMatchObject([{ handle, boundTo: [] }])
})

test("racing commands in a fresh, very long ALLY_HOME share one host and one database", async ({ world }) => {
  const env = { ALLY_HOME: world.folder(`我的 'ally' ${"deep/".repeat(30)}home`) }
  const made = await Promise.all([1, 2, 3].map(() => world.json(["new", "--no-open"], { env })))
  const { threads } = await world.json(["threads"], { env })
  expect(threads.map(({ handle }) => handle).sort()).toEqual(made.map(({ handle }) => handle).sort())
})

test("a database from a newer release is refused by name and left as it is", async ({ world }) => {
  await world.json(["assistant", "add", "shop", "--workspace", world.workspace])
  const file = join(world.allyHome, "ally.db")
  new Sqlite(file).exec("INSERT INTO effect_sql_migrations (migration_id, name) VALUES (999, 'future')").close()
  const before = readFileSync(file)
  expect(await world.failure(["threads"])).toMatchObject({ code: "DatabaseTooNew", version: 999 })
  expect(readFileSync(file).equals(before)).toBe(true)
})

test("the host's log holds no prompt, answer or secret", async ({ bot }) => {
  bot.model.fail("私密", "private failure")
  await bot.chat.ask("私密", { expect: "private failure" })
  await bot.json(["stop"])
  const logs = readdirSync(bot.allyHome).filter((name) => name.endsWith(".log"))
  expect(logs).not.toEqual([])
  const logged = logs.map((name) => readFileSync(join(bot.allyHome, name), "utf8")).join()
  expect(logged).not.toMatch(new RegExp(`私密|private failure|${bot.feishu.appSecret}`))
})
