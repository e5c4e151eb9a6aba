import { describe, expect, it } from "vitest"
import { ownServer } from "../record/syncing.ts"
import { eventually } from "../support/eventually.ts"
import { engines } from "../support/postgres.ts"
import { enrol, newId } from "../support/server.ts"
import { makeTeam, outcome, shareProject, signUp } from "../support/teams.ts"
import { emptyDatabase, operate, query } from "./operator.ts"

describe.runIf(engines.includes("postgres"))("moving from SQLite to PostgreSQL", () => {
  it("shows every reader the same as before, and loses nothing that a busy server acknowledged", async () => {
    const [server, target] = await Promise.all([ownServer("sqlite"), emptyDatabase("postgres")])
    const founder = await server.addUser("founder")
    const team = await makeTeam(founder)
    const [colleague, busy] = [await signUp(founder, team, "colleague"), await signUp(founder, team, "busy")]
    const [laptop, writer] = [await enrol(founder), await enrol(busy)]
    const shared = await shareProject(laptop, team)
    const [long, deleted] = [newId(), newId()]
    await laptop.upload(shared({ text: "修复登录 'quoted' \\ 😀" }), laptop.event({ task: deleted }))
    for (const _ of [1, 2, 3]) await laptop.upload(...Array.from({ length: 100 }, () => laptop.event({ task: long })))
    await founder.delete(`/tasks/${deleted}`)
    await eventually(async () => (await colleague.search("登录", { team })).length === 1)

    const { next } = await founder.get(`/tasks/${long}`)
    const { changes } = await colleague.get(`/tasks?team=${team}`)
    const own = ["/tasks", `/tasks/${long}?cursor=${next}`, "/projects", "/devices", "/audit"]
    const teams = ["/tasks?", `/tasks/${laptop.task}?`].map((path) => `${path}team=${team}`)
    const seen = async () => {
      const answers = await Promise.all([
        ...own.map((path) => founder.get(path)),
        ...teams.map((path) => colleague.get(path)),
        founder.search("登录"),
        colleague.search("登录", { team }),
      ])
      // Cursors are sealed anew each time.
      return JSON.stringify(answers, (key, value) => (["next", "tail", "changes"].includes(key) ? !!value : value))
    }
    const before = await seen()

    const copying = operate(server.database, "copy", "--to", target)
    let [acked, event] = [0, writer.event()]
    for (; (await writer.send([event])).status === 200; event = writer.event()) acked++
    expect(await copying).toMatchObject({ verified: true, rows: { events: 301 + acked, users: 3 } })
    expect((await writer.send([event])).status).toBe(503)
    expect(await seen()).toBe(before)
    expect(await operate(server.database, "start", "--port", "0")).toMatchObject({ standing: "moved" })
    expect(await operate(server.database, "copy", "--to", target)).toMatchObject({ code: "TargetNotEmpty" })

    await server.restart(target)
    expect(await seen()).toBe(before)
    expect(await writer.upload(event)).toEqual(["accepted"])
    expect((await busy.get(`/tasks/${writer.task}`)).task.eventCount).toBe(acked + 1)
    expect(await laptop.checkIn()).toMatchObject({ restored: false })
    expect(await laptop.upload(shared(), laptop.event({ task: deleted }))).toEqual(["accepted", "TaskDeleted"])
    expect((await colleague.get(`/changes?team=${team}&cursor=${changes}`)).changes).toMatchObject([
      { task: laptop.task },
    ])
    expect(await outcome(founder, "DELETE", `/tasks/${laptop.task}/share`)).toBe("ok")
  })

  it("leaves both databases as they were when the copy does not read back the same, or the target is taken", async () => {
    const [server, target, taken] = await Promise.all([
      ownServer("sqlite"),
      emptyDatabase("postgres"),
      emptyDatabase("postgres"),
    ])
    const device = await enrol(await server.addUser("founder"))
    await query(taken, "CREATE TABLE orders (id int)")
    expect(await operate(server.database, "copy", "--to", taken)).toMatchObject({
      code: "TargetNotEmpty",
      table: "orders",
    })

    // A table that the copy was never told of, and that pads its text.
    await operate(target, "migrate")
    await query(server.database, "CREATE TABLE notes AS SELECT 'a' AS note")
    await query(target, "CREATE TABLE notes (note char(4))")
    expect(await operate(server.database, "copy", "--to", target)).toMatchObject({
      code: "CopyDiffers",
      table: "notes",
    })
    expect(await query(target, "SELECT id FROM devices")).toEqual([])
    expect(await device.upload(device.event())).toEqual(["accepted"])
  })
})
