// Each stated limit, met and passed. Those of bodies, rates, quotas and downloads are tested beside their features.
import Sqlite from "better-sqlite3"
import { once } from "node:events"
import { realpathSync } from "node:fs"
import { request } from "node:http"
import { connect } from "node:net"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { afterAll, beforeAll, describe, expect, it } from "vitest"
import { controlSocketPath } from "../../src/codex/controlSocket.ts"
import { readContent } from "../../src/feishu/inbound/content.ts"
import { sharedBot, startThread } from "../feishu/sharedBot.ts"
import { closing } from "../record/syncing.ts"
import { signedInDevice } from "../support/devices.ts"
import { apiCaller, enrol, newId, PASSWORD, startServer } from "../support/server.ts"
import { admit, invite, makeTeam } from "../support/teams.ts"

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at))

describe("the server", () => {
  let server, author, device
  beforeAll(async () => {
    server = await startServer("sqlite", ["--rate-limit", "10000", "--trusted-proxy", "127.0.0.1"])
    author = await server.addUser("author")
    device = await enrol(author)
  })
  afterAll(() => server.stop())

  const refusalOf = ({ status, body }) => (status < 300 ? "ok" : (body.problem ?? `${body._tag} ${body.limit}`))
  const intents = (count) => times(count, () => ({ kind: "revokeTask", task: newId() }))
  const checkIn = (fields) => ({ proof: device.proof, position: null, resume: false, ...fields })

  it.each([
    ["events must be an array of at most 100", 100, (count) => device.send(times(count, () => device.event()))],
    [
      "intents must be an array of at most 1000",
      1000,
      (count) => author.send("POST", `/devices/${device.id}/check-in`, checkIn({ intents: intents(count) })),
    ],
    ["limit must be a number between 1 and 200", 200, (count) => author.send("GET", `/tasks?limit=${count}`)],
    [
      "search must be a string at most 200",
      200,
      (count) => author.send("POST", "/search", { search: "a".repeat(count) }),
    ],
    ["name must be a string of 1 to 200", 200, (count) => author.send("POST", "/teams", { name: "长".repeat(count) })],
    [
      "days must be a number between 1 and 30",
      30,
      async (days) => author.send("POST", `/teams/${await makeTeam(author)}/invites`, { days }),
    ],
  ])("says that %s", async (problem, limit, send) => {
    expect(refusalOf(await send(limit))).toBe("ok")
    expect(refusalOf(await send(limit + 1))).toContain(problem)
  })

  it("takes an account into 100 teams", async () => {
    const joiner = await server.addUser("joiner")
    for (let teams = 0; teams < 100; teams++) await makeTeam(joiner)
    const { code } = await invite(author, await makeTeam(author))
    expect(refusalOf(await joiner.send("POST", "/teams", { name: "more" }))).toBe("LimitReached teamsPerUser")
    expect(refusalOf(await joiner.send("POST", "/invites/join", { code }))).toBe("LimitReached teamsPerUser")
  })

  it("keeps 200 invites of a team open", async () => {
    const team = await makeTeam(author)
    for (let open = 0; open < 200; open++) await invite(author, team)
    expect(refusalOf(await author.send("POST", `/teams/${team}/invites`, {}))).toBe("LimitReached openInvites")
  })

  it("takes 2,000 members into a team, and a refused sign-up makes no account", async () => {
    const team = await makeTeam(author)
    const database = new Sqlite(server.database)
    database
      .prepare("INSERT INTO memberships SELECT ?, value, 'member', 1 FROM json_each(?)")
      .run(team, JSON.stringify(times(1998, newId)))
    database.close()
    await admit(author, team, await server.addUser("last"))
    const signUp = { code: (await invite(author, team)).code, name: "late", password: PASSWORD }
    expect(refusalOf(await apiCaller(server.url).send("POST", "/invites/sign-up", signUp))).toBe(
      "LimitReached membersPerTeam",
    )
    await expect(server.signIn("late")).rejects.toThrow("WrongCredentials")
  })

  it("takes a name of 64 characters and a password of 256", async () => {
    await server.addUser("n".repeat(64), "密".repeat(256))
    await expect(server.addUser("n".repeat(65))).rejects.toThrow("InvalidUserName")
    await expect(server.addUser("wordy", "密".repeat(257))).rejects.toThrow("8 to 256")
  })

  it.each([
    ["name", (at) => ["sought", `198.51.100.${at}`]],
    ["address", (at) => [`name${at}`, "192.0.2.1"]],
  ])("takes 50 wrong passwords at once for one %s", async (_, guesser) => {
    const guess = async ([name, from]) => {
      const headers = { "content-type": "application/json", "x-forwarded-for": from, "x-forwarded-proto": "https" }
      const body = JSON.stringify({ name, password: "a wrong guess" })
      return (await (await fetch(`${server.url}/v1/sessions`, { method: "POST", headers, body })).json())._tag
    }
    const answers = await Promise.all(times(60, (at) => guess(guesser(at))))
    // A guess comes free every few seconds, which a slow machine may use.
    expect(answers.filter((tag) => tag === "WrongCredentials").length).toBeGreaterThanOrEqual(50)
    expect(new Set(answers)).toEqual(new Set(["WrongCredentials", "RateLimited"]))
  })

  it("has its limits named by the commands that reach it", async () => {
    const laptop = closing(await signedInDevice(server, "author"))
    const tooLong = "长".repeat(201)
    for (const [args, words] of [
      [["tasks", "--limit", "201"], "1 to 200"],
      [["tasks", "--search", tooLong], "at most 200 characters"],
      [["sync", "enable", "--yes", "--device-name", tooLong], "1 to 200 characters"],
      [["team", "create", tooLong], "1 to 200 characters"],
      [["team", "invite", "--days", "31"], "1 to 30"],
      [["assistant", "add", "a".repeat(41), "--workspace", laptop.workspace], "40"],
    ]) {
      expect((await laptop.failure(args)).message, args[0]).toContain(words)
    }
    await expect(laptop.login("author", "x".repeat(1025))).rejects.toThrow("too long to be a password")
  })
})

