import { afterAll, beforeAll, describe, expect, it } from "vitest"
import { eventually } from "../support/eventually.ts"
import { engines } from "../support/postgres.ts"
import { enrol, newId, startServer } from "../support/server.ts"
import { admit, confirm, consent, makeTeam, outcome, projectPlan, shareProject } from "../support/teams.ts"

const listed = async (api, query) => (await api.get(`/tasks?${new URLSearchParams(query)}`)).tasks.map(({ id }) => id)
const texts = async (api, task, team) =>
  (await api.get(`/tasks/${task}${team ? `?team=${team}` : ""}`)).events.map(({ text }) => text)
const indexed = (api, search) => eventually(async () => (await api.search(search)).length > 0)
const ends = async (stream) => {
  await stream.closed
  expect(stream.events.at(-1).event).toBe("ended")
}

describe.each(engines)("sharing with a team on %s", (engine) => {
  let server, owner, author, reader
  beforeAll(async () => {
    server = await startServer(engine)
    ;[owner, author, reader] = await Promise.all(["owner", "author", "reader"].map((name) => server.addUser(name)))
  })
  afterAll(() => server.stop())

  /** A team of all three, in which the author has shared one task by its project. */
  const sharing = async (text = "shared") => {
    const [team, device] = [await makeTeam(owner, author, reader), await enrol(author)]
    const shared = await shareProject(device, team)
    expect(await device.upload(shared({ text }))).toEqual(["accepted"])
    return { team, device, shared, task: device.task }
  }

  it("A02 projects of one name are one only once their owner links them, and only to the owner", async () => {
    const { team, device, task } = await sharing()
    const other = await enrol(author, { deviceName: "desktop" })
    await other.upload(other.event())
    expect(await listed(author, { project: other.project })).toEqual([other.task])
    const link = [`/projects/${other.project}/links`, { other: device.project }]
    expect(await outcome(reader, "POST", ...link)).toBe("NotFound project")
    await author.post(...link)
    expect(await listed(author, { project: other.project })).toEqual([other.task, task])
    expect((await reader.get(`/projects?team=${team}`)).projects).toMatchObject([{ id: device.project, taskCount: 1 }])
    expect((await other.checkIn()).routes).toEqual([])
    await author.delete(link[0])
    expect(await listed(author, { project: other.project })).toEqual([other.task])
  })

  it("a task that another device stored first is shown under the labels of the device that shares it", async () => {
    const [team, home] = [await makeTeam(owner, author, reader), await enrol(author, { deviceName: "home" })]
    await home.upload(home.event({ projectAlias: "job-hunt", branch: "resign" }))
    const work = await enrol(author, { deviceName: "work" })
    expect(await work.upload((await shareProject(work, team))({ task: home.task }))).toEqual(["accepted"])
    const labels = { device: "work", project: "shop", projectId: work.project, branch: "main" }
    expect((await reader.get(`/tasks?team=${team}`)).tasks).toMatchObject([labels])
    expect((await reader.get(`/projects?team=${team}`)).projects).toMatchObject([{ alias: "shop", device: "work" }])
    expect((await author.get(`/tasks/${home.task}`)).task).toMatchObject({ device: "home", branch: "resign" })
  })

  it("A06 another team's lists, search, counts and push show nothing", async () => {
    const y = await makeTeam(owner, author, reader)
    const stream = await reader.stream({ team: y })
    const { team: x, task } = await sharing("结账 zebra")
    await indexed(author, "zebra")
    expect(await reader.search("结账", { team: x })).toMatchObject([{ id: task }])
    expect(await listed(author, { team: y })).toEqual([])
    expect(await author.search("结账", { team: y })).toEqual([])
    expect(await author.get(`/projects?team=${y}`)).toEqual({ projects: [] })
    expect((await author.get(`/teams/${y}/members`)).members.map(({ taskCount }) => taskCount)).toEqual([0, 0, 0])
    expect(await outcome(author, "GET", `/tasks/${task}?team=${y}`)).toBe("NotFound task")

    const marker = await enrol(owner)
    await marker.upload((await shareProject(marker, y))())
    const pushed = [...(await stream.next()).data.changes, ...(await stream.next()).data.changes]
    expect(pushed).toEqual([{ task: marker.task, removed: false }])
    stream.close()
  })

  it("A07 browsing another team changes no route", async () => {
    const { team: x, device, shared } = await sharing()
    const [y, { routes }] = [await makeTeam(author), await device.checkIn()]
    for (const api of [author, await server.signIn("author")]) {
      for (const path of ["/tasks", "/projects", "/audit"]) await api.get(`${path}?team=${y}`)
    }
    expect((await device.checkIn()).routes).toEqual(routes)
    await device.upload(shared({ task: newId() }))
    expect([(await listed(author, { team: x })).length, await listed(author, { team: y })]).toEqual([2, []])
  })

  it("A08 when a route goes from X to Y, old tasks and queued events stay with X", async () => {
    const { team: x, device, shared: toX, task } = await sharing()
    const [y, queued] = [await makeTeam(author, reader), toX({ task: newId() })]
    expect((await author.post("/plans", projectPlan(device, y))).terms.replaces.id).toBe(x)
    const toY = await shareProject(device, y)
    const fresh = toY({ task: newId() })
    expect(await device.upload(queued, toX(), fresh, toY({ task }))).toEqual([
      "accepted",
      "accepted",
      "accepted",
      "ShareEnded",
    ])
    expect(await listed(reader, { team: x })).toEqual([task, queued.task])
    expect(await listed(reader, { team: y })).toEqual([fresh.task])
  })

  it("A10 an admin who asks for a private task is answered as for one that does not exist", async () => {
    const { team, device } = await sharing()
    const secret = device.event({ task: newId() })
    await device.upload(secret)
    const ask = async (task) => {
      const answers = await Promise.all([
        owner.send("GET", `/tasks/${task}`),
        owner.send("GET", `/tasks/${task.slice(0, 8)}?team=${team}`),
        owner.send("POST", `/teams/${team}/tasks/${task}/hide`),
        owner.send("POST", "/plans", { kind: "turns", team, task }),
        owner.send("DELETE", `/tasks/${task}/share`),
        owner.send("DELETE", `/tasks/${task}`),
      ])
      return answers.map(({ status, body }) => [status, body])
    }
    const missing = Array(6).fill([404, { _tag: "NotFound", what: "task", retry: false }])
    expect([await ask(secret.task), await ask(newId())]).toEqual([missing, missing])
  })

  it("A11 a renamed member keeps their identity and records, even under another's name", async () => {
    const { team, task } = await sharing()
    await author.patch("/account", { displayName: "reader" })
    expect((await owner.get(`/tasks?team=${team}&member=${author.id}`)).tasks).toMatchObject([
      { id: task, owner: "reader", ownerId: author.id },
    ])
    expect(await listed(owner, { team, member: reader.id })).toEqual([])
    await author.patch("/account", { displayName: "author" })
  })

  const endings = {
    leaves: (team) => author.delete(`/teams/${team}/members/${author.id}`),
    "is removed": (team) => owner.delete(`/teams/${team}/members/${author.id}`),
    "loses the team": (team) => owner.delete(`/teams/${team}`),
  }
  it.each(Object.keys(endings))("A12 a member who %s can no longer read, write or listen", async (ending) => {
    const { team, device, shared, task } = await sharing()
    const { changes: cursor } = await author.get(`/tasks?team=${team}`)
    const [own, others] = [await author.stream({ team }), await reader.stream({ team })]
    await others.next()
    await endings[ending](team)
    await ends(own)
    for (const path of ["/tasks?", `/tasks/${task}?`, "/projects?", `/changes?cursor=${cursor}&`]) {
      expect(await outcome(author, "GET", `${path}team=${team}`)).toBe("NotFound team")
    }
    expect(await device.upload(shared(), shared({ task: newId() }))).toEqual(["ShareEnded", "ShareEnded"])
    expect((await author.get(`/tasks/${task}`)).task).toMatchObject({ eventCount: 1, sharedWith: null })
    if (ending === "loses the team") return ends(others)
    expect((await others.next()).data.changes).toEqual([{ task, removed: true }])
    expect(await listed(reader, { team })).toEqual([])
    others.close()
  })

  it("A13 rejoining revives no grant, route or cursor, and a new share shows only what it names", async () => {
    const { team, device, shared, task } = await sharing("before")
    const { changes, tail } = await author.get(`/tasks/${task}?team=${team}`)
    await endings["is removed"](team)
    await admit(owner, team, author)
    expect(await listed(reader, { team })).toEqual([])
    expect(await outcome(author, "GET", `/changes?team=${team}&cursor=${changes}`)).toBe("InvalidCursor")
    const anew = await shareProject(device, team)
    expect(await device.upload(shared(), anew(), device.event({ text: "after" }))).toEqual([
      "ShareEnded",
      "ShareEnded",
      "accepted",
    ])
    await consent(author, { kind: "turns", team, task, from: 2 })
    expect(await texts(reader, task, team)).toEqual(["after"])
    expect(await outcome(author, "GET", `/tasks/${task}?team=${team}&cursor=${tail}`)).toBe("InvalidCursor")
  })

  it("A17 nothing stamped before a pause, exclusion or revocation lands, even once that is undone", async () => {
    const { team, device, shared, task } = await sharing()
    const beforePause = shared()
    await author.post(`/devices/${device.id}/pause`)
    await device.checkIn({ resume: true })
    expect(await device.upload(beforePause, shared({ text: "resumed" }))).toEqual(["EpochRevoked", "accepted"])
    await device.checkIn({ intents: [{ kind: "exclude", subject: task, epoch: 1 }] })
    expect(await device.upload(shared())).toEqual(["EpochRevoked"])
    expect(await texts(reader, task, team)).toEqual(["shared", "resumed"])

    const [unseen, queued] = [shared({ task: newId() }), shared({ task: newId() })]
    await device.checkIn({ intents: [{ kind: "revokeTask", task: unseen.task }] })
    expect(await device.upload(unseen)).toEqual(["ShareEnded"])
    await author.delete(`/projects/${device.project}/share`)
    await shareProject(device, team)
    expect(await device.upload(queued)).toEqual(["ShareEnded"])
    expect(await listed(reader, { team })).toEqual([])
  })

  it("A17 revoking a project ends all that its route shared, also a task first stored under another project", async () => {
    const { team, device, shared } = await sharing()
    const [task, elsewhere] = [newId(), await enrol(author)]
    await elsewhere.upload(elsewhere.event({ task }))
    await device.upload(shared({ task }))
    expect(await listed(reader, { team })).toContain(task)
    await author.delete(`/projects/${device.project}/share`)
    expect(await listed(reader, { team })).toEqual([])
  })

  it("A22 a forged team, user, cursor, route or device is refused", async () => {
    const { team, device, shared, task } = await sharing()
    const [foreign, own] = [await makeTeam(owner), await enrol(reader)]
    for (const forged of [foreign, newId(), author.id, reader.id]) {
      expect(await outcome(reader, "GET", `/tasks?team=${forged}`)).toBe("NotFound team")
      expect(await outcome(reader, "POST", `/teams/${forged}/invites`, {})).toBe("NotFound team")
      expect(await consent(reader, projectPlan(own, forged))).toBe("NotFound team")
    }
    expect(await listed(reader, { member: author.id, project: device.project })).toEqual([])
    for (const forged of [newId(), foreign]) {
      expect(await outcome(owner, "DELETE", `/teams/${team}/members/${forged}`)).toBe("NotFound member")
    }
    const cursors = [await author.get(`/tasks?team=${team}`), await reader.get("/tasks"), { changes: newId() }]
    for (const { changes } of cursors) {
      expect(await outcome(reader, "GET", `/changes?team=${team}&cursor=${changes}`)).toBe("InvalidCursor")
    }
    const { stamp } = shared()
    expect(await own.upload(own.event({ stamp, project: device.project }), own.event({ task }))).toEqual([
      "ShareEnded",
      "Conflict",
    ])
    expect(await device.upload(shared({ task: newId(), project: newId() }))).toEqual(["ShareEnded"])
    expect(await consent(reader, projectPlan(device, team))).toBe("NotFound device")
    expect(await consent(author, { ...projectPlan(device, team), secret: newId() })).toBe("NotFound device")
    await reader.delete(`/projects/${device.project}/share`)
    expect(await listed(reader, { team })).toEqual([task])
  })

  it("A24 a new member sees shared history, and nothing private", async () => {
    const [team, device] = [await makeTeam(author), await enrol(author)]
    const shared = await shareProject(device, team)
    await device.upload(
      shared({ text: "history" }),
      device.event({ text: "walrus" }),
      device.event({ task: newId(), text: "walrus" }),
    )
    await indexed(author, "walrus")
    await admit(author, team, reader)
    expect((await reader.get(`/tasks?team=${team}`)).tasks).toMatchObject([{ preview: "history", eventCount: 1 }])
    expect(await texts(reader, device.task, team)).toEqual(["history"])
    expect(await reader.search("walrus", { team })).toEqual([])
  })

  it("A25 a share of turns shows the events that its plan named, ever, and to no second team", async () => {
    const [x, y, device] = [await makeTeam(author, reader), await makeTeam(author), await enrol(author)]
    const [{ task }, events] = [device, ["one", "two", "three"].map((text) => device.event({ text }))]
    await device.upload(...events)
    const plan = await author.post("/plans", { kind: "turns", team: x, task, from: 2, to: 2 })
    expect(plan.terms.events).toEqual([{ id: events[1].id, turn: 2, kind: "prompt", line: "two" }])
    await device.upload(device.event({ turn: events[1].turn, kind: "answer", text: "late" }))
    expect(await confirm(author, plan)).toBe("ok")
    await device.upload(device.event({ text: "four" }))
    expect(await reader.get(`/tasks/${task}?team=${x}`)).toMatchObject({
      task: { title: "two", preview: "two", state: "working", eventCount: 1 },
      events: [{ text: "two", turn: 1 }],
    })
    expect(await consent(author, { kind: "turns", team: x, task, to: 5 })).toBe("ShareRefused noSuchTurns")
    await author.delete(`/tasks/${task}/share`)
    expect(await consent(author, { kind: "turns", team: y, task })).toBe("ShareRefused otherTeam")
  })

  it("A25 a device learns that a task with shared turns no longer follows its project's route", async () => {
    const { team, device, shared } = await sharing()
    const task = newId()
    await device.upload(device.event({ task }))
    await consent(author, { kind: "turns", team, task })
    expect(await device.upload(shared({ task }))).toEqual(["ShareEnded"])
    expect((await device.checkIn()).unsharedTasks).toContain(task)
  })

  it("A33 two devices' tasks are one only once their owner links them, and the team sees no more", async () => {
    const { team, task } = await sharing("alike")
    const other = await enrol(author)
    await other.upload(other.event({ text: "alike" }))
    expect((await listed(author, {})).slice(0, 2)).toEqual([other.task, task])
    expect(await outcome(reader, "POST", `/tasks/${task}/links`, { other: other.task })).toBe("NotFound task")
    await author.post(`/tasks/${task}/links`, { other: other.task })
    await other.upload(other.event({ text: "private" }))
    expect(await listed(author, {})).not.toContain(other.task)
    expect(await texts(author, other.task)).toEqual(["alike", "alike", "private"])
    expect(await texts(reader, task, team)).toEqual(["alike"])
    await author.delete(`/tasks/${task}/links`)
    expect(await texts(author, other.task)).toEqual(["alike", "private"])
  })

  it("A33 a device learns that its task's share ended with the project that it is linked into", async () => {
    const { team, device, task } = await sharing()
    const other = await enrol(author)
    await other.upload(other.event())
    await author.post(`/tasks/${other.task}/links`, { other: task })
    await author.delete(`/projects/${other.project}/share`)
    expect(await listed(reader, { team })).toEqual([])
    expect((await device.checkIn()).unsharedTasks).toContain(task)
    expect((await author.get("/audit")).entries[0]).toMatchObject({ action: "revoked", task })
  })

  it("a hidden task stays its author's, cannot be shared again, and is listed while they are a member", async () => {
    const { team, device, shared, task } = await sharing()
    const hidden = async () => (await author.get("/shares")).tasks.filter((share) => share.task === task)
    expect(await outcome(reader, "POST", `/teams/${team}/tasks/${task}/hide`)).toBe("RoleRequired admin")
    await owner.post(`/teams/${team}/tasks/${task}/hide`)
    expect([await listed(owner, { team }), await texts(author, task)]).toEqual([[], ["shared"]])
    expect(await device.upload(shared())).toEqual(["ShareEnded"])
    expect(await hidden()).toMatchObject([{ hidden: true, sharedEvents: 0 }])
    await endings.leaves(team)
    expect(await hidden()).toEqual([])
    await admit(owner, team, author)
    expect(await consent(author, { kind: "turns", team, task })).toBe("ShareRefused hidden")
  })

  it("a renamed project is announced to the team that sees its tasks", async () => {
    const { team, device, task } = await sharing()
    const { changes: cursor } = await reader.get(`/tasks?team=${team}`)
    await author.patch(`/projects/${device.project}`, { alias: "store" })
    expect((await reader.get(`/changes?team=${team}&cursor=${cursor}`)).changes).toEqual([{ task, removed: false }])
    expect((await reader.get(`/tasks/${task}?team=${team}`)).task.project).toBe("store")
  })
})
