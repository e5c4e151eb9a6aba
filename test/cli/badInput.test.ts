import Sqlite from "better-sqlite3"
import { once } from "node:events"
import { readFileSync, rmSync, writeFileSync } from "node:fs"
import { type AddressInfo, createServer } from "node:net"
import { join } from "node:path"
import { afterEach, beforeEach, expect, it, onTestFinished } from "vitest"
import { createWorld, type RunOptions, type World } from "../support/world.ts"

let world: World
beforeEach(async () => void (world = await createWorld()))
afterEach(() => world.close())

/** The command exits 1 with one line that matches `words`, and gives the same line under `code` in JSON. */
async function expectRefusal(args: Array<string>, code: string, words: RegExp, options?: RunOptions) {
  const plain = await world.ally(args, options)
  expect(plain).toEqual({ code: 1, stdout: "", stderr: expect.stringMatching(/^[^\n]+\n$/) })
  expect(plain.stderr).toMatch(words)
  expect(await world.failure(args, options)).toMatchObject({ code, message: plain.stderr.trim() })
}

const threads = async () => (await world.json(["threads", "--all"])).threads

it("refuses an unknown handle", async () => {
  const thread = await world.json(["new"])
  await expectRefusal(["continue", "--thread", "zzzzz"], "UnknownHandle", /"zzzzz".*ally threads/)
  await expectRefusal(["archive", "zzzzz"], "UnknownHandle", /"zzzzz".*ally threads/)
  expect(await threads()).toEqual([thread])
})

it("refuses a missing workspace", async () => {
  await expectRefusal(["assistant", "add", "a", "--workspace", "gone"], "WorkspaceMissing", /shop\/gone\. Check/)
  await world.json(["assistant", "add", "blog", "--workspace", world.otherWorkspace])
  rmSync(world.otherWorkspace, { recursive: true })
  await expectRefusal(["new", "--assistant", "blog"], "WorkspaceMissing", /blog\. Check/)
  expect(await threads()).toEqual([])
})

it("refuses a missing or too old Codex before making anything", async () => {
  const env = { ALLY_CODEX: join(world.root, "codex") }
  await expectRefusal(["new"], "CodexMissing", /npm install -g @openai\/codex/, { env })
  writeFileSync(env.ALLY_CODEX, "#!/bin/sh\necho codex-cli 0.50.0\n", { mode: 0o755 })
  await expectRefusal(["start"], "CodexTooOld", /0\.50\.0.*too old.*npm install/, { env })
  expect(await world.json(["assistant", "list"])).toEqual({ assistants: [] })
})

it("refuses a busy port, in the foreground and the background", async () => {
  await world.json(["assistant", "add", "shop", "--workspace", "."])
  const squatter = createServer().listen(0, "127.0.0.1")
  onTestFinished(() => void squatter.close())
  await once(squatter, "listening")
  const start = ["start", "--webhook-port", String((squatter.address() as AddressInfo).port)]
  await expectRefusal(start, "PortInUse", /Port \d+ is in use.*--webhook-port/)
  await expectRefusal([...start, "--detach"], "PortInUse", /Port \d+ is in use.*--webhook-port/)
  expect(await world.json(["status"])).toMatchObject({ running: false })
})

it("refuses an unreadable database, leaves it as it is, and can still stop", async () => {
  const [database, junk] = [join(world.folder("home/.ally"), "ally.db"), "junk ".repeat(1000)]
  writeFileSync(database, junk)
  await expectRefusal(["threads"], "DatabaseUnreadable", /ally\.db.*move it aside/)
  await expectRefusal(["new"], "DatabaseUnreadable", /ally\.db.*move it aside/)
  expect(readFileSync(database, "utf8")).toBe(junk)
  expect(await world.json(["stop"])).toEqual({ stopped: false })
})

it("refuses a database from a newer release", async () => {
  await threads()
  const database = new Sqlite(join(world.allyHome, "ally.db"))
  database.exec("INSERT INTO effect_sql_migrations (migration_id, name) VALUES (999, 'future')").close()
  await expectRefusal(["threads"], "DatabaseTooNew", /newer Ally.*Upgrade/)
})

it("reads commands and options in any case or width, and leaves their values as typed", async () => {
  const made = await world.ally(["ＮＥＷ", "－－ｔｉｔｌｅ＝ＡＢ—C=d", "--NO-OPEN", "—json"])
  const { handle, title } = JSON.parse(made.stdout)
  expect(title).toBe("ＡＢ—C=d")
  expect(await world.json(["rename", handle, "—draft"])).toMatchObject({ title: "—draft" })
  await world.json(["archive", handle])
  expect((await world.json(["threads", "—all"])).threads).toHaveLength(1)
})

it("keeps any title as text", async () => {
  const { handle } = await world.json(["new", "--title=--all"])
  expect(await threads()).toMatchObject([{ title: "--all" }])
  expect(await world.json(["rename", "--yes", handle, "no"])).toMatchObject({ title: "no" })
  const renamed = await world.ally(["rename", handle, "--", "-x \x1b[2J\u202e red"])
  const listed = await world.ally(["threads"])
  for (const { stdout } of [renamed, listed]) expect(stdout).toMatch(/^[ -~\n]*-x +\[2J +red[ -~\n]*$/)
})
