import * as SqlClient from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { migrateWithBackup } from "../../src/sql/LocalDatabase.ts"
import { statements } from "../../src/sql/migrate.ts"
import { openSqlite } from "../../src/sql/sqlite.ts"
import { closing, ownServer } from "../record/syncing.ts"
import { signedInDevice } from "../support/devices.ts"
import { engines, postgresTool } from "../support/postgres.ts"
import { enrol, newId } from "../support/server.ts"
import { confirm, consent, invite, makeTeam, outcome, projectPlan, shareProject, signUp } from "../support/teams.ts"
import { emptyDatabase, operate, query, scratchFolder, titles } from "./operator.ts"

/** Gives the way to go back to the backup, as the manual says for each engine. */
async function backUp(engine, server) {
  const file = join(scratchFolder(), "backup")
  if (engine === "sqlite") {
    expect(await operate(server.database, "backup", file)).toMatchObject({ file })
    return async ({ formerIsLost = false } = {}) => {
      expect(await operate(server.database, "restore", file, "--yes")).toMatchObject({ code: "DatabaseInUse" })
      await server.halt()
      if (formerIsLost) writeFileSync(server.database, "junk ".repeat(1000))
      expect(await operate(file, "start", "--port", "0")).toMatchObject({ code: "DatabaseNotLive" })
      const report = await operate(server.database, "restore", file, "--yes")
      expect(existsSync(report.replaced)).toBe(true)
      await server.restart()
      return report
    }
  }
  expect((await operate(server.database, "backup", file)).message).toContain("pg_dump")
  await postgresTool("pg_dump", "--format=custom", `--file=${file}`, server.database)
  return async ({ formerIsLost = false } = {}) => {
    const url = await emptyDatabase(engine)
    await postgresTool("pg_restore", "--no-owner", "--single-transaction", `--dbname=${url}`, file)
    expect(await operate(url, "start", "--port", "0")).toMatchObject({ code: "DatabaseNotLive" })
    const report = await operate(url, "restore", "--yes", ...(formerIsLost ? [] : ["--former", server.database]))
    await server.restart(url)
    return report
  }
}

it.each(engines)(
  "A32 a restore on %s revives no share, session, invite, plan, cursor or deleted task",
  async (engine) => {
    const server = await ownServer(engine)
    const founder = await server.addUser("founder")
    const team = await makeTeam(founder)
    const colleague = await signUp(founder, team, "colleague")
    const device = await enrol(founder)
    const shared = await shareProject(device, team)
    const [doomed, late] = [newId(), newId()]
    await device.upload(shared({ text: "was shared" }), device.event({ task: doomed, text: "regretted" }))
    const { code } = await invite(founder, team)
    const plan = await founder.post("/plans", projectPlan(device, team))
    const { changes } = await founder.get("/tasks")
    const reader = closing(await signedInDevice(server, "founder"))
    const restore = await backUp(engine, server)

    await device.upload(device.event({ task: late, text: "after the backup" }))
    await founder.delete(`/tasks/${device.task}/share`)
    for (const task of [doomed, late]) await reader.json(["delete", task, "--yes"])
    expect(await restore({ formerIsLost: true })).toMatchObject({
      repeated: null,
      ended: { grants: 1, routes: 1, sessions: 3, invites: 1 },
      users: ["colleague", "founder"],
      members: [{ user: "colleague" }, { user: "founder", role: "owner" }],
      devices: [{ user: "founder", name: "laptop" }],
    })

    // No device has checked in.
    expect(await outcome(colleague, "GET", "/tasks")).toBe("NotSignedIn")
    const [founderAgain, colleagueAgain] = [await server.signIn("founder"), await server.signIn("colleague")]
    expect(await titles(colleagueAgain, `team=${team}`)).toEqual([])
    expect(await outcome(colleagueAgain, "POST", "/invites/join", { code })).toBe("InviteRefused revoked")
    expect(await confirm(founderAgain, plan)).toBe("NotFound plan")
    expect(await outcome(founderAgain, "GET", `/changes?cursor=${changes}`)).toBe("InvalidCursor")
    await reader.login()
    expect(await titles(founderAgain)).toEqual(["was shared"])

    const again = await enrol(founderAgain, device)
    expect(await again.upload(shared(), device.event({ task: late }))).toEqual(["ShareEnded", "TaskDeleted"])
    expect(await consent(founderAgain, { kind: "turns", team, task: device.task })).toBe("ok")
    expect(await titles(colleagueAgain, `team=${team}`)).toEqual(["was shared"])
  },
)

