import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest"
import { typedInvite } from "../../src/domain/inviteLink.ts"
import { turnRange } from "../../src/domain/turnRange.ts"
import { signedInDevice, syncingDevice } from "../support/devices.ts"
import { PASSWORD, startServer } from "../support/server.ts"
import { createWorld } from "../support/world.ts"
import { twoTeams } from "./team.ts"
import * as Redacted from "effect/Redacted"

let server
beforeAll(async () => void (server = await startServer("sqlite")))
afterAll(() => server.stop())

const closing = (made) => (onTestFinished(() => made.close()), made)

it("a newcomer signs up by an invite, reads some turns, and loses them", async () => {
  const { author, laptop, ask } = await twoTeams(server)
  const task = await ask("one")
  for (const text of ["two 第二", "three"]) await task.prompt(text)

  const { link, code } = await laptop.json(["team", "invite", "ｘ"])
  const phone = closing(await createWorld())
  const login = (user) => [["login", link, "--user", user, "--password-stdin"], { stdin: `${PASSWORD}?\n` }] as const
  expect(await phone.failure(...login(author.name))).toMatchObject({ code: "NameTaken" })
  expect(await phone.json(...login("newcomer"))).toMatchObject({ name: "newcomer", joined: { name: "X" } })
  expect(await phone.failure(["team", "join", code])).toMatchObject({ code: "InviteRefused", reason: "spent" })

  const share = ["share", "task", task.id, "--team", "X", "--turns", "２～３"]
  expect(await laptop.failure(share)).toMatchObject({
    code: "ConsentRequired",
    plan: expect.stringContaining("two 第二"),
  })
  expect((await phone.json(["tasks", "--team", "X"])).tasks).toEqual([])
  await laptop.json([...share, "--yes"])
  const { events } = await phone.json(["show", task.id.slice(0, 8), "--team", "X"])
  expect(events.map(({ text }) => text)).toEqual(["two 第二", "three"])
  const listed = await phone.ally(["tasks", "--team", "X", "--member", author.name, "--project", "shop"])
  expect(listed.stdout).toMatch(new RegExp(`${author.name} +shop +two 第二`))
  expect((await laptop.ally(["share", "list"])).stdout).toMatch(/X +2 of 3 events +task/)
  expect(await laptop.failure(["share", "task", task.id, "--team", "Y", "--yes"])).toMatchObject({
    reason: "otherTeam",
  })

  await laptop.json(["share", "revoke", "--task", task.id])
  expect(await phone.failure(["show", task.id, "--team", "X"])).toMatchObject({ code: "UnknownTask" })
  expect((await laptop.ally(["audit"])).stdout).toMatch(/revoked task[^]*shared 2 events of task/)
  expect(await phone.failure(["audit", "--team", "X"])).toMatchObject({ code: "RoleRequired" })
})

it("an admin hides and removes, and the last owner cannot leave", async () => {
  const { author, reader, laptop, ask, seenBy, shareProject } = await twoTeams(server)
  const desk = closing(await signedInDevice(server, reader.name))
  await shareProject("X")
  const task = await ask("oops")
  await laptop.sync()

  const hide = ["share", "hide", task.id, "--team", "X", "--yes"]
  expect(await desk.failure(hide)).toMatchObject({ code: "RoleRequired" })
  expect(await laptop.failure(["team", "leave", "X", "--yes"])).toMatchObject({ code: "LastOwner" })
  await laptop.json(["team", "role", "X", reader.name, "Owner"])
  await desk.json(hide)
  expect(await seenBy("X")).toEqual([])
  expect((await laptop.ally(["share", "list"])).stdout).toContain("an admin hid it")

  await desk.json(["team", "remove", "X", author.name, "--yes"])
  expect(await laptop.failure(["tasks", "--team", "X"])).toMatchObject({ code: "UnknownTeam" })
  await laptop.json(["team", "dissolve", "Y", "--yes"])
  expect((await desk.json(["team", "list"])).teams).toMatchObject([{ name: "X", memberCount: 1 }])
})

it("an unclear team, a revoked invite and another server's link change nothing", async () => {
  const { laptop, shareProject } = await twoTeams(server)
  const { id, code } = await laptop.json(["team", "invite", "Y"])
  await laptop.json(["team", "revoke-invite", "Y", id.slice(0, 8)])
  expect(await laptop.failure(["team", "join", code])).toMatchObject({ reason: "revoked" })
  const elsewhere = await laptop.failure(["team", "join", `https://elsewhere.invalid/invite#${code}`])
  expect(elsewhere).toMatchObject({ code: "InviteForOtherServer" })

  await laptop.json(["team", "create", "x"])
  await expect(shareProject("X")).rejects.toThrow("AmbiguousTeam")
  await expect(shareProject("Z")).rejects.toThrow("UnknownTeam")
  expect(await laptop.json(["share", "list"])).toEqual({ projects: [], tasks: [] })
})

it("another device links tasks and projects, and one that only reads revokes", async () => {
  const { author, laptop, ask, seenBy, shareProject } = await twoTeams(server)
  const tower = closing(await syncingDevice(server, author.name, "tower"))
  await shareProject("X")
  const [shared, other] = [await ask("shared"), await tower.startTask()]
  await other.prompt("private")
  await Promise.all([laptop.sync(), tower.sync()])

  const { candidates } = await tower.failure(["tasks", "--project", "shop"])
  await tower.json(["project", "link", ...candidates.map(({ id }) => id)])
  await tower.json(["link", shared.id, other.id])
  expect(await tower.titles("--project", "shop")).toEqual(["shared"])
  expect(await tower.texts(other.id)).toEqual(["shared", "private"])
  expect(await seenBy("X")).toEqual([["shared"]])
  await tower.json(["unlink", shared.id])
  expect(await tower.texts(other.id)).toEqual(["private"])

  const phone = closing(await signedInDevice(server, author.name))
  expect(await phone.json(["share", "revoke", "--project", "SHOP"])).toMatchObject({ confirmed: true })
  expect(await seenBy("X")).toEqual([])
})

it("revokes nothing for a word that is both a folder in this project and another's alias", async () => {
  const { laptop, ask, shareProject, seenBy } = await twoTeams(server)
  await laptop.run("git", ["init", "-q"])
  laptop.folder("shop/blog")
  await shareProject("X")
  await shareProject("Y", laptop.otherWorkspace)
  await ask("in the shop")
  await laptop.sync()
  expect(await laptop.titles("--project", ".")).toEqual(["in the shop"])

  const { code, candidates } = await laptop.failure(["share", "revoke", "--project", "blog"])
  expect([code, candidates.map(({ label }) => label)]).toEqual(["AmbiguousProject", ["shop", "blog"]])
  await laptop.json(["share", "revoke", "--project", candidates[1].id.slice(0, 8)])
  expect(await seenBy("X")).toEqual([["in the shop"]])
  await laptop.json(["share", "revoke", "--project", "./blog"])
  expect(await seenBy("X")).toEqual([])
})

it("reads turn ranges and invites as people type them", () => {
  expect(["3", "2-5", "2 – 5", "2..5", "2——5"].map(turnRange)).toEqual([
    { from: 3, to: 3 },
    ...Array.from({ length: 4 }, () => ({ from: 2, to: 5 })),
  ])
  for (const wrong of ["", "0", "5-2", "2-", "1,3", "-2"]) expect(turnRange(wrong)).toBeUndefined()
  const { server: named, code } = typedInvite(" `https://ally.example.com/a/invite#ＡB12`。\n")
  expect([named, Redacted.value(code)]).toEqual(["https://ally.example.com/a", "ab12"])
})
