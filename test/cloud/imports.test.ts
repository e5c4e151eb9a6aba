import { afterAll, beforeAll, describe, expect, it } from "vitest"
import { batchHash, eventHash } from "../../src/domain/manifest.ts"
import { engines } from "../support/postgres.ts"
import { enrol, newId, startServer } from "../support/server.ts"

describe.each(engines)("an import's consent on %s", (engine) => {
  let server, api, team
  beforeAll(async () => {
    server = await startServer(engine)
    api = await server.addUser("founder")
    team = (await api.post("/teams", { name: "core" })).id
  })
  afterAll(() => server.stop())

  /** A plan for a manifest of one batch. */
  async function plan(device, frozen, to = null) {
    const manifest = batchHash(frozen.map(eventHash))
    const history = { tasks: 1, events: frozen.length }
    const request = { kind: "import", team: to, device: device.id, secret: device.secret, manifest, history }
    const { id, hash } = await api.post("/plans", request)
    return {
      confirm: () => api.send("POST", `/plans/${id}/confirm`, { hash }),
      send: async (events = frozen, from = device) =>
        (await from.send(events, { import: { plan: id, withheld: [], path: [] } })).body.results.map(
          ({ status, reason }) => reason ?? status,
        ),
    }
  }
  const seenByTeam = async ({ task }) => (await api.send("GET", `/tasks/${task}?team=${team}`)).body.events?.length ?? 0

  it("A19 covers only what was frozen, once confirmed, from its device, until a pause", async () => {
    const [device, another] = [await enrol(api), await enrol(api)]
    const event = device.event()
    const { confirm, send } = await plan(device, [event])
    expect(await send()).toEqual(["NotConsented"])
    await confirm()
    expect(await send([{ ...event, text: "altered" }])).toEqual(["NotConsented"])
    expect(await send([event, device.event()])).toEqual(["NotConsented", "NotConsented"])
    expect(await send([event], another)).toEqual(["NotConsented"])
    expect([await send(), await send([]), await send()]).toEqual([["accepted"], [], ["duplicate"]])
    await api.post(`/devices/${device.id}/pause`)
    await api.post(`/devices/${device.id}/resume`)
    expect(await send()).toEqual(["NotConsented"])
  })

  it("A18 brings back no deleted task, and shows no hidden one", async () => {
    const device = await enrol(api)
    const [hidden, deleted, shown] = [1, 2, 3].map(() => device.event({ task: newId() }))
    const first = await plan(device, [hidden, deleted], team)
    await first.confirm()
    await first.send()
    expect(await seenByTeam(hidden)).toBe(1)
    await api.post(`/teams/${team}/tasks/${hidden.task}/hide`)
    await api.delete(`/tasks/${deleted.task}`)
    await device.upload(device.event({ task: shown.task, text: "private" }))

    const again = await plan(device, [hidden, deleted, shown], team)
    await again.confirm()
    expect(await again.send()).toEqual(["NotShareable", "TaskDeleted", "accepted"])
    expect(await Promise.all([hidden, deleted, shown].map(seenByTeam))).toEqual([0, 0, 1])
  })

  it("shows a task that another device stored first under the importer's labels, and ends with its project", async () => {
    const [home, work] = [await enrol(api, { deviceName: "home" }), await enrol(api, { deviceName: "work" })]
    const stored = home.event({ projectAlias: "job-hunt", branch: "resign" })
    await home.upload(stored)
    const { confirm, send } = await plan(work, [work.event({ task: home.task, turn: stored.turn })], team)
    await confirm()
    expect(await send()).toEqual(["duplicate"])
    const { task } = await api.get(`/tasks/${home.task}?team=${team}`)
    expect(task).toMatchObject({ device: "work", project: "shop", branch: "main" })
    await api.delete(`/projects/${work.project}/share`)
    expect(await seenByTeam(home)).toBe(0)
  })

  it("is void after a revocation, even of a project that was never shared", async () => {
    const device = await enrol(api)
    const { confirm, send } = await plan(device, [device.event()], team)
    await device.checkIn({ intents: [{ kind: "revokeProject", project: device.project }] })
    expect((await confirm()).body).toMatchObject({ _tag: "PlanRefused", reason: "stale" })
    expect(await send()).toEqual(["NotConsented"])
  })
})