it.each(engines)(
  "a restore on %s repeats what the former database saw deleted, disabled or revoked",
  async (engine) => {
    const server = await ownServer(engine)
    const founder = await server.addUser("founder")
    const team = await makeTeam(founder)
    const [colleague, leaver] = [await signUp(founder, team, "colleague"), await signUp(founder, team, "leaver")]
    const [device, stolen] = [await enrol(founder), await enrol(colleague)]
    const [doomed, late] = [newId(), newId()]
    await device.upload(device.event({ text: "kept" }), device.event({ task: doomed, text: "regretted" }))
    await founder.post(`/tasks/${doomed}/links`, { other: device.task })
    const restore = await backUp(engine, server)

    // All through the API, so that no device learns of it.
    await founder.delete(`/tasks/${doomed}/links`)
    await founder.delete(`/teams/${team}/members/${leaver.id}`)
    await device.upload(device.event({ task: late }))
    for (const task of [doomed, late]) await founder.delete(`/tasks/${task}`)
    await colleague.post(`/devices/${stolen.id}/revoke`)
    const newcomer = await enrol(await signUp(founder, team, "newcomer"))
    await newcomer.upload(newcomer.event())
    await newcomer.api.delete(`/tasks/${newcomer.task}`)
    await operate(server.database, "disable-user", "leaver", "--yes")

    const report = await restore()
    const founderAgain = await server.signIn("founder")
    expect(await founderAgain.search("regretted")).toEqual([])
    expect(await titles(founderAgain)).toEqual(["kept"])
    expect(report).toMatchObject({
      repeated: { deletedTasks: 2, disabledUsers: 1, revokedDevices: 1, removedMembers: 1 },
      members: [{ user: "colleague" }, { user: "founder" }],
      devices: [{ user: "founder" }],
    })
    expect(await (await enrol(founderAgain, device)).upload(device.event({ task: late }))).toEqual(["TaskDeleted"])
    await expect(server.signIn("leaver")).rejects.toThrow("WrongCredentials")
  },
)

it("makes a private backup, overwrites nothing, and leaves nothing behind when it fails", async () => {
  const folder = scratchFolder()
  const [database, file, junk] = ["server.db", "backup.db", "junk"].map((name) => join(folder, name))
  writeFileSync(junk, "junk ".repeat(1000))
  expect(await operate(database, "backup", file)).toMatchObject({ code: "NoServerDatabase" })
  expect(await operate(database, "migrate")).toMatchObject({ from: 0 })
  await operate(database, "backup", file)
  expect(statSync(file).mode & 0o777).toBe(0o600)
  expect(await operate(database, "backup", junk)).toMatchObject({ code: "BackupExists" })
  expect(await operate(database, "backup", join(folder, "no", "folder"))).toMatchObject({ code: "CopyNotWritten" })
  expect(await operate(database, "restore", junk, "--yes")).toMatchObject({ code: "DatabaseUnreadable" })
  expect(await operate(database, "restore", file, "--former", junk, "--yes")).toMatchObject({
    code: "DatabaseUnreadable",
  })
  expect(readFileSync(junk, "utf8")).toBe("junk ".repeat(1000))
  expect(readdirSync(folder)).toEqual(["backup.db", "junk", "server.db"])

  // A damaged database is the usual reason to restore.
  expect(await operate(junk, "restore", file, "--yes")).toMatchObject({ replaced: expect.stringContaining("junk.") })
})

it("backs the local database up before each migration, and keeps the last three", async () => {
  const folder = scratchFolder()
  const [file, backups, migrations] = [join(folder, "ally.db"), join(folder, "backups"), {}]
  const open = () =>
    migrateWithBackup(file, migrations).pipe(
      Effect.provideServiceEffect(SqlClient.SqlClient, openSqlite(file)),
      Effect.scoped,
      Effect.runPromise,
    )
  for (const version of [1, 2, 3, 4, 5]) {
    migrations[`${version}_step`] = statements(`CREATE TABLE t${version} (a)`)
    await open()
    await open()
    expect(existsSync(backups)).toBe(version > 1)
  }
  const kept = readdirSync(backups).filter((name) => name.endsWith(".db"))
  expect(kept.map((name) => name.slice(-5))).toEqual(["v2.db", "v3.db", "v4.db"])
  const newest = await query(join(backups, kept[2]), "SELECT max(name) AS last FROM sqlite_master WHERE name GLOB 't?'")
  expect(newest).toEqual([{ last: "t4" }])
})
