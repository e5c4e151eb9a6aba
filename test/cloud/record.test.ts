import { afterAll, beforeAll, describe, expect, it } from "vitest"
import { query } from "../data/operator.ts"
import { engines } from "../support/postgres.ts"
import { enrol, newId, startServer } from "../support/server.ts"

const ids = (tasks) => tasks.map(({ id }) => id)
const texts = (page) => page.events.map(({ text }) => text)

describe.each(engines)("the private record on %s", (engine) => {
  let server, author, stranger
  beforeAll(async () => {
    server = await startServer(engine)
    ;[author, stranger] = await Promise.all([server.addUser("author"), server.addUser("stranger")])
  })
  afterAll(() => server.stop())

  it("A01 another session sees a turn arrive, by reference first", async () => {
    const [device, reader] = [await enrol(author), await server.signIn("author")]
    const stream = await reader.stream()
    await stream.next()
    const prompt = device.event({ text: "为什么结账很慢？" })
    await device.upload(prompt)
    const { data } = await stream.next()
    expect(data.changes).toEqual([{ task: device.task, removed: false }])
    stream.close()
    expect((await reader.get("/tasks")).tasks[0]).toMatchObject({
      id: device.task,
      title: "为什么结账很慢？",
      project: "shop",
      branch: "main",
      device: "laptop",
      owner: "author",
      state: "working",
      eventCount: 1,
      sharedWith: null,
    })
  })

  it("A02 two devices' projects of one name stay apart", async () => {
    const devices = [await enrol(author), await enrol(author, { deviceName: "desktop" })]
    for (const device of devices) await device.upload(device.event({ projectAlias: "same name" }))
    const { projects } = await author.get("/projects")
    expect(projects.filter(({ alias }) => alias === "same name")).toHaveLength(2)
    for (const { project, task } of devices)
      expect(ids((await author.get(`/tasks?project=${project}`)).tasks)).toEqual([task])
  })

  it("A14 a resent event is stored and charged once, even after a pause", async () => {
    const device = await enrol(author)
    const event = device.event()
    expect(await device.upload(event, event)).toEqual(["accepted", "duplicate"])
    const { usedBytes } = await author.get("/account")
    await author.post(`/devices/${device.id}/pause`)
    expect(await device.upload(event)).toEqual(["duplicate"])
    expect((await author.get(`/tasks/${device.task}`)).task.eventCount).toBe(1)
    expect((await author.get("/account")).usedBytes).toBe(usedBytes)
  })

  it("A15 the same id with other text or another task is a conflict, and a bad event fails alone", async () => {
    const device = await enrol(author)
    const event = device.event({ text: "original" })
    await device.upload(event)
    const bad = [
      { ...event, text: "rewritten" },
      { ...event, task: newId() },
      { ...event, kind: "toolOutput" },
      "no event",
      device.event({ text: "nul \0" }),
      device.event({ text: "x".repeat(65_537) }),
    ]
    expect(await device.upload(...bad, device.event({ text: "good" }))).toEqual([
      "Conflict",
      "Conflict",
      ...Array(4).fill("InvalidEvent"),
      "accepted",
    ])
    expect(texts(await author.get(`/tasks/${device.task}`))).toEqual(["original", "good"])
  })

  it("A16 A26 events are shown in turn order however they arrive, and a late prompt reopens nothing", async () => {
    const device = await enrol(author)
    const [first, second] = [1, 2].map((turnOrder) => ({ turn: newId(), turnOrder }))
    const early = device.event({ ...first, kind: "answer", text: "a1" })
    const events = [
      device.event({ ...first, text: "p1" }),
      early,
      device.event({ ...second, text: "p2" }),
      device.event({ ...second, ordinal: 1, text: "steer" }),
      device.event({ ...second, kind: "answer", text: "a2" }),
      device.event({ ...second, kind: "answer", ordinal: 1, text: "a2 again" }),
    ]
    for (const event of events.toReversed()) await device.upload(event)

    const seen = []
    for (let next = ""; next !== null;) {
      const page = await author.get(`/tasks/${device.task.slice(0, 8)}?limit=4${next && `&cursor=${next}`}`)
      expect(page.task).toMatchObject({ title: "p1", preview: "a2 again", state: "turn_finished", eventCount: 6 })
      seen.push(...page.events.map(({ turn, text }) => `${turn} ${text}`))
      next = page.next
    }
    expect(seen).toEqual(["1 p1", "1 a1", "2 p2", "2 steer", "2 a2", "2 a2 again"])
  })

  it("A17 nothing stamped before a pause or an exclusion lands, even after resuming", async () => {
    const device = await enrol(author)
    const beforePause = device.event()
    await author.post(`/devices/${device.id}/pause`)
    await device.checkIn()
    expect(await device.upload(beforePause, device.event())).toEqual(["EpochRevoked", "EpochRevoked"])
    await device.checkIn({ resume: true })
    expect(await device.upload(beforePause, device.event())).toEqual(["EpochRevoked", "accepted"])

    await device.checkIn({ intents: [{ kind: "exclude", subject: device.task, epoch: 1 }] })
    expect(await device.upload(device.event(), device.event({ stamp: { taskEpoch: 1 } }))).toEqual([
      "EpochRevoked",
      "accepted",
    ])
    await device.checkIn({ intents: [{ kind: "exclude", subject: device.project, epoch: 1 }] })
    expect(await device.upload(device.event({ task: newId() }))).toEqual(["EpochRevoked"])
  })

  it("a revoked device writes nothing, loses its session and cannot be resumed", async () => {
    const laptop = await server.signIn("author")
    const device = await enrol(laptop)
    await author.post(`/devices/${device.id}/revoke`)
    expect((await laptop.send("GET", "/tasks")).status).toBe(401)
    const upload = await author.send("POST", `/devices/${device.id}/events`, device.batch([device.event()]))
    const resume = await author.send("POST", `/devices/${device.id}/resume`)
    for (const { body } of [upload, resume]) expect(body).toMatchObject({ _tag: "DeviceInactive", retry: false })
  })

  it("A18 a deleted task refuses every replay, from any device, even if it never arrived", async () => {
    const [device, other] = [await enrol(author), await enrol(author)]
    const { usedBytes } = await author.get("/account")
    const event = device.event()
    await device.upload(event)
    const { changes } = await author.get("/tasks")
    await author.delete(`/tasks/${device.task}`)

    expect(await device.upload(event, device.event())).toEqual(["TaskDeleted", "TaskDeleted"])
    expect(await other.upload(other.event({ task: device.task }))).toEqual(["TaskDeleted"])
    expect((await author.send("GET", `/tasks/${device.task}`)).status).toBe(404)
    expect((await author.get(`/changes?cursor=${changes}`)).changes).toEqual([{ task: device.task, removed: true }])
    expect((await author.get("/account")).usedBytes).toBe(usedBytes)
    expect((await other.checkIn({ intents: [{ kind: "delete", task: other.task }] })).deletedTasks).toContain(
      device.task,
    )
    expect(await other.upload(other.event())).toEqual(["TaskDeleted"])
  })

  it("A21 only the lease holder writes, until it lets go", async () => {
    const original = await enrol(author)
    const copy = await enrol(author, { ...original, holder: "copy" })
    expect(copy.id).toBe(original.id)
    expect((await copy.checkIn()).leaseBusyForMs).toBeGreaterThan(0)
    await author.post(`/devices/${copy.id}/release`, copy.proof)
    expect((await copy.send([copy.event()])).body).toMatchObject({ _tag: "LeaseNotHeld", retry: true })
    expect(await original.upload(original.event())).toEqual(["accepted"])

    await author.post(`/devices/${original.id}/release`, original.proof)
    await copy.checkIn()
    expect(await copy.upload(copy.event())).toEqual(["accepted"])
    expect((await original.send([original.event()])).body._tag).toBe("LeaseNotHeld")
  })

  it("a lease that has run out, as on a replica whose clock is ahead, is its holder's until another takes it", async () => {
    const original = await enrol(author)
    const copy = await enrol(author, { ...original, holder: "copy" })
    await query(server.database, `UPDATE devices SET lease_until = 1 WHERE id = '${original.id}'`)
    expect((await copy.send([copy.event()])).body._tag).toBe("LeaseNotHeld")
    expect(await original.upload(original.event())).toEqual(["accepted"])
    expect((await copy.checkIn()).leaseBusyForMs).toBe(0)
    expect((await original.send([original.event()])).body._tag).toBe("LeaseNotHeld")
  })

  it("A22 a forged device, secret, task, route, team or cursor gets nowhere", async () => {
    const [device, theirs] = [await enrol(author), await enrol(stranger)]
    await device.upload(device.event({ text: "mine" }), device.event({ task: newId() }))
    const refusal = async (...call) => (await stranger.send(...call)).body._tag

    expect(await refusal("POST", `/devices/${device.id}/events`, device.batch([device.event()]))).toBe("NotFound")
    expect((await device.send([], { proof: { ...device.proof, secret: newId() } })).body._tag).toBe("NotFound")
    await expect(enrol(stranger, { collector: device.collector })).rejects.toThrow("NotFound")
    expect(
      await theirs.upload(theirs.event({ task: device.task }), theirs.event({ stamp: { route: newId() } })),
    ).toEqual(["Conflict", "ShareEnded"])
    await theirs.checkIn({ intents: [{ kind: "delete", task: device.task }] })
    for (const method of ["GET", "DELETE"]) {
      const [forbidden, missing] = [
        await stranger.send(method, `/tasks/${device.task}`),
        await stranger.send(method, `/tasks/${newId()}`),
      ]
      expect([forbidden.status, forbidden.body]).toEqual([404, missing.body])
    }
    expect(await refusal("GET", `/tasks?team=${author.id}`)).toBe("NotFound")
    expect((await stranger.get(`/tasks?member=${author.id}`)).tasks).toEqual([])
    expect(texts(await author.get(`/tasks/${device.task}`))).toEqual(["mine"])

    const { next, changes } = await author.get("/tasks?limit=1")
    expect(await refusal("GET", `/tasks?cursor=${next}`)).toBe("InvalidCursor")
    expect(await refusal("GET", `/changes?cursor=${changes}`)).toBe("InvalidCursor")
    for (const query of [`cursor=${next}&project=${device.project}`, `cursor=${changes}`, `cursor=AAAA${next}`]) {
      expect((await author.send("GET", `/tasks?${query}`)).body._tag).toBe("InvalidCursor")
    }
  })

  it("a plan is confirmed once, by its author, with its own hash", async () => {
    const before = await author.get("/devices")
    const plan = await author.post("/plans", { kind: "sync", collector: newId(), secret: newId(), deviceName: "new" })
    const confirm = async (api, hash) => (await api.send("POST", `/plans/${plan.id}/confirm`, { hash })).body
    expect(await confirm(stranger, plan.hash)).toMatchObject({ _tag: "NotFound" })
    expect(await confirm(author, newId())).toMatchObject({ reason: "altered" })
    expect(await author.get("/devices")).toEqual(before)
    expect(await confirm(author, plan.hash)).toMatchObject({ device: expect.any(String) })
    expect(await confirm(author, plan.hash)).toMatchObject({ reason: "spent" })
  })

  it("a skewed clock is flagged and decides nothing", async () => {
    const device = await enrol(author)
    const future = Date.now() + 86_400_000
    await device.send([device.event({ occurredAt: future })], { sentAt: future })
    const later = device.event({ task: newId() })
    await device.upload(later)
    expect(ids((await author.get("/tasks?limit=2")).tasks)).toEqual([later.task, device.task])
    expect((await author.get(`/tasks/${device.task}`)).events[0].clockSkewed).toBe(true)
    expect((await author.get(`/tasks/${later.task}`)).events[0].clockSkewed).toBe(false)
  })

  it("A23 over 10,000 tasks and the longest text come in pages", async () => {
    const hoarder = await server.addUser("hoarder")
    const device = await enrol(hoarder)
    const huge = Array.from({ length: 20 }, () => device.event({ text: "😀".repeat(65_536) }))
    for (let at = 0; at < huge.length; at += 3) await device.upload(...huge.slice(at, at + 3))
    const first = await hoarder.get(`/tasks/${device.task}`)
    const rest = await hoarder.get(`/tasks/${device.task}?cursor=${first.next}`)
    expect(ids([...first.events, ...rest.events])).toEqual(ids(huge))

    const sent = [device.task]
    while (sent.length <= 10_000) {
      const events = Array.from({ length: 100 }, () => device.event({ task: newId() }))
      await device.upload(...events)
      sent.push(...events.map(({ task }) => task))
    }
    const listed = []
    for (let next = ""; next !== null;) {
      const page = await hoarder.get(`/tasks?limit=200${next && `&cursor=${next}`}`)
      listed.push(...ids(page.tasks))
      next = page.next
    }
    expect(listed).toEqual(sent.toReversed())
  })

  it("A31 with writers on two replicas, a reader of the feed misses nothing", async () => {
    const replica = await startServer({ url: server.database })
    try {
      const apis = [author, await replica.signIn("author")]
      const devices = await Promise.all([0, 1, 0, 1].map((index) => enrol(apis[index])))
      let { changes: cursor } = await author.get("/tasks")
      const stream = await apis[1].stream({ cursor })
      const [sent, polled, pushed] = [new Set(), new Set(), new Set()]
      let writing = true
      const writers = Promise.all(
        devices.map(async (device) => {
          for (let round = 0; round < 25; round++) {
            const event = device.event({ task: newId() })
            await device.upload(event)
            sent.add(event.task)
          }
        }),
      ).finally(() => (writing = false))
      for (let last = false, round = 0; !last; round++) {
        last = !writing
        const page = await apis[round % 2].get(`/changes?cursor=${cursor}`)
        for (const { task } of page.changes) polled.add(task)
        cursor = page.cursor
      }
      await writers
      expect(polled).toEqual(sent)
      while (pushed.size < sent.size) for (const { task } of (await stream.next()).data.changes) pushed.add(task)
      expect(pushed).toEqual(sent)
      stream.close()
    } finally {
      await replica.stop()
    }
  })
})
