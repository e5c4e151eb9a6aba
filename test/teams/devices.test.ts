// What a device stamps, queues and sends as accounts and shares change.
import { execFileSync } from "node:child_process"
import { rmSync } from "node:fs"
import { afterAll, beforeAll, describe, expect, it } from "vitest"
import { closing } from "../record/syncing.ts"
import { syncingDevice } from "../support/devices.ts"
import { engines } from "../support/postgres.ts"
import { newId, startServer } from "../support/server.ts"
import { twoTeams } from "./team.ts"

describe.each(engines)("teams from a device, on %s", (engine) => {
  let server
  beforeAll(async () => void (server = await startServer(engine)))
  afterAll(() => server.stop())

  it("A03, A04, A05: a task and its queue stay with their first account", async () => {
    const { author, laptop, ask, textsFor } = await twoTeams(server)
    const other = await server.addUser(`other-${newId().slice(0, 8)}`)
    const task = await ask("unsent")

    await laptop.login(other.name)
    await laptop.json(["sync", "enable", "--yes"])
    await task.prompt("in the gap")
    await ask("the other's own")
    expect(await laptop.sync()).toMatchObject({ acked: 1, pending: 0, reasons: { local: { otherAccount: 1 } } })
    expect((await laptop.ally(["sync", "status"])).stdout).toMatch(/another account's.*switch back/)
    expect(await laptop.titles("--local")).toEqual(["the other's own"])
    expect(await laptop.failure(["show", task.id, "--local"])).toMatchObject({ code: "UnknownTask" })
    expect(await textsFor(other)).toEqual([["the other's own"]])
    expect(await textsFor(author)).toEqual([])

    await laptop.json(["account", "switch", author.name])
    expect(await laptop.sync()).toMatchObject({ state: "needsResume", pending: 1 })
    expect(await textsFor(author)).toEqual([])
    expect((await laptop.ally(["show", task.id, "--local"])).stdout).toMatch(/stays on this device: .*another account/)
    await laptop.json(["sync", "resume"])
    await task.prompt("back again")
    await laptop.sync()
    expect(await textsFor(author)).toEqual([["unsent", "back again"]])
    expect(await textsFor(other)).toEqual([["the other's own"]])
  })

  it("A08, A29: events keep the route that was in force when their hook ran", async () => {
    const { laptop, ask, seenBy, shareProject } = await twoTeams(server)
    const early = await ask("before any share")
    await shareProject("X")
    const first = await ask("under X")
    await shareProject("Y")
    await ask("under Y")
    await first.prompt("still X's")
    await early.prompt("still private")
    await laptop.sync()
    expect(await seenBy("X")).toEqual([["under X", "still X's"]])
    expect(await seenBy("Y")).toEqual([["under Y"]])
  })

  it("A09: no team is guessed for another project, a folder that is gone, or an excluded one", async () => {
    const { author, laptop, ask, seenBy, shareProject, textsFor } = await twoTeams(server)
    const [gone, excluded] = [laptop.folder("gone"), laptop.folder("secret")]
    for (const folder of [laptop.workspace, gone, excluded]) await shareProject("X", folder)
    await laptop.json(["record", "exclude", "--project", excluded])
    await ask("a namesake", { cwd: laptop.folder("elsewhere/shop") })
    await ask("excluded", { cwd: excluded })
    await ask("folder gone", { cwd: gone })
    rmSync(gone, { recursive: true })
    await laptop.sync()
    expect(await seenBy("X")).toEqual([])
    expect(await textsFor(author)).toEqual([["a namesake"]])
  })

  it.each([
    ["it", "work/notes"],
    ["its parent", "work"],
  ])("revoking a folder ends what it shared before %s became a repository", async (_, repository) => {
    const { laptop, ask, seenBy, shareProject } = await twoTeams(server)
    const cwd = laptop.folder("work/notes")
    await shareProject("X", cwd)
    await ask("before git init", { cwd })
    await laptop.sync()
    expect(await seenBy("X")).toEqual([["before git init"]])
    execFileSync("git", ["init", "--quiet", laptop.folder(repository)])
    await ask("in the repository", { cwd })
    expect(await laptop.json(["share", "revoke", "--project", cwd])).toMatchObject({ confirmed: true })
    expect(await seenBy("X")).toEqual([])
  })

  it("knows a submodule by its own folder, and excludes what lies below that", async () => {
    const { author, laptop, ask, textsFor } = await twoTeams(server)
    const [library, app] = [laptop.folder("library"), laptop.folder("app")]
    const git = (cwd, ...args) =>
      execFileSync(
        "git",
        ["-c", "user.name=a", "-c", "user.email=a@b.invalid", "-c", "protocol.file.allow=always", ...args],
        { cwd, stdio: "ignore" },
      )
    for (const folder of [library, app]) git(folder, "init")
    git(library, "commit", "--allow-empty", "-m", "first")
    git(app, "submodule", "add", library, "vendor")
    const nested = laptop.folder("app/vendor/nested")
    git(nested, "init")
    const { folder } = await laptop.json(["record", "exclude", "--project", `${app}/vendor`])
    await ask("below the submodule", { cwd: nested })
    await ask("beside it", { cwd: app })
    await laptop.sync()
    expect(await textsFor(author)).toEqual([["beside it"]])
    expect(folder).toBe(`${app}/vendor`)
  })

  it("says so when a project of the same name stays shared after a revocation", async () => {
    const { laptop, ask, shareProject } = await twoTeams(server)
    const [before, moved] = [laptop.folder("old/notes"), laptop.folder("new/notes")]
    const { project } = await shareProject("X", before)
    await ask("after the move", { cwd: moved })
    const { stdout } = await laptop.ally(["share", "revoke", "--project", moved])
    expect(stdout).toContain(`X still sees another project named notes`)
    expect(stdout).toContain(`ally share revoke --project ${project.slice(0, 8)}`)
    expect((await laptop.ally(["share", "revoke", "--project", project.slice(0, 8)])).stdout).not.toContain("still")
  })

  it("A28: in a shared project only a shared task stays shared when it is resumed", async () => {
    const { laptop, ask, seenBy, shareProject } = await twoTeams(server)
    const old = await ask("private")
    await shareProject("X")
    const shared = await ask("shared")
    await ask("private, resumed", { source: "resume", sessionId: old.sessionId })
    await ask("forked", { source: "fork" })
    await ask("shared, resumed", { source: "resume", sessionId: shared.sessionId })
    await laptop.sync()
    expect(await seenBy("X")).toEqual([["shared", "shared, resumed"]])
  })

  it.each([
    ["after", [], ["on the laptop", "on the tower", "private", "still private"]],
    // The server could not tell the laptop of a task that it did not know to be there. The first refusal does.
    ["before", ["on the laptop"], ["on the tower", "private", "still private"]],
  ])("a task from another device goes on in private, revoked %s this one shared it", async (when, refused, stored) => {
    const { author, laptop, ask, seenBy, shareProject, textsFor } = await twoTeams(server)
    const tower = closing(await syncingDevice(server, author.name, "tower"))
    const first = await tower.startTask()
    await first.prompt("on the tower")
    await tower.sync()
    const revoke = () => author.delete(`/tasks/${first.id}/share`)
    await shareProject("X")
    if (when === "before") await revoke()
    const task = await ask("on the laptop", { sessionId: first.sessionId })
    await laptop.sync()
    if (when === "after") await revoke()
    await laptop.sync()

    await task.turn("private", "still private")
    expect(await laptop.sync()).toMatchObject({ pending: 0, rejected: refused.length })
    expect((await textsFor(author)).flat().toSorted()).toEqual(stored)
    expect(await seenBy("X")).toEqual([])
  })

  it.each(["task", "project"])("A35: a %s revoked offline takes its queued events with it", async (kind) => {
    const { author, laptop, ask, seenBy, shareProject, textsFor } = await twoTeams(server)
    await shareProject("X")
    const task = await ask("seen")
    await laptop.sync()
    expect(await seenBy("X")).toEqual([["seen"]])

    await server.kill()
    await task.prompt("queued")
    const revoked = await laptop.ally(["share", "revoke", `--${kind}`, kind === "task" ? task.id : laptop.workspace])
    expect(revoked.stdout).toContain("Stopped here, server confirmation pending")
    await task.prompt("afterwards")
    expect(await laptop.json(["sync", "status"])).toMatchObject({ unconfirmed: 1 })

    await server.restart()
    expect(await laptop.sync()).toMatchObject({ unconfirmed: 0, reasons: { rejected: { ShareEnded: 1 } } })
    expect(await seenBy("X")).toEqual([])
    expect(await textsFor(author)).toEqual([["seen", "afterwards"]])
    await shareProject("X")
    await task.prompt("under a new share")
    await laptop.sync()
    expect(await seenBy("X")).toEqual([])
  })
})