describe("the host", () => {
  const test = sharedBot()

  /** Announces a body, and never sends it. */
  async function answerToUnsent(url, headers) {
    const sending = request(url, { method: "POST", agent: false, headers }).on("error", () => {})
    sending.write("{")
    const [response] = await once(sending, "response")
    return { status: response.statusCode, body: await text(response).finally(() => sending.destroy()) }
  }

  test("waits 3 seconds for a webhook's body", async ({ bot }) => {
    expect(await answerToUnsent(bot.feishu.webhookUrl, { "content-length": 100 })).toEqual({
      status: 408,
      body: expect.stringContaining("3 seconds"),
    })
  })

  test("refuses a body of over 8 MiB at the desk, unread", async ({ bot }) => {
    const { origin, hash } = new URL((await bot.json(["status"])).deskUrl)
    const headers = { authorization: `Bearer ${hash.replace("#token=", "")}`, "content-length": 8 * 2 ** 20 + 1 }
    expect((await answerToUnsent(`${origin}/api/threads/k7m2/messages`, headers)).status).toBe(413)
  })

  test("hangs up on a terminal that announces a frame of over 128 MiB, and goes on", async ({ bot, chat }) => {
    const socket = connect(realpathSync(controlSocketPath(bot.assistantHome)))
    const key = `Sec-WebSocket-Key: ${Buffer.alloc(16).toString("base64")}\r\nSec-WebSocket-Version: 13`
    socket.write(`GET / HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n${key}\r\n\r\n`)
    expect(String(await once(socket, "data"))).toContain("101")
    const header = Buffer.from([0x81, 0xff, ...Buffer.alloc(12)])
    header.writeBigUInt64BE(128n * 2n ** 20n + 1n, 2)
    socket.write(header)
    const [closing] = await once(socket, "data")
    expect(closing.readUInt16BE(2), "the code for a message that is too big").toBe(1009)
    socket.destroy()
    await chat.ask("still there?", { expect: "echo: still there?" })
  })

  test("takes a title of 120 characters from a chat", async ({ chat }) => {
    await startThread(chat)
    expect(await chat.ask(`/rename ${"字".repeat(120)}`)).toContain("is now")
    expect(await chat.ask(`/rename ${"字".repeat(121)}`)).toContain("1 to 120 characters")
  })

  test("lists 20 threads in a chat, and counts the rest", async ({ bot, chat }) => {
    const database = new Sqlite(join(bot.allyHome, "ally.db"))
    for (const handle of times(25, (at) => `z9${"abcde"[at % 5]}${"abcde"[Math.floor(at / 5)]}`)) {
      database.prepare("INSERT OR IGNORE INTO handles VALUES (?)").run(handle)
      database
        .prepare(
          `INSERT OR IGNORE INTO threads (id, handle, assistant, workspace, attached, owner, last_active_at)
           VALUES (?, ?, 'shop', ?, 0, 'terminal', ?)`,
        )
        .run(crypto.randomUUID(), handle, bot.workspace, Date.now())
    }
    database.close()
    const rest = (await bot.threads()).length - 20
    expect(await chat.ask("/threads")).toContain(`${rest} older ones are not shown`)
    expect(chat.replies).toMatchObject([{ type: "interactive", buttons: { length: 20 } }])
  })
})

it("reads a quoted card down to 20 levels", () => {
  const wordsAt = (depth) => {
    const json = `${'{"a":'.repeat(depth)}{"text":"deep"}${"}".repeat(depth)}`
    return readContent({ type: "interactive", json, mentions: [] }, "ou_bot").text
  }
  expect([wordsAt(20), wordsAt(21)]).toEqual(["deep", ""])
})
