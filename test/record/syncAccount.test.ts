import { afterAll, beforeAll, expect, it } from "vitest"
import { signedInDevice } from "../support/devices.ts"
import { test } from "../support/fixtures.ts"
import { PASSWORD, startServer } from "../support/server.ts"
import { closing, person } from "./syncing.ts"

let server
beforeAll(async () => void (server = await startServer("sqlite")))
afterAll(() => server.stop())

it("A05 after a sign-out the queue waits for a resume, and the gap is never sent", async () => {
  const { laptop, stored } = await person(server)
  const task = await laptop.startTask()
  await task.prompt("queued")
  expect(await laptop.json(["sync", "status"])).toMatchObject({ state: "pending", pending: 1 })
  expect(await laptop.json(["logout"])).toMatchObject({ confirmed: true })
  await task.prompt("in the gap")
  expect(await laptop.sync()).toMatchObject({ state: "signedOut", pending: 1, local: 1 })
  expect(await laptop.login()).toMatchObject({ sync: "needsResume" })
  expect(await stored(task)).toBeNull()
  await laptop.json(["sync", "resume"])
  expect(await stored(task)).toEqual(["queued"])
})

it("is paused, resumed and signed out from another device, and a new password loses nothing", async () => {
  const { api, laptop } = await person(server)
  const desk = closing(await signedInDevice(server, api.name))
  await desk.json(["device", "pause", "ＬＡＰＴＯＰ"])
  expect(await laptop.sync()).toMatchObject({ state: "pausedRemotely" })
  await desk.json(["device", "resume", "laptop"])
  expect(await laptop.sync()).toMatchObject({ state: "synced" })

  await desk.json(["account", "password", "--password-stdin"], { stdin: `${PASSWORD}\r\nanother long password\r\n` })
  await (await laptop.startTask()).turn("kept")
  expect(await laptop.sync()).toMatchObject({ state: "blocked", pending: 2, lastError: { code: "NotSignedIn" } })
  await laptop.login(api.name, "another long password")
  expect(await desk.titles()).toEqual(["kept"])

  expect(await desk.failure(["device", "revoke", "laptop"])).toMatchObject({ code: "ConsentRequired" })
  expect(await desk.json(["device", "revoke", "laptop", "--yes"])).toMatchObject({ state: "revoked" })
  expect(await laptop.failure(["tasks"])).toMatchObject({ code: "NotSignedIn" })
})

it("lets no control character of a prompt or a folder reach the terminal, and follows a task", async () => {
  const { laptop } = await person(server)
  const nasty = "\u001b]52;c;aGk=\u0007\u009b2J\r\u202e"
  const task = await laptop.startTask({ cwd: laptop.folder(`sh${nasty}op`) })
  await task.turn(`find ${nasty} needle`)
  await laptop.sync()
  const commands = [
    ["tasks", "--search", "needle"],
    ["tasks", "--local"],
    ["show", task.id],
    ["show", task.id, "--json"],
    ["project", "list"],
    ["delete", task.id],
  ]
  for (const { stdout, stderr } of await Promise.all(commands.map((command) => laptop.ally(command)))) {
    expect(stdout + stderr).toContain("52;c")
    expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]|\u202e/u)
  }

  const following = laptop.allyTerminal(["show", task.id, "--follow"])
  await following.waitFor("Codex")
  await task.turn("more", "the end")
  await laptop.sync()
  expect((await following.waitFor("the end")).match(/Prompt · turn \d/g)).toEqual([
    "Prompt · turn 1",
    "Prompt · turn 2",
  ])
})

test("refuses plain HTTP to another machine before it asks for a password", async ({ world }) => {
  expect(await world.failure(["login", "http://ally.invalid", "--user", "founder"])).toMatchObject({
    code: "InvalidServerAddress",
    message: expect.stringContaining("Use https://"),
  })
})

it("waits out a proxy's own error pages, for as long as they ask", async () => {
  const { network, laptop } = await person(server)
  await (await laptop.startTask()).turn("patient")
  const answerWith = (status, headers = {}) =>
    network.onNextUpload(({ response }) => response.writeHead(status, headers).end("<html>Busy</html>"))
  answerWith(429, { "retry-after": "120" })
  expect(await laptop.sync()).toMatchObject({ pending: 2, lastError: { code: "RateLimited", retryAfterMs: 120_000 } })
  answerWith(503)
  expect(await laptop.sync()).toMatchObject({ state: "synced", acked: 2 })
})
