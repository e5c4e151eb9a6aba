import Sqlite from "better-sqlite3"
import pg from "pg"
import { afterAll, beforeAll, describe, expect, it } from "vitest"
import { engines } from "../support/postgres.ts"
import { apiCaller, enrol, PASSWORD, startServer } from "../support/server.ts"
import {
  admit,
  confirm,
  consent,
  invite,
  makeTeam,
  outcome,
  projectPlan,
  shareProject,
  signUp,
} from "../support/teams.ts"

describe.each(engines)("invites, roles, plans and the audit trail on %s", (engine) => {
  let server, stranger, owner, admin, member
  beforeAll(async () => {
    server = await startServer(engine)
    stranger = apiCaller(server.url)
    ;[owner, admin, member] = await Promise.all(["owner", "admin", "member"].map((name) => server.addUser(name)))
  })
  afterAll(() => server.stop())

  /** The server's clock cannot be moved, so the row's end is. */
  const expire = async (table, id) => {
    const statement = `UPDATE ${table} SET expires_at = ${Date.now()} WHERE id = '${id}'`
    if (engine === "sqlite") return new Sqlite(server.database).exec(statement).close()
    const client = new pg.Client(server.database)
    await client.connect()
    await client.query(statement).finally(() => client.end())
  }
  const join = (api, { code }) => outcome(api, "POST", "/invites/join", { code })
  const enter = ({ code }, name, password = PASSWORD) =>
    outcome(stranger, "POST", "/invites/sign-up", { code, name, password })
  const exists = async (name) => (await outcome(stranger, "POST", "/sessions", { name, password: PASSWORD })) === "ok"
  const setRole = (actor, team, { id }, role, query = "") =>
    outcome(actor, "PATCH", `/teams/${team}/members/${id}${query}`, { role })
  const remove = (actor, team, { id }, query = "") => outcome(actor, "DELETE", `/teams/${team}/members/${id}${query}`)
  const staffed = async () => {
    const team = await makeTeam(owner, admin, member)
    await setRole(owner, team, admin, "admin")
    return team
  }

  it("an invite admits one person, also when two race, and a member does not spend it", async () => {
    for (let round = 0; round < 5; round++) {
      const team = await makeTeam(owner)
      const ticket = await invite(owner, team)
      expect(await join(owner, ticket)).toBe("InviteRefused alreadyMember")
      expect((await Promise.all([join(admin, ticket), join(member, ticket)])).sort()).toEqual([
        "InviteRefused spent",
        "ok",
      ])
      expect((await owner.get(`/teams/${team}/members`)).members).toHaveLength(2)
    }
  })

  it("an invite's code works as people paste it, and is told only once", async () => {
    const team = await makeTeam(owner)
    const { code, ...open } = await invite(owner, team)
    expect(await owner.get(`/teams/${team}/invites`)).toEqual({ invites: [open] })
    const pasted = `\u3000${code.toUpperCase()}\r\n`
    expect(await stranger.post("/invites/preview", { code: pasted })).toMatchObject({
      team: { id: team },
      invitedBy: "owner",
    })
    expect(await join(member, { code: pasted })).toBe("ok")
    expect(server.log()).not.toContain(code)
  })

  it("an invite that is revoked, expired or unknown admits nobody and makes no account", async () => {
    const team = await makeTeam(owner)
    const [revoked, expired] = [await invite(owner, team), await invite(owner, team)]
    await owner.delete(`/teams/${team}/invites/${revoked.id}`)
    await expire("invites", expired.id)
    for (const [reason, ticket] of Object.entries({ revoked, expired, unknown: { code: revoked.id } })) {
      expect([await join(member, ticket), await enter(ticket, "late")]).toEqual(
        Array(2).fill(`InviteRefused ${reason}`),
      )
    }
    expect(await exists("late")).toBe(false)
    expect(await owner.get(`/teams/${team}/invites`)).toEqual({ invites: [] })
  })

  it("a refused sign-up leaves the invite open, and of two that race only one gets an account", async () => {
    const ticket = await invite(owner, await makeTeam(owner))
    expect(await enter(ticket, "MEMBER")).toBe("NameTaken")
    expect([await enter(ticket, "no spaces"), await enter(ticket, "first", "short")]).toEqual(
      Array(2).fill("InvalidRequest"),
    )
    const answers = await Promise.all([enter(ticket, "first"), enter(ticket, "second")])
    expect(answers.toSorted()).toEqual(["InviteRefused spent", "ok"])
    expect([await exists("first"), await exists("second")]).toEqual(answers.map((answer) => answer === "ok"))
  })

  it.each([
    ["is demoted", (team) => setRole(owner, team, admin, "member")],
    ["leaves", (team) => remove(admin, team, admin)],
    ["loses the team", (team) => owner.delete(`/teams/${team}`)],
  ])("an invite dies when its inviter %s", async (_, end) => {
    const team = await staffed()
    const ticket = await invite(admin, team)
    await end(team)
    expect(await join(admin, ticket)).toBe("InviteRefused revoked")
  })

  it("each role may do only what is its to do", async () => {
    const team = await staffed()
    const { id } = await invite(admin, team)
    expect([
      await outcome(member, "POST", `/teams/${team}/invites`, {}),
      await outcome(member, "GET", `/teams/${team}/invites`),
      await outcome(member, "DELETE", `/teams/${team}/invites/${id}`),
      await remove(member, team, admin),
    ]).toEqual(Array(4).fill("RoleRequired admin"))
    expect([
      await setRole(admin, team, admin, "owner"),
      await outcome(admin, "DELETE", `/teams/${team}`),
      await remove(admin, team, owner),
    ]).toEqual(Array(3).fill("RoleRequired owner"))
    await remove(owner, team, admin)
    await admit(owner, team, admin)
    expect((await admin.get("/teams")).teams.find((own) => own.id === team).role).toBe("member")
  })

  it("a team keeps an owner, also when two leave or demote each other at once", async () => {
    const lone = await staffed()
    expect([await remove(owner, lone, owner), await setRole(owner, lone, owner, "admin")]).toEqual([
      "LastOwner",
      "LastOwner",
    ])
    for (let round = 0; round < 6; round++) {
      const team = await makeTeam(owner, admin, member)
      await setRole(owner, team, admin, "owner")
      const answers = await Promise.all(
        round % 2
          ? [setRole(owner, team, admin, "member"), setRole(admin, team, owner, "member")]
          : [remove(owner, team, owner), remove(admin, team, admin)],
      )
      expect(answers.sort()).toEqual([round % 2 ? "RoleRequired owner" : "LastOwner", "ok"])
      expect((await member.get(`/teams/${team}/members`)).members.filter(({ role }) => role === "owner")).toHaveLength(
        1,
      )
    }
  })

  it("a change that was decided on an older version of the team does nothing", async () => {
    const team = await staffed()
    const state = async () => (await owner.get("/teams")).teams.find(({ id }) => id === team)
    const seen = `?version=${(await state()).version}`
    expect(await setRole(owner, team, member, "admin", seen)).toBe("ok")
    const before = await state()
    expect([
      await setRole(owner, team, member, "owner", seen),
      await remove(owner, team, member, seen),
      await outcome(owner, "DELETE", `/teams/${team}${seen}`),
    ]).toEqual(Array(3).fill("StaleVersion"))
    expect(await state()).toEqual(before)
  })

  it("a plan that is altered, expired, another's or spent shares nothing", async () => {
    const [team, device] = [await staffed(), await enrol(member)]
    const [plan, old] = await Promise.all([1, 2].map(() => member.post("/plans", projectPlan(device, team))))
    await expire("plans", old.id)
    expect(await confirm(member, old)).toBe("PlanRefused expired")
    expect(await confirm(member, { ...plan, hash: old.hash })).toBe("PlanRefused altered")
    expect(await confirm(owner, plan)).toBe("NotFound plan")
    expect((await device.checkIn()).routes).toEqual([])
    expect((await Promise.all([confirm(member, plan), confirm(member, plan)])).sort()).toEqual([
      "PlanRefused spent",
      "ok",
    ])
  })

  it.each([
    ["its project's share is revoked", ({ project }) => member.delete(`/projects/${project}/share`)],
    ["its task's share is revoked", ({ task }) => member.delete(`/tasks/${task}/share`)],
    ["its task is hidden", ({ task }, team) => admin.post(`/teams/${team}/tasks/${task}/hide`)],
    ["its task is deleted", ({ task }) => member.delete(`/tasks/${task}`)],
    [
      "its author has left and rejoined",
      (_, team) => remove(member, team, member).then(() => admit(owner, team, member)),
    ],
  ])("a plan is stale once %s", async (_, change) => {
    const [team, device] = [await staffed(), await enrol(member)]
    await device.upload((await shareProject(device, team))())
    const requests = [projectPlan(device, team), { kind: "turns", team, task: device.task }]
    const plans = await Promise.all(requests.map((request) => member.post("/plans", request)))
    await change(device, team)
    for (const plan of plans) expect(await confirm(member, plan)).toBe("PlanRefused stale")
    expect((await owner.get(`/tasks?team=${team}`)).tasks).toEqual([])
  })

  it("admins read a team's trail and a member only their own, in pages and without text", async () => {
    const team = await staffed()
    const author = await signUp(owner, team, "newcomer")
    const device = await enrol(author)
    await device.upload(device.event({ text: "confidential" }))
    await consent(author, { kind: "turns", team, task: device.task })
    await admin.post(`/teams/${team}/tasks/${device.task}/hide`)
    await shareProject(device, team)

    const { entries } = await author.get("/audit")
    expect(entries).toMatchObject([
      { action: "shared", projectAlias: "shop" },
      { action: "hidden", actor: "admin", subject: "newcomer", task: device.task },
      { action: "shared", eventCount: 1 },
      { action: "joined" },
    ])
    const first = await admin.get(`/audit?team=${team}&limit=2`)
    const second = await admin.get(`/audit?team=${team}&limit=2&cursor=${first.next}`)
    expect([...first.entries, ...second.entries]).toEqual(entries.map((entry) => ({ ...entry, projectAlias: null })))
    expect(JSON.stringify(entries)).not.toContain("confidential")
    expect(JSON.stringify(await member.get("/audit"))).not.toContain("newcomer")
    expect(await outcome(member, "GET", `/audit?team=${team}`)).toBe("RoleRequired admin")
    await setRole(owner, team, admin, "member")
    expect(await outcome(admin, "GET", `/audit?team=${team}&cursor=${first.next}`)).toBe("RoleRequired admin")
  })
})
