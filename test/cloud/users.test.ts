import { afterAll, beforeAll, describe, expect, it } from "vitest"
import { engines } from "../support/postgres.ts"
import { apiCaller, enrol, PASSWORD, startServer } from "../support/server.ts"
import { invite, makeTeam, outcome, shareProject } from "../support/teams.ts"
import { createWorld } from "../support/world.ts"

let world
beforeAll(async () => void (world = await createWorld()))
afterAll(() => world.close())

describe.each(engines)("the operator's commands for users, on %s", (engine) => {
  let server
  beforeAll(async () => void (server = await startServer(engine)))
  afterAll(() => server.stop())

  const line = (...args) => ["server", ...args, "--database", server.database]
  const signingIn = (name, password) => outcome(apiCaller(server.url), "POST", "/sessions", { name, password })
  const previewing = ({ code }) => outcome(apiCaller(server.url), "POST", "/invites/preview", { code })
  const SIGNED_OUT = { event: "ended", data: { _tag: "NotSignedIn", retry: false } }

  it("a reset ends sessions, streams and invites, and lets in someone who had used up their guesses", async () => {
    const colleague = await server.addUser("colleague")
    const open = await invite(colleague, await makeTeam(colleague))
    const stream = await colleague.stream()
    await stream.next()
    await Promise.all(Array.from({ length: 10 }, () => signingIn("colleague", "forgotten it")))
    expect(await signingIn("colleague", PASSWORD)).toBe("RateLimited")

    const reset = line("reset-password", " ＣＯＬＬＥＡＧＵＥ", "--password-stdin")
    expect(await world.failure(reset, { stdin: "short\n" })).toMatchObject({ code: "UnfitPassword" })
    expect(await outcome(colleague, "GET", "/account")).toBe("ok")
    expect(await world.json(reset, { stdin: "a new password\n" })).toMatchObject({
      endedSessions: 1,
      revokedInvites: 1,
    })
    expect(await stream.next()).toEqual(SIGNED_OUT)
    expect(await outcome(colleague, "GET", "/account")).toBe("NotSignedIn")
    expect(await previewing(open)).toBe("InviteRefused revoked")
    expect([await signingIn("colleague", PASSWORD), await signingIn("colleague", "a new password")]).toEqual([
      "WrongCredentials",
      "ok",
    ])
  })

  it("disabling ends sessions, invites and shares, and enabling brings back only the user's own record", async () => {
    const [founder, mate] = [await server.addUser("founder"), await server.addUser("mate")]
    const team = await makeTeam(founder, mate)
    const [laptop, open] = [await enrol(founder), await invite(founder, team)]
    await laptop.upload((await shareProject(laptop, team))({ text: "shared work" }))
    const teamSees = async () => (await mate.get(`/tasks?team=${team}`)).tasks.length
    const stream = await founder.stream()
    await stream.next()

    expect(await world.failure(line("disable-user", "founder"))).toMatchObject({ code: "ConsentRequired" })
    expect(await world.failure(line("disable-user", "may", "--yes"))).toMatchObject({ code: "UnknownUser" })
    expect(await teamSees()).toBe(1)
    await world.json(line("disable-user", "Founder", "--yes"))
    await stream.closed
    expect(stream.events.at(-1)).toEqual(SIGNED_OUT)
    expect([await teamSees(), await signingIn("founder", PASSWORD)]).toEqual([0, "WrongCredentials"])
    expect(await previewing(open)).toBe("InviteRefused revoked")
    expect((await world.ally(line("users"))).stdout).toMatch(/^founder +disabled +0 .*\nmate +active +1 .*never/m)

    await world.json(line("enable-user", "founder"))
    expect(await outcome(founder, "GET", "/account")).toBe("NotSignedIn")
    expect((await (await server.signIn("founder")).get("/tasks")).tasks).toMatchObject([{ title: "shared work" }])
    expect([await teamSees(), await previewing(open)]).toEqual([0, "InviteRefused revoked"])
  })

  it("says which teams have members and no owner who can sign in, and the way out that it gives works", async () => {
    const [chief, deputy] = [await server.addUser("chief"), await server.addUser("deputy")]
    const [led, shared] = [await makeTeam(chief, deputy), await makeTeam(chief, deputy), await makeTeam(chief)]
    const promote = (by, team) => by.patch(`/teams/${team}/members/${deputy.id}`, { role: "owner" })
    await promote(chief, shared)
    const { name } = (await chief.get("/teams")).teams.find(({ id }) => id === led)

    const { stdout } = await world.ally(line("disable-user", "chief", "--yes"))
    expect(stdout.match(/team \w{6}\b/g)).toEqual([name])
    expect(stdout).toMatch(/no owner who can sign in[^]*ally server enable-user[^]*ally team role/)
    expect((await world.ally(line("users"))).stdout).toContain(name)

    await world.json(line("enable-user", "chief"))
    await promote(await server.signIn("chief"), led)
    expect(await world.json(line("disable-user", "chief", "--yes"))).toMatchObject({ ownerlessTeams: [] })
  })
})
