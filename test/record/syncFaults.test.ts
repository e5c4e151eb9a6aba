import * as SqlClient from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import { cpSync, readdirSync, rmSync } from "node:fs"
import { dirname, join } from "node:path"
import { describe, expect, it, onTestFinished } from "vitest"
import { backUpVersion } from "../../src/sql/localBackups.ts"
import { storedVersion } from "../../src/sql/migrate.ts"
import { openSqlite } from "../../src/sql/sqlite.ts"
import { eventually } from "../support/eventually.ts"
import { administer, engines, freshDatabase } from "../support/postgres.ts"
import { ownServer, person } from "./syncing.ts"

const nameOf = (url) => new URL(url).pathname.slice(1)

/** Backs the server up, and gives the way to start another on the backup. */
async function backUp(engine, server) {
  const copy = await freshDatabase(engine)
  onTestFinished(copy.drop)
  await server.kill()
  if (engine === "sqlite") cpSync(dirname(server.database), dirname(copy.url), { recursive: true })
  else {
    await copy.drop()
    await administer(`CREATE DATABASE ${nameOf(copy.url)} TEMPLATE ${nameOf(server.database)}`)
  }
  await server.restart()
  return () => ownServer(copy)
}

it("a journal that is put back from its backup uploads nothing that was excluded since", async () => {
  const { network, laptop, stored } = await person(await ownServer("sqlite"))
  const [file, backups] = [join(laptop.allyHome, "ally.db"), join(laptop.allyHome, "backups")]
  const task = await laptop.startTask()
  await task.prompt("queued, then withheld")
  await laptop.json(["sync", "status"])
  await Effect.flatMap(storedVersion, (version) => backUpVersion(file, version)).pipe(
    Effect.provideServiceEffect(SqlClient.SqlClient, openSqlite(file)),
    Effect.scoped,
    Effect.runPromise,
  )
  await laptop.json(["record", "exclude", "--task", task.id])

  for (const ending of ["-wal", "-shm"]) rmSync(file + ending, { force: true })
  cpSync(
    join(
      backups,
      readdirSync(backups).find((name) => name.endsWith(".db")),
    ),
    file,
  )
  await laptop.json(["sync", "status"])
  await task.prompt("withheld too")
  await laptop.ally(["sync", "now"])
  expect(await laptop.json(["sync", "status"])).toMatchObject({ state: "paused" })
  await laptop.json(["sync", "resume"])
  const next = await laptop.startTask()
  await next.prompt("welcome")
  await laptop.sync()
  expect(await stored(next)).toEqual(["welcome"])
  expect(network.travelled()).not.toContain("withheld")
})

