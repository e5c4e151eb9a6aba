import { cpSync, mkdirSync, writeFileSync } from "node:fs"
import { hostname } from "node:os"
import { join } from "node:path"
import { afterAll, beforeAll, describe, expect, it } from "vitest"
import { signedInDevice, syncingDevice } from "../support/devices.ts"
import { eventually } from "../support/eventually.ts"
import { engines } from "../support/postgres.ts"
import { startServer } from "../support/server.ts"
import { closing, person } from "./syncing.ts"

describe.each(engines)("devices that sync to %s", (engine) => {
  let server
  beforeAll(async () => void (server = await startServer(engine)))
  afterAll(() => server.stop())

  it("A01 A26 A27 the real Codex works, the host uploads, and a device that only signs in watches", async () => {
    const { api, laptop, stored } = await person(server)
    const desk = closing(await signedInDevice(server, api.name))
    const watching = desk.allyTerminal(["tasks", "--follow"])
    await watching.waitFor("No tasks")

    laptop.model.workUntilSteered("修复登录")
    const codex = laptop.allyTerminal(["new", "--yes"])
    await codex.waitFor(/scripted/)
    await codex.submit("修复登录")
    await watching.waitFor(/working +shop +修复登录/)
    await laptop.model.request("修复登录")
    await codex.submit("and this")
    await watching.waitFor(/turn finished +shop +echo: and this/)

    const [task] = (await desk.json(["tasks", "--search", "登录"])).tasks
    expect(task).toMatchObject({ title: "修复登录", project: "shop", device: "laptop", eventCount: 3 })
    expect(await desk.texts(task.id.slice(0, 8))).toEqual(["修复登录", "and this", "echo: and this"])
    const [{ handle }] = (await laptop.json(["threads"])).threads
    expect((await laptop.ally(["tasks", "--local"])).stdout).toMatch(new RegExp(`${task.id.slice(0, 8)} +${handle} `))

    laptop.model.fail("doomed")
    await expect(laptop.codexExec("doomed")).rejects.toThrow()
    await watching.waitFor(/interrupted +shop/)

    const twice = await laptop.startTask()
    await twice.turn("once", "first stop")
    await twice.answer("second stop")
    await eventually(async () => expect(await stored(twice)).toEqual(["once", "first stop", "second stop"]))
  })

  it("A19 A02 nothing leaves before consent, history stays, and projects of one name stay apart", async () => {
    const { api, network, laptop, stored } = await person(server, { syncing: false })
    mkdirSync(join(laptop.codexHome, "sessions"))
    writeFileSync(join(laptop.codexHome, "sessions", "old.jsonl"), "an old transcript")
    await laptop.json(["record", "enable", "--yes"])
    const task = await laptop.startTask()
    await task.turn("before consent")
    expect(await laptop.failure(["sync", "enable"])).toMatchObject({ code: "ConsentRequired" })
    expect(await laptop.sync()).toMatchObject({ state: "off", acked: 0, local: 2 })
    expect((await api.get("/devices")).devices).toEqual([])

    await laptop.json(["sync", "enable", "--device-name", "笔记本", "--yes"])
    await task.turn("after", "yes")
    await (await laptop.startTask({ source: "resume" })).turn("an older task")
    expect(await laptop.sync()).toMatchObject({ acked: 2, reasons: { local: { syncOff: 2, notNew: 2 } } })
    expect(await stored(task)).toEqual(["after", "yes"])
    for (const kept of ["before consent", "older task", "old transcript", laptop.root, task.sessionId, hostname()]) {
      expect(network.travelled()).not.toMatch(new RegExp(`\\b${kept.replace(/^\//, "")}\\b`))
    }

    const desk = closing(await syncingDevice(server, api.name, "desk"))
    await (await desk.startTask()).turn("at the desk")
    await desk.sync()
    expect(await desk.failure(["tasks", "--project", "shop"])).toMatchObject({ code: "AmbiguousProject" })
    const { projects } = await desk.json(["project", "list"])
    expect(await desk.titles("--project", projects.find(({ device }) => device === "笔记本").id)).toEqual(["after"])
  })

  it("A14 A21 a lost ack doubles nothing, and a copy of the home cannot upload beside it", async () => {
    const { network, laptop, stored } = await person(server)
    const task = await laptop.startTask()
    await task.turn("once", "only")
    await laptop.json(["sync", "status"])
    const copy = { env: { ALLY_HOME: join(laptop.root, "copy") } }
    cpSync(laptop.allyHome, copy.env.ALLY_HOME, { recursive: true, verbatimSymlinks: true })
    expect(await laptop.json(["sync", "now"], copy)).toMatchObject({
      state: "blocked",
      pending: 2,
      lastError: { code: "LeaseNotHeld" },
    })
    expect(await stored(task)).toBeNull()

    network.onNextUpload(async ({ forward, response }) => {
      await forward()
      response.destroy()
    })
    const statuses = await Promise.all([laptop.sync(), laptop.sync()])
    expect(statuses).toContainEqual(expect.objectContaining({ state: "synced", acked: 2, pending: 0 }))
    expect(network.travelled().match(/"only"/g)).toHaveLength(2)
    expect(await stored(task)).toEqual(["once", "only"])
  })

  it("excluding a folder holds back what waits in the projects below it", async () => {
    const { network, laptop } = await person(server)
    const [outer, inner] = [laptop.folder("clients"), laptop.folder("clients/bank")]
    await (await laptop.startTask({ cwd: inner })).prompt("withheld below")
    await (await laptop.startTask({ cwd: laptop.folder("clients-old") })).prompt("a neighbour")
    await laptop.json(["record", "exclude", "--project", outer])
    expect(await laptop.sync()).toMatchObject({ state: "synced", acked: 1, reasons: { rejected: { Excluded: 1 } } })
    await laptop.json(["record", "include", "--project", outer])
    await (await laptop.startTask({ cwd: inner })).prompt("welcome again")
    expect(await laptop.sync()).toMatchObject({ state: "synced", acked: 2 })
    expect(network.travelled()).not.toContain("withheld")
  })

  it("A17 a pause, an exclusion or a revocation keeps out what was on its way", async () => {
    const { api, network, laptop, stored } = await person(server)
    const [{ id }] = (await api.get("/devices")).devices
    const overtakenBy = (stop) => network.onNextUpload(({ relay }) => api.post(`/devices/${id}/${stop}`).then(relay))
    const task = await laptop.startTask()
    await task.prompt("in flight")
    overtakenBy("pause")
    expect(await laptop.sync()).toMatchObject({ state: "pausedRemotely", reasons: { rejected: { EpochRevoked: 1 } } })
    await task.prompt("withheld while paused")
    await laptop.json(["device", "resume", "laptop"])

    await task.prompt("withheld by a pause")
    expect(await laptop.json(["sync", "pause"])).toMatchObject({ state: "paused", confirmed: true })
    await laptop.json(["sync", "resume"])
    const excluded = await laptop.startTask()
    await excluded.prompt("withheld by an exclusion")
    await laptop.json(["record", "exclude", "--task", excluded.id])
    await task.prompt("welcome")
    expect(await laptop.sync()).toMatchObject({ state: "synced", acked: 1, rejected: 3, withheld: 3, local: 1 })

    await task.prompt("too late")
    overtakenBy("revoke")
    expect(await laptop.sync()).toMatchObject({ state: "blocked", acked: 1, lastError: { code: "NotSignedIn" } })
    expect(await laptop.login()).toMatchObject({ sync: "revoked" })
    expect(await laptop.json(["sync", "enable", "--yes"])).toMatchObject({ state: "synced", acked: 1, rejected: 4 })
    await task.prompt("as a new device")
    await laptop.sync()
    expect(await stored(task)).toEqual(["welcome", "as a new device"])
    expect(network.travelled()).not.toContain("withheld")
  })
})
