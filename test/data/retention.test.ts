import { readdirSync, readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { describe, expect, it } from "vitest"
import { closing, ownServer } from "../record/syncing.ts"
import { syncingDevice } from "../support/devices.ts"
import { eventually } from "../support/eventually.ts"
import { engines } from "../support/postgres.ts"
import { enrol, newId } from "../support/server.ts"
import { invite, makeTeam, outcome, shareProject, signUp } from "../support/teams.ts"
import { operate, query, titles } from "./operator.ts"

const daysAgo = (days) => Date.now() - days * 86_400_000

describe.each(engines)("on %s", (engine) => {
  it("two replicas remove old events, and quota, lists, titles, feeds and search follow", async () => {
    const server = await ownServer(engine)
    const founder = await server.addUser("founder")
    const team = await makeTeam(founder)
    const colleague = await signUp(founder, team, "colleague")
    const device = await enrol(founder)
    const shared = await shareProject(device, team)
    const [gone, newest] = [newId(), newId()]
    await device.upload(shared({ text: "ancient opening" }), shared({ text: "recent sequel" }))
    for (let batch = 0; batch < 7; batch++) {
      await device.upload(...Array.from({ length: 100 }, () => shared({ task: gone, text: "ancient filler" })))
    }
    await device.upload(device.event({ task: newest, text: "newest" }))
    await eventually(async () => (await founder.search("newest")).length === 1)
    const { changes } = await colleague.get(`/tasks?team=${team}`)
    await query(server.database, `UPDATE events SET received_at = ${daysAgo(89)}`)
    await query(server.database, `UPDATE events SET received_at = ${daysAgo(91)} WHERE text LIKE 'ancient%'`)
    await server.restart()
    expect(await founder.get("/capabilities")).toMatchObject({ retentionDays: null })
    expect(await titles(founder)).toHaveLength(3)

    const [replica] = await Promise.all(
      ["90d", "９０ Days"].map((days) => ownServer({ url: server.database }, ["--retention", days])),
    )
    await eventually(async () => (await titles(founder)).length === 2)
    expect(await titles(founder)).toEqual(["newest", "recent sequel"])
    expect((await colleague.get(`/tasks?team=${team}`)).tasks).toMatchObject([
      { title: "recent sequel", eventCount: 1 },
    ])
    expect((await colleague.get(`/changes?team=${team}&cursor=${changes}`)).changes).toContainEqual({
      task: gone,
      removed: true,
    })
    expect((await founder.get("/account")).usedBytes).toBe(2 * 64)
    await eventually(async () => (await founder.search("sequel")).length === 1)
    expect(await founder.search("ancient")).toEqual([])

    expect(await device.upload(shared({ task: gone, text: "taken up again" }))).toEqual(["accepted"])
    expect(await titles(colleague, `team=${team}`)).toEqual(["taken up again", "recent sequel"])
    const laptop = closing(await syncingDevice(replica, "founder"))
    expect((await laptop.ally(["sync", "status"])).stdout).toMatch(/Kept +for 90 days/)
  })

  it("prunes what is spent, keeps what is live, and refuses a cursor that would miss a removal", async () => {
    const server = await ownServer(engine)
    const founder = await server.addUser("founder")
    const idle = await server.signIn("founder")
    const team = await makeTeam(founder)
    const device = await enrol(founder)
    const [old, recent] = [newId(), newId()]
    await device.upload(device.event({ task: old }), device.event({ task: recent }))
    const early = (await founder.get("/tasks")).changes
    await founder.delete(`/tasks/${old}`)
    const later = (await founder.get("/tasks")).changes
    await invite(founder, team)
    for (const [table, column] of Object.entries({
      plans: "expires_at",
      invites: "expires_at",
      sessions: "created_at",
      devices: "lease_until",
      listings: "active_at",
    })) {
      await query(server.database, `UPDATE ${table} SET ${column} = ${daysAgo(400)}`)
    }
    await founder.delete(`/tasks/${recent}`)
    const { id } = await invite(founder, team)

    await server.restart()
    await eventually(async () => (await outcome(founder, "GET", `/changes?cursor=${early}`)) === "InvalidCursor")
    expect((await founder.get(`/changes?cursor=${later}`)).changes).toEqual([{ task: recent, removed: true }])
    expect(await outcome(idle, "GET", "/tasks")).toBe("NotSignedIn")
    expect(await query(server.database, "SELECT id FROM invites UNION ALL SELECT id FROM plans")).toEqual([{ id }])
    expect(await query(server.database, "SELECT lease_holder FROM devices")).toEqual([{ lease_holder: null }])
    await device.checkIn()
    expect(await device.upload(device.event({ task: old }))).toEqual(["TaskDeleted"])
  })
})

it("leaves no byte of deleted text in SQLite's files after the next clean stop, even with a crash in between", async () => {
  const server = await ownServer("sqlite")
  const founder = await server.addUser("founder")
  const team = await makeTeam(founder)
  const device = await enrol(founder)
  const shared = await shareProject(device, team)
  const [secret, kept] = [newId(), newId()]
  const words = () => Array.from({ length: 40 }, newId).join(" ")
  for (let round = 0; round < 20; round++) {
    const text = `xyzzy机密 ${words()} xyzzy `.repeat(1 + (round % 4))
    await device.upload(
      shared({ text }),
      device.event({ task: secret, text, branch: "xyzzy" }),
      device.event({ task: kept, text: "plugh" }),
    )
  }
  await eventually(async () => (await founder.search("xyzzy")).length === 2)
  await founder.post("/plans", { kind: "turns", team, task: secret })
  const folder = dirname(server.database)
  const bytes = () => Buffer.concat(readdirSync(folder).map((name) => readFileSync(join(folder, name))))
  const indexSize = async () =>
    (await query(server.database, "SELECT total(payload) AS size FROM dbstat WHERE name = 'search_buckets'"))[0].size
  expect(await indexSize()).toBeGreaterThan(5000)

  for (const task of [device.task, secret]) await founder.delete(`/tasks/${task}`)
  const second = await operate(server.database, "start", "--port", new URL(server.url).port)
  expect(second.code).toBe("CannotListen")
  expect(await query(server.database, "SELECT unscrubbed FROM server")).toEqual([{ unscrubbed: 1 }])
  await server.kill()
  expect(bytes().includes("xyzzy")).toBe(true)
  await server.restart()
  await server.halt()
  expect(["xyzzy", "机密", "plugh"].filter((text) => bytes().includes(text))).toEqual(["plugh"])
  expect(await indexSize()).toBeLessThan(1000)
  expect(await query(server.database, "PRAGMA freelist_count")).toEqual([{ freelist_count: 0 }])
})

it("refuses a retention without its unit", async () => {
  expect((await operate("unused.db", "start", "--retention", "6")).message).toContain("such as 90d")
})