describe.each(engines)("a device whose server is on %s", (engine) => {
  it("A18 A32 a deleted task stays deleted, through a replay and a restore, and the rest is resent", async () => {
    const server = await ownServer(engine)
    const { api, network, laptop, stored } = await person(server)
    const [doomed, kept] = [await laptop.startTask(), await laptop.startTask()]
    await doomed.turn("regretted")
    await laptop.sync()
    const restore = await backUp(engine, server)

    await doomed.prompt("on its way")
    await kept.prompt("after the backup")
    network.onNextUpload(({ relay }) => api.delete(`/tasks/${doomed.id}`).then(relay))
    expect(await laptop.sync()).toMatchObject({ acked: 3, reasons: { rejected: { TaskDeleted: 1 } } })
    expect(await stored(doomed)).toBeNull()

    network.pointAt((await restore()).url)
    await kept.prompt("waiting")
    expect(await laptop.sync()).toMatchObject({ state: "restored", acked: 0, pending: 1, unconfirmed: 0 })
    expect(await laptop.titles()).toEqual([])
    expect(await laptop.json(["sync", "resume"])).toMatchObject({ state: "incomplete", acked: 1, pending: 0 })
    expect(await laptop.titles()).toEqual(["waiting"])

    expect(await laptop.json(["import", "--yes"])).toMatchObject({ accepted: 1, rejected: 0, gaps: { deleted: 3 } })
    expect(await laptop.titles()).toEqual(["after the backup"])
    expect(await laptop.json(["sync", "status"])).toMatchObject({ state: "synced", acked: 2, withheld: 3 })
  })

  it("A23 backs off when told to, cuts huge text, and says what a full quota left out", async () => {
    const server = await ownServer(engine, ["--quota", "300KB"])
    const { api, network, laptop } = await person(server)
    const task = await laptop.startTask()
    await task.turn("长".repeat(100_000), "文".repeat(100_000))
    const times = []
    network.onNextUpload(({ response }) => {
      times.push(performance.now())
      response.writeHead(429, { "content-type": "application/json" })
      response.end(JSON.stringify({ _tag: "RateLimited", retry: true, retryAfterMs: 600 }))
    })
    network.onNextUpload(({ relay }) => relay(times.push(performance.now())))
    const { stdout } = await laptop.ally(["sync", "now"])
    expect(times[1] - times[0]).toBeGreaterThanOrEqual(600)
    expect(stdout).toMatch(/incomplete[^]*Rejected +1\n +1: the account's quota is full/)
    expect((await api.get(`/tasks/${task.id}`)).events).toMatchObject([{ cut: true, text: "长".repeat(65_536) }])
  })
})

it("keeps the queue and an offline deletion while the server is down, and host and reader go on when it is up", async () => {
  const server = await ownServer("sqlite")
  const { laptop, stored } = await person(server, { syncing: false })
  await laptop.json(["start", "--detach"])
  await laptop.json(["record", "enable", "--yes"])
  await laptop.json(["sync", "enable", "--yes"])
  const watching = laptop.allyTerminal(["tasks", "--follow"])
  await watching.waitFor("No tasks")
  const [doomed, task] = [await laptop.startTask(), await laptop.startTask()]
  await doomed.turn("regretted")
  await watching.waitFor("echo: regretted")
  expect(await laptop.sync()).toMatchObject({ state: "synced" })
  await server.kill()
  await task.turn("offline", "kept")
  expect(await laptop.json(["delete", doomed.id.slice(0, 8), "--yes"])).toMatchObject({ confirmed: false })
  expect((await laptop.ally(["sync", "status"])).stdout).toMatch(/blocked[^]*cannot be reached[^]*confirmation pending/)

  await server.restart()
  expect(await watching.waitFor(/turn finished +shop +kept/)).toContain(`${doomed.id.slice(0, 8)}  deleted`)
  expect(await stored(doomed)).toBeNull()
  await eventually(async () => (await laptop.json(["sync", "status"])).state === "synced")
})

it("A32 notices another server at the same address, and sends it nothing", async () => {
  const [server, other] = await Promise.all([ownServer("sqlite"), ownServer("sqlite")])
  const { api, network, laptop } = await person(server)
  const task = await laptop.startTask()
  await task.turn("first")
  await laptop.sync()
  await other.addUser(api.name)
  network.pointAt(other.url)
  await task.turn("unsent")
  expect(await laptop.sync()).toMatchObject({ state: "restored", lost: 2, lastError: { code: "ServerReplaced" } })

  await laptop.login()
  await laptop.json(["sync", "enable", "--yes"])
  expect(network.travelled()).not.toContain("unsent")
  expect(await laptop.json(["account", "switch", api.name])).toMatchObject({ sync: "on" })
})

it("A32 does not count on old acks after joining anew a server that forgot it while it was paused", async () => {
  const server = await ownServer("sqlite")
  const { network, laptop } = await person(server, { syncing: false })
  const restore = await backUp("sqlite", server)
  await laptop.json(["record", "enable", "--yes"])
  await laptop.json(["sync", "enable", "--yes"])
  await (await laptop.startTask()).turn("forgotten")
  await laptop.sync()
  await laptop.json(["sync", "pause"])
  network.pointAt((await restore()).url)
  expect(await laptop.json(["sync", "enable", "--yes"])).toMatchObject({ state: "incomplete", acked: 0, lost: 2 })
})
