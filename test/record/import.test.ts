import { spawn } from "node:child_process"
import { once } from "node:events"
import { readdirSync, readFileSync, rmSync, utimesSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { afterAll, beforeAll, describe, expect, it } from "vitest"
import { taskIdOf } from "../../src/domain/digest.ts"
import { codexId } from "../support/capture.ts"
import { seedJournal } from "../support/journal.ts"
import { engines } from "../support/postgres.ts"
import { newId, startServer } from "../support/server.ts"
import { ALLY } from "../support/world.ts"
import { twoTeams } from "../teams/team.ts"
import { local } from "./local.ts"
import { ownServer, person } from "./syncing.ts"

const importing = (device, ...flags) => device.json(["import", "--yes", ...flags])
const status = (device) => device.json(["sync", "status"])
const eventCount = async (api, query = "") =>
  (await api.get(`/tasks?${query}`)).tasks.reduce((sum, task) => sum + task.eventCount, 0)

describe.each(engines)("importing to a server on %s", (engine) => {
  let server
  beforeAll(async () => void (server = await startServer(engine)))
  afterAll(() => server.stop())

  it("A19 sends no history unasked, then what was chosen, and the task syncs from then on", async () => {
    const { network, laptop, stored } = await person(server)
    const task = await laptop.startTask({ source: "resume" })
    await task.prompt("last winter", codexId(new Date(2025, 11, 1).getTime()))
    await task.prompt("this spring", codexId(new Date(2026, 3, 1).getTime()))
    const elsewhere = await laptop.startTask({ source: "resume", cwd: laptop.otherWorkspace })
    await elsewhere.prompt("another project")

    const { code, plan } = await laptop.failure(["import"])
    expect(code).toBe("ConsentRequired")
    expect(plan).toMatch(/1 task +2 events +\S+shop[^]*3 events of 2 tasks[^]*"laptop"[^]*No team/)
    expect(network.travelled()).not.toMatch(new RegExp(`winter|spring|another|shop|${task.id}`))

    expect(await importing(laptop, "--project", ".", "--since", "２０２６年１月１日")).toMatchObject({
      accepted: 1,
      coverage: "partial",
      gaps: { notBackfilled: 1 },
    })
    await task.prompt("today")
    expect(await laptop.sync()).toMatchObject({ state: "synced", acked: 2, local: 2 })
    expect([await stored(task), await stored(elsewhere)]).toEqual([["this spring", "today"], null])
  })

  it("A20 goes on after a SIGKILL without doubles, under the same consent and manifest", async () => {
    const { api, network, laptop } = await person(server)
    seedJournal(laptop, 360, (index) => `event ${index}`)
    const child = spawn(process.execPath, [ALLY, "import", "--yes"], { env: laptop.env })
    network.onNextUpload(({ relay }) => relay())
    network.onNextUpload(({ forward }) => forward().then(() => child.kill("SIGKILL")))
    expect(await once(child, "exit")).toEqual([null, "SIGKILL"])
    expect(await eventCount(api)).toBe(200)

    await (await laptop.startTask({ source: "fork" })).prompt("after the consent")
    const file = join(laptop.root, "results.jsonl")
    const report = await laptop.json(["import", "--results", file])
    expect(report).toMatchObject({
      accepted: 260,
      duplicate: 100,
      rejected: 0,
      coverage: "partial",
      gaps: { later: 1 },
    })
    expect(await eventCount(api)).toBe(360)
    const results = readFileSync(file, "utf8").trim().split("\n").map(JSON.parse)
    expect(new Set(results.map(({ event }) => event)).size).toBe(360)
    expect(results[100].result).toBe("duplicate")
  })

  it("A18 A34 after ALLY_HOME is lost, nothing doubles, revives or changes account", { timeout: 180_000 }, async () => {
    const { api, laptop, stored, network } = await person(server)
    const other = await server.addUser(`other-${newId().slice(0, 6)}`)
    const run = async (prompt) => ({ id: taskIdOf(await laptop.codexExec(prompt)) })
    const [kept, doomed] = [await run("kept"), await run("regretted")]
    await laptop.sync()
    await api.delete(`/tasks/${doomed.id}`)
    await laptop.login(other.name)
    await laptop.json(["sync", "enable", "--yes"])
    const theirs = await run("theirs")
    await laptop.sync()
    expect(await laptop.json(["record", "backfill", "--yes"])).toMatchObject({
      events: 0,
      skipped: { otherAccount: 2 },
    })

    rmSync(laptop.allyHome, { recursive: true })
    expect(await laptop.json(["record", "backfill", "--yes"])).toMatchObject({ tasks: 3, events: 6 })
    await laptop.login()
    await laptop.json(["sync", "enable", "--yes"])
    const before = network.travelled().length
    expect(await importing(laptop)).toMatchObject({
      accepted: 0,
      duplicate: 2,
      reasons: { Conflict: 2 },
      gaps: { deleted: 2 },
    })
    expect(network.travelled().slice(before)).not.toContain("regretted")
    expect(await Promise.all([kept, doomed, theirs].map(stored))).toEqual([["kept", "echo: kept"], null, null])
    expect(await eventCount(other)).toBe(2)
    expect(await local(laptop).rows(`SELECT account FROM tasks WHERE id = '${theirs.id}'`)).toEqual([{ account: null }])
    expect(await status(laptop)).toMatchObject({ state: "synced" })
  })

  it("A30 a private import shows a team nothing, and --team shows it only what it may see", async () => {
    const { author, laptop, ask, seenBy, shareProject, textsFor } = await twoTeams(server)
    await shareProject("X")
    const [shared, revoked] = [await ask("shared"), await ask("revoked")]
    await laptop.sync()
    await laptop.json(["share", "revoke", "--task", revoked.id, "--yes"])
    await laptop.json(["sync", "pause"])
    await shared.prompt("while paused")
    const old = await ask("old", { source: "resume" })
    await laptop.json(["sync", "resume"])

    expect(await importing(laptop)).toMatchObject({ accepted: 2 })
    expect(await textsFor(author)).toEqual([["old"], ["revoked"], ["shared", "while paused"]])
    expect(await seenBy("X")).toEqual([["shared"]])

    await ask("new", { source: "resume" })
    expect((await laptop.failure(["import", "--team", "Y"])).plan).toMatch(/in your account already[^]*team Y will see/)
    expect(await importing(laptop, "--team", "Y")).toMatchObject({
      accepted: 1,
      duplicate: 1,
      reasons: { NotShareable: 3 },
    })
    await old.prompt("later")
    expect(await laptop.sync()).toMatchObject({ state: "synced", acked: 6 })
    expect([await seenBy("X"), await seenBy("Y")]).toEqual([[["shared"]], [["new"], ["old"]]])
  })

  it("stops for a revocation, and sends nothing that was excluded after the preview", async () => {
    const { api, network, laptop } = await person(server)
    const team = (await api.post("/teams", { name: "core" })).id
    seedJournal(laptop, 300, (index) => `event ${index}.`)
    const tasks = await local(laptop).rows("SELECT task FROM events WHERE source_seq IN (1, 200) ORDER BY source_seq")
    network.onNextUpload(async ({ relay }) => {
      await local(laptop).change(`UPDATE tasks SET excluded = 1, epoch = 1 WHERE id = '${tasks[1].task}'`)
      await relay()
    })
    network.onNextUpload(({ relay }) => relay())
    network.onNextUpload(({ relay }) => api.delete(`/tasks/${tasks[0].task}/share`).then(relay))
    expect(await importing(laptop, "--team", "core")).toMatchObject({
      accepted: 180,
      reasons: { Withdrawn: 20, NotConsented: 100 },
    })
    expect(network.travelled()).not.toContain("event 199.")
    expect([await eventCount(api), await eventCount(api, `team=${team}`)]).toEqual([180, 160])
  })

  it("resends what waited over 7 days or beyond 100 MiB, after which the record is whole", async () => {
    const { laptop, stored } = await person(server)
    const [task, bulky] = [await laptop.startTask(), await laptop.startTask()]
    const spool = join(laptop.allyHome, "spool", "current")
    await task.prompt("stale")
    const eightDaysAgo = new Date(Date.now() - 8 * 86_400_000)
    const files = readdirSync(spool).filter((name) => readFileSync(join(spool, name), "utf8").includes(task.sessionId))
    for (const name of files) utimesSync(join(spool, name), eightDaysAgo, eightDaysAgo)
    await task.prompt("crowded out")
    await bulky.prompt("bulky")
    const { rows } = local(laptop)
    await rows(`UPDATE events SET bytes = 100 * 1024 * 1024 - 11 WHERE text = 'bulky'`)
    expect(await status(laptop)).toMatchObject({ pending: 2, reasons: { expired: { tooOld: 1 } } })
    await rows(`UPDATE events SET bytes = bytes + 1 WHERE text = 'bulky'`)
    const { stdout } = await laptop.ally(["sync", "status"])
    expect(stdout).toMatch(/incomplete.*`ally import`[^]*Not everything has been sent[^]*Expired +2[^]*100 MiB/)

    await rows(`UPDATE events SET bytes = 5 WHERE text = 'bulky'`)
    expect(await importing(laptop)).toMatchObject({ accepted: 2, coverage: "complete" })
    expect(await stored(task)).toEqual(["stale", "crowded out"])
    expect(await status(laptop)).toMatchObject({ state: "synced", acked: 3, expired: 0 })
  })

  it("says what a full quota left out, and sends it once there is room", async () => {
    const { api, laptop, stored } = await person(await ownServer(engine, ["--quota", "300KB"]))
    const [first, second] = [await laptop.startTask({ source: "resume" }), await laptop.startTask({ source: "resume" })]
    for (const task of [first, second]) await task.prompt("长".repeat(60_000))
    expect(await importing(laptop)).toMatchObject({ accepted: 1, coverage: "partial", reasons: { QuotaExceeded: 1 } })
    expect(await status(laptop)).toMatchObject({ state: "incomplete" })
    await api.delete(`/tasks/${first.id}`)
    expect(await importing(laptop)).toMatchObject({ accepted: 1, rejected: 0 })
    expect(await stored(second)).toHaveLength(1)
    expect(await status(laptop)).toMatchObject({ state: "synced" })
  })
})

it("refuses an unclear date, a strange folder and a paused device by name", async () => {
  const { laptop } = await person(await ownServer("sqlite"))
  expect((await laptop.failure(["import", "--since", "03/04/2026"])).message).toContain("2026-03-04 or 2026-04-03")
  expect(await laptop.failure(["import", "--project", "nowhere"])).toMatchObject({ code: "NothingRecorded" })
  await laptop.json(["sync", "pause"])
  expect(await laptop.failure(["import", "--yes"])).toMatchObject({ code: "SyncHalted", halt: "paused" })
})

it("imports from the example script, only when told to", async () => {
  const { api, laptop } = await person(await ownServer("sqlite"), { syncing: false })
  await laptop.json(["sync", "enable", "--yes"])
  seedJournal(laptop, 2, () => "earlier")
  const [tsx, script] = ["node_modules/tsx/dist/loader.mjs", "scripts/import.ts"].map((path) =>
    fileURLToPath(new URL(`../../${path}`, import.meta.url)),
  )
  const run = (...flags) => laptop.run(process.execPath, ["--import", tsx, script, ...flags])
  expect(await run()).toMatchObject({ code: 0, stdout: expect.stringContaining("events: 2") })
  expect(await eventCount(api)).toBe(0)
  expect(await run("--yes")).toMatchObject({ code: 0, stdout: expect.stringContaining("accepted: 2") })
})
