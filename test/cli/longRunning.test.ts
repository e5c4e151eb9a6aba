import { once } from "node:events"
import * as fs from "node:fs"
import { connect } from "node:net"
import { dirname, join } from "node:path"
import { expect } from "vitest"
import { startTask } from "../support/capture.ts"
import { test } from "../support/fixtures.ts"
import { installSystemctl } from "../support/systemd.ts"
import { ALLY, eventually, isAlive, type World } from "../support/world.ts"

/** Stands in for the system's holders, which run their last argument. Gives the pids of those that have begun. */
function installHolders(world: World) {
  const folder = world.folder("holders")
  const script = `#!/bin/sh\necho $$ >>${folder}/pids\nfor last; do :; done\nexec "$last"\n`
  for (const name of ["systemd-inhibit", "caffeinate"]) fs.writeFileSync(join(folder, name), script, { mode: 0o755 })
  fs.writeFileSync(join(folder, "pids"), "")
  world.env.PATH = `${folder}:${world.env.PATH}`
  return () => fs.readFileSync(join(folder, "pids"), "utf8").split("\n").filter(Boolean).map(Number)
}

/** A copy of the build, which the world runs from now on. */
function installCopy(world: World) {
  const dist = join(world.folder("package"), "dist")
  fs.symlinkSync(join(dirname(ALLY), "../node_modules"), join(dist, "../node_modules"))
  const remove = () => fs.rmSync(dist, { recursive: true, force: true })
  const install = (hash: string) => {
    remove()
    fs.cpSync(dirname(ALLY), dist, { recursive: true, filter: (file) => !file.includes(".cache") })
    const bundle = join(dist, "bundle.cjs")
    fs.writeFileSync(bundle, fs.readFileSync(bundle, "utf8").replace(/\w{16}/, hash.repeat(16)))
  }
  install("0")
  world.useProgram(join(dist, "ally.cjs"))
  return { install, remove }
}

test("the host holds off sleep during a turn, and only then", async ({ world }) => {
  const holders = installHolders(world)
  const turn = world.model.hold("slow")
  const terminal = world.allyTerminal(["new"])
  await terminal.waitFor(/^›/m)
  expect(holders()).toEqual([])
  await terminal.submit("slow")
  await eventually(() => holders().some(isAlive))
  turn.release()
  await eventually(() => !holders().some(isAlive))
  expect(holders()).toHaveLength(1)
})

test("--keep-awake holds until the host is killed", async ({ world }) => {
  const holders = installHolders(world)
  await world.json(["start", "--detach", "--keep-awake"])
  await eventually(() => holders().some(isAlive))
  await world.killHost()
  await eventually(() => !holders().some(isAlive))
  await world.json(["start", "--detach"])
  expect(await world.failure(["start", "--detach", "--keep-awake"])).toMatchObject({ code: "HostAlreadyRunning" })
})

test("the log rotates while the host runs", async ({ world }) => {
  await world.json(["start", "--detach"])
  const log = join(world.allyHome, "host.log")
  const logAFailure = () => once(connect(join(world.allyHome, "run/host.sock")).end("nonsense\n").resume(), "close")
  fs.appendFileSync(log, "x".repeat(5_000_001))
  await logAFailure()
  await eventually(() => fs.statSync(log).size < 1000)
  expect(fs.statSync(`${log}.old`).size).toBeGreaterThan(5_000_000)
  expect(fs.statSync(`${log}.old`).mode & 0o777).toBe(0o600)
  await logAFailure()
  await eventually(() => expect(fs.readFileSync(log, "utf8")).toMatch(/^timestamp=.*ParseError/))
})

test("an upgraded host waits for its terminals, then restarts as it was", { timeout: 120_000 }, async ({ world }) => {
  installHolders(world)
  const copy = installCopy(world)
  const { pid } = await world.json(["start", "--detach", "--keep-awake"])
  const terminal = world.allyTerminal(["new"])
  await terminal.submit("hello")
  await terminal.waitFor(/echo: hello\s+Worked for/)
  copy.install("1")
  expect((await world.ally(["start", "--detach"])).stdout).toMatch(new RegExp(`pid ${pid}[^]*before the upgrade`))
  await terminal.kill()
  // No command asks for it: the host looks by itself.
  await eventually(() => !isAlive(pid), 90_000)
  const { stdout } = await world.ally(["status"])
  expect(stdout).toContain("with --keep-awake")
  expect(stdout).not.toContain("upgrade")
})

test("the service follows an upgrade at the next command, and rests after a removal", async ({ world }) => {
  const systemd = installSystemctl(world)
  const copy = installCopy(world)
  const { script } = await world.json(["service", "install", "--yes"])
  copy.install("1")
  expect((await world.ally(["start", "--detach"])).stdout).toMatch(/as a service(?![^]*upgrade)/)
  expect(systemd.calls()).toContain("exit 75")
  await world.json(["stop"])
  copy.remove()
  expect(await world.run("/bin/sh", [script])).toMatchObject({ code: 0 })
})

test("hooks lose nothing through an upgrade, and stop an hour after a removal", async ({ world }) => {
  const copy = installCopy(world)
  const spool = join(world.allyHome, "spool")
  await world.json(["record", "enable", "--yes"])
  copy.remove()
  await world.codexExec("during the upgrade")
  copy.install("1")
  await world.codexExec("after the upgrade")
  expect(fs.existsSync(join(spool, "gone"))).toBe(false)
  expect((await world.json(["tasks", "--search", "upgrade"])).tasks).toHaveLength(2)

  copy.remove()
  const task = await startTask(world)
  const longAgo = new Date(Date.now() - 62 * 60_000)
  fs.utimesSync(join(spool, "gone"), longAgo, longAgo)
  const gathered = fs.readdirSync(join(spool, "current"))
  await task.turn("removed ".repeat(50_000))
  await world.codexExec("removed")
  expect(fs.readdirSync(join(spool, "current"))).toEqual(gathered)

  world.useProgram(ALLY)
  await world.json(["tasks"])
  await task.turn("installed elsewhere")
  expect((await world.json(["tasks", "--search", "elsewhere"])).tasks).toHaveLength(1)
})
