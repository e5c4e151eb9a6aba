// Two server processes on one PostgreSQL: uploads go to one while the other takes the share away.
import { afterAll, beforeAll, describe, expect, it } from "vitest"
import { eventually } from "../support/eventually.ts"
import { engines } from "../support/postgres.ts"
import { apiCaller, enrol, newId, startServer } from "../support/server.ts"
import { confirm, invite, makeTeam, outcome, shareProject } from "../support/teams.ts"

const ROUNDS = 3
const WRITERS = 4

describe.each(engines.filter((engine) => engine === "postgres"))("races between two replicas on %s", (engine) => {
  let first, second, owner, author, reader
  const onSecond = ({ token }) => apiCaller(second.url, token)
  beforeAll(async () => {
    first = await startServer(engine)
    second = await startServer({ url: first.database })
    ;[owner, author, reader] = await Promise.all(["owner", "author", "reader"].map((name) => first.addUser(name)))
  })
  afterAll(() => second.stop().then(first.stop))

  const intend = (device, intent) =>
    onSecond(author).post(`/devices/${device.id}/check-in`, {
      proof: device.proof,
      position: null,
      intents: [intent],
      resume: false,
    })

  it.each([
    ["A12 removal", "ShareEnded", (_, team) => onSecond(owner).delete(`/teams/${team}/members/${author.id}`)],
    ["A12 leaving", "ShareEnded", (_, team) => onSecond(author).delete(`/teams/${team}/members/${author.id}`)],
    ["A12 dissolving", "ShareEnded", (_, team) => onSecond(owner).delete(`/teams/${team}`)],
    ["A17 a pause", "EpochRevoked", ({ id }) => onSecond(author).post(`/devices/${id}/pause`)],
    [
      "A17 an exclusion",
      "EpochRevoked",
      (device) => intend(device, { kind: "exclude", subject: device.project, epoch: 1 }),
    ],
    ["A17 a revocation", "ShareEnded", ({ project }) => onSecond(author).delete(`/projects/${project}/share`)],
  ])("%s lets no upload land after its commit", async (name, refusal, stop) => {
    for (let round = 0; round < ROUNDS; round++) {
      const [team, device] = [await makeTeam(owner, author), await enrol(author)]
      const shared = await shareProject(device, team)
      const count = async (api, query = "") =>
        (await onSecond(api).get(`/projects${query}`)).projects.find(({ id }) => id === device.project)?.taskCount ?? 0
      let [accepted, stopped] = [0, false]
      const writers = Array.from({ length: WRITERS }, async () => {
        for (let last = false; !last;) {
          last = stopped
          const [result] = await device.upload(shared({ task: newId() }))
          expect(last ? [refusal] : [refusal, "accepted"]).toContain(result)
          accepted += Number(result === "accepted")
        }
      })
      await eventually(() => accepted > WRITERS)
      await stop(device, team).finally(() => (stopped = true))
      const atCommit = await count(author)
      await Promise.all(writers)
      expect([accepted, await count(author)]).toEqual([atCommit, atCommit])
      if (refusal === "ShareEnded") {
        const { tasks } = await author.get(`/tasks?project=${device.project}`)
        expect(tasks.filter(({ sharedWith }) => sharedWith)).toEqual([])
      }
      if (name !== "A12 dissolving")
        expect(await count(owner, `?team=${team}`)).toBe(refusal === "ShareEnded" ? 0 : atCommit)
    }
  })

  it("A12 a removed reader's stream on the other replica ends, and names nothing stored afterwards", async () => {
    const [team, device] = [await makeTeam(owner, author, reader), await enrol(author)]
    const shared = await shareProject(device, team)
    const stream = await reader.stream({ team })
    await Promise.all([device.upload(shared()), onSecond(owner).delete(`/teams/${team}/members/${reader.id}`)])
    const later = shared({ task: newId() })
    expect(await device.upload(later)).toEqual(["accepted"])
    await stream.closed
    expect(stream.events.at(-1).event).toBe("ended")
    expect(JSON.stringify(stream.events)).not.toContain(later.task)
  })

  it("A12 a share that is confirmed while its author is removed does not outlive the membership", async () => {
    for (let round = 0; round < 2 * ROUNDS; round++) {
      const [team, device] = [await makeTeam(owner, author), await enrol(author)]
      await device.upload(device.event())
      const plan = await author.post("/plans", { kind: "turns", team, task: device.task })
      const [answer] = await Promise.all([
        confirm(author, plan),
        onSecond(owner).delete(`/teams/${team}/members/${author.id}`),
      ])
      expect(["ok", "PlanRefused stale"]).toContain(answer)
      expect((await owner.get(`/tasks?team=${team}`)).tasks).toEqual([])
    }
  })

  it("A12 nobody is left behind in a team that dissolves as they join", async () => {
    for (let round = 0; round < 4 * ROUNDS; round++) {
      const team = await makeTeam(owner, author)
      const { code } = await invite(owner, team)
      const [dissolved] = await Promise.all([
        outcome(onSecond(owner), "DELETE", `/teams/${team}`),
        outcome(reader, "POST", "/invites/join", { code }),
      ])
      expect(["ok", "StaleVersion"]).toContain(dissolved)
      expect(await outcome(reader, "GET", `/tasks?team=${team}`)).toBe(dissolved === "ok" ? "NotFound team" : "ok")
    }
  })
})
