import { statSync, writeFileSync } from "node:fs"
import { join, relative } from "node:path"
import { afterEach, beforeEach, expect, it } from "vitest"
import { CODEX, createWorld, eventually, isAlive, type World } from "../support/world.ts"

let world: World
beforeEach(async () => void (world = await createWorld()))
afterEach(() => world.close())

const needLogin = () =>
  writeFileSync(
    join(world.codexHome, "config.toml"),
    world.config.replace("[model_providers.scripted]", "$&\nrequires_openai_auth = true"),
  )

it("starts in the background, reports itself and stops", async () => {
  expect(await world.json(["status"])).toEqual({ running: false, pid: null, deskUrl: null, assistants: [] })
  const started = await world.json(["start", "--detach", "--port", "0", "--webhook-port", "0"])
  expect(started).toMatchObject({
    running: true,
    assistants: [{ name: "shop", feishu: { state: "disconnected", webhookUrl: null } }],
  })
  expect(await world.json(["status"])).toEqual(started)
  expect(statSync(join(world.allyHome, "host.log")).mode & 0o777).toBe(0o600)
  expect(await world.failure(["start"])).toMatchObject({ code: "HostAlreadyRunning" })
  expect(await world.json(["start", "--detach", "--port", new URL(started.deskUrl).port])).toEqual(started)
  expect(await world.failure(["start", "--detach", "--port", "1"])).toMatchObject({ code: "HostAlreadyRunning" })

  expect(await world.json(["stop"])).toEqual({ stopped: true })
  await eventually(() => !isAlive(started.pid))
  expect(await world.json(["stop"])).toEqual({ stopped: false })
})

it("gives racing starters the same host", async () => {
  const started = await Promise.all([1, 2, 3].map(() => world.json(["start", "--detach"])))
  expect(new Set(started.map(({ pid }) => pid)).size).toBe(1)
  expect(started[0].assistants).toHaveLength(1)
})

it("runs in the foreground until `ally stop` or Ctrl-C", async () => {
  const first = world.allyTerminal(["start"])
  expect(await first.waitFor("The host is running")).toContain("Made assistant shop")
  await world.json(["stop"])
  expect(await first.exited).toBe(0)

  const second = world.allyTerminal(["start"])
  await second.waitFor("The host is running")
  second.press("ctrl-c")
  expect(await second.exited).toBe(130)
  expect(await world.json(["status"])).toMatchObject({ running: false })
})

it("hands relative settings on to a host in the background", async () => {
  const env = { ALLY_HOME: "../home/.ally", ALLY_CODEX: relative(world.workspace, CODEX) }
  const { handle } = await world.json(["new"], { env })
  expect(await world.json(["continue"])).toMatchObject({ handle })
})

it("finds a Codex that ALLY_CODEX names from ~, also in the host", async () => {
  const env = { ALLY_CODEX: `~/${relative(world.home, CODEX)}` }
  expect(await world.json(["new"], { env })).toMatchObject({ assistant: "shop" })
})

it("lists threads, and notes unattached ones, with no host", async () => {
  const { handle } = await world.json(["new", "--title", "修复登录"])
  await world.json(["stop"])
  await world.codexExec("begun by hand", { home: join(world.allyHome, "assistants/shop") })
  const { stdout } = await world.ally(["threads"])
  expect(stdout).toMatch(new RegExp(`^${handle} +(just now|1m ago) +terminal .*修复登录$`, "m"))
  expect(stdout).toContain("1 unattached thread")
  expect(await world.json(["status"])).toMatchObject({ running: false })
})

it("says exactly how to log in when Codex needs it", async () => {
  needLogin()
  const fix = "Run `ally assistant login shop`."
  expect((await world.ally(["start", "--detach"])).stderr).toContain(fix)
  expect(await world.failure(["new"])).toMatchObject({ code: "LoginRequired", message: expect.stringContaining(fix) })
  expect((await world.json(["threads"])).threads).toEqual([])
  const { code, stdout } = await world.ally(["doctor"])
  expect(code).toBe(1)
  expect(stdout).toMatch(/^FAIL +Login \(shop\).*ally assistant login shop/m)
})

it("finds no fault in a sound set-up, and starts no host to find out", async () => {
  await world.json(["assistant", "add", "shop", "--workspace", "."])
  const { ok, checks } = await world.json(["doctor"])
  expect(ok).toBe(true)
  expect(Object.fromEntries(checks.map(({ name, status }) => [name, status]))).toEqual({
    Node: "ok",
    Codex: "ok",
    Sockets: "ok",
    Host: "note",
    Database: "ok",
    "Workspaces (shop)": "ok",
    "Login (shop)": "ok",
    "Feishu (shop)": "note",
  })
  expect(await world.json(["status"])).toMatchObject({ running: false })
})

it("has the doctor name every fault at once", async () => {
  writeFileSync(join(world.folder("home/.ally"), "ally.db"), "not a database, but long enough to be read as one")
  const { code, stdout } = await world.ally(["doctor"], { env: { ALLY_CODEX: "gone" } })
  expect(code).toBe(1)
  expect(stdout).toMatch(/^FAIL +Codex .*npm install -g @openai\/codex/m)
  expect(stdout).toMatch(/^FAIL +Database .*move it aside/m)
})
