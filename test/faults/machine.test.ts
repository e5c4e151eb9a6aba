// A machine in a bad state: each command works, or says in one line what to do, and nothing is lost.
import Sqlite from "better-sqlite3"
import * as fs from "node:fs"
import { dirname, join } from "node:path"
import { expect, onTestFinished } from "vitest"
import { launchScript } from "../../src/cli/host/serviceFiles.ts"
import { test } from "../support/fixtures.ts"
import { enrol, startServer } from "../support/server.ts"
import { ALLY, type World } from "../support/world.ts"

const refusal = (words: RegExp) => ({
  code: 1,
  stdout: "",
  stderr: expect.stringMatching(new RegExp(`^[^\\n]*${words.source}[^\\n]*\\n$`)),
})

/** No file can grow, as on a full disk. */
const onFullDisk = (world: World, args: Array<string>, redirect = "") =>
  world.run("/bin/sh", ["-c", `ulimit -f 0; exec "$@" ${redirect}`, "sh", process.execPath, ALLY, ...args])

const addShop = (world: World) => world.json(["assistant", "add", "shop", "--workspace", "."])
const assistants = async (world: World) => (await world.json(["assistant", "list"])).assistants

/** Overwrites the first page of each table that holds data, and leaves the file fit to be opened. */
function damage(file: string) {
  const database = new Sqlite(file)
  const pages = database.prepare(
    "SELECT rootpage FROM sqlite_master WHERE tbl_name NOT LIKE 'effect%' AND rootpage > 0",
  )
  const [roots, size] = [pages.pluck().all(), Number(database.pragma("page_size", { simple: true }))]
  database.close()
  const bytes = fs.readFileSync(file)
  for (const page of roots.map(Number)) bytes.fill(255, (page - 1) * size, page * size)
  fs.writeFileSync(file, bytes)
  return bytes
}

/** SQLite only reads a file whose header names a later write format. Unlike a file's mode, that binds root too. */
function setWritable(file: string, writable: boolean) {
  fs.writeFileSync(file, fs.readFileSync(file).fill(writable ? 2 : 3, 18, 19))
}

/** A copy of the program, as installed. */
function install(world: World) {
  const dist = world.folder("install/dist")
  for (const name of fs.readdirSync(dirname(ALLY)).filter((each) => each.endsWith(".cjs"))) {
    fs.copyFileSync(join(dirname(ALLY), name), join(dist, name))
  }
  world.useProgram(join(dist, "ally.cjs"))
  return dist
}

test("a full disk is named, for the database and for output, and all is there afterwards", async ({ world }) => {
  await addShop(world)
  expect(await onFullDisk(world, ["new"])).toEqual(refusal(/ally\.db.*Free some space on its disk/))
  expect(await onFullDisk(world, ["--help"], ">help.txt")).toEqual(refusal(/output could not be written/))
  expect(await assistants(world)).toHaveLength(1)
})

test("a read-only database is still read, and a damaged one is left for rescue", async ({ world }) => {
  await addShop(world)
  const file = join(world.allyHome, "ally.db")
  setWritable(file, false)
  expect(await world.ally(["assistant", "add", "blog", "--workspace", "."])).toEqual(refusal(/readonly.*may write/))
  setWritable(file, true)
  expect(await assistants(world)).toHaveLength(1)

  const bytes = damage(file)
  expect(await world.ally(["threads"])).toEqual(refusal(/malformed.*Restore a backup/))
  expect(fs.readFileSync(file).equals(bytes)).toBe(true)
})

test("a server does not start on a read-only or damaged database", async ({ world }) => {
  const file = join(world.root, "server.db")
  const server = await startServer({ url: file })
  onTestFinished(server.stop)
  const device = await enrol(await server.addUser("mei"))
  const event = device.event()
  await device.upload(event)
  await server.halt()

  const start = ["server", "start", "--port", "0", "--database", file]
  setWritable(file, false)
  expect(await world.ally(start)).toEqual(refusal(/readonly.*may write/))
  setWritable(file, true)
  await server.restart()
  expect(await device.upload(event)).toEqual(["duplicate"])
  await server.halt()
  damage(file)
  expect(await world.ally(start)).toMatchObject({ code: 1, stderr: expect.stringMatching(/Restore a backup.*\n$/) })
})

test("an addon that this Node cannot load is named, and a stale code cache is passed over", async ({ world }) => {
  const dist = install(world)
  const help = await world.ally(["--version"])
  const cache = join(
    dist,
    fs.readdirSync(dist).find((name) => name.endsWith(".cache"))!,
  )
  const good = fs.readFileSync(cache)
  for (const stale of [good.subarray(0, good.length / 2), Buffer.from(good).fill(7, 4, 8)]) {
    fs.writeFileSync(cache, stale)
    expect(await world.ally(["--version"])).toEqual(help)
    expect(fs.readFileSync(cache).equals(stale)).toBe(false)
  }

  fs.writeFileSync(join(world.folder("install/node_modules/better-sqlite3/build/Release"), "better_sqlite3.node"), "?")
  expect(await world.ally(["threads"])).toEqual(refusal(/SQLite addon.*Install Ally again/))
})

test("the service finds a Node that has moved, and says so when there is none", async ({ world }) => {
  const log = join(world.root, "log")
  const launch = (PATH: string) => {
    const script = launchScript({ node: "/gone/node", program: ALLY, args: ["--version"], log, variables: { PATH } })
    return world.run("/bin/sh", ["-c", script])
  }
  expect([(await launch(dirname(process.execPath))).code, fs.readFileSync(log, "utf8")]).toEqual([0, ""])
  await launch(world.root)
  expect(fs.readFileSync(log, "utf8")).toMatch(/^Node is no longer .*ally service install\n$/)
})

test("paths with spaces, quotes and Chinese work, and one too long for SQLite is refused", async ({ world }) => {
  const odd = `我的 "it's" $HOME %s #?`
  const options = { cwd: world.folder(`项目 ${odd}`), env: { ALLY_HOME: `~/${odd}` } }
  await world.json(["new", "--title", "你好"], options)
  expect((await world.json(["threads"], options)).threads).toMatchObject([{ title: "你好", workspace: options.cwd }])
  expect(fs.existsSync(join(world.home, odd, "ally.db"))).toBe(true)

  const env = { ALLY_HOME: join(world.root, ...Array(3).fill("x".repeat(200))) }
  expect(await world.ally(["threads"], { env })).toEqual(refusal(/Choose a path of at most/))
})
