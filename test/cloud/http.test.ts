import { once } from "node:events"
import { request } from "node:http"
import { createServer } from "node:net"
import { text } from "node:stream/consumers"
import Sqlite from "better-sqlite3"
import pg from "pg"
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest"
import { movableClock } from "../support/clock.ts"
import { administer, engines, freshDatabase } from "../support/postgres.ts"
import { type Api, apiCaller, enrol, PASSWORD, type Server, startServer } from "../support/server.ts"
import { createWorld, eventually, type World } from "../support/world.ts"

const PRIVATE = "a-private-prompt"
const TOO_COMPLEX = "The body has more than 32 levels or 20000 values"

async function query(url: string, statement: string): Promise<Array<unknown>> {
  if (url.startsWith("postgres")) {
    const client = new pg.Client(url)
    await client.connect()
    return (await client.query(statement).finally(() => client.end())).rows
  }
  const database = new Sqlite(url)
  const prepared = database.prepare(statement)
  const rows = prepared.reader ? prepared.all() : [prepared.run()]
  database.close()
  return rows
}

let world: World
beforeAll(async () => void (world = await createWorld()))
afterAll(() => world.close())

describe.each(engines)("the server on %s", (engine) => {
  let server: Server
  let author: Api
  let stranger: Api
  beforeAll(async () => {
    server = await startServer(engine, ["--quota", "１.5 MB"])
    author = await server.addUser("Author")
    stranger = apiCaller(server.url)
  })
  afterAll(() => server.stop())

  const addUser = (name: string, stdin: string) =>
    world.failure(["server", "add-user", name, "--password-stdin", "--database", server.database], { stdin })

  /** Sends the start of a body and never its end, so an answer proves that the rest was not waited for. */
  const unfinished = async (headers: Record<string, string>, start: string) => {
    const sending = request(`${server.url}/v1/sessions`, { method: "POST", headers })
    sending.write(start)
    const [response] = await once(sending, "response")
    const body = JSON.parse(await text(response))
    sending.destroy()
    return { status: response.statusCode, body }
  }

  it("listens on loopback, describes itself, and gives every answer its own request id", async () => {
    expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/)
    const paths = ["/healthz", "/openapi.json", "/v1/capabilities", "/v1/tasks", "/v1/nowhere"]
    const answers = await Promise.all(paths.map((path) => fetch(server.url + path)))
    expect(answers.map(({ status }) => status)).toEqual([200, 200, 200, 401, 404])
    expect(new Set(answers.flatMap(({ headers }) => headers.get("x-request-id") ?? [])).size).toBe(paths.length)
    expect(await Promise.all(answers.map((answer) => answer.json()))).toMatchObject([
      { ok: true },
      { paths: { "/v1/devices/{device}/events": { post: {} } } },
      { quotaBytes: 1.5 * 1024 ** 2, limits: { batchEvents: 100 } },
      { _tag: "NotSignedIn", retry: false },
      { _tag: "UnknownRoute", retry: false },
    ])
  })

  it("takes a name as people type it, and stores neither password nor token", async () => {
    const again = await server.signIn(" ＡＵＴＨＯＲ ")
    expect(await again.get("/account")).toMatchObject({ name: "author", displayName: "Author", usedBytes: 0 })
    const stored = JSON.stringify(await query(server.database, "SELECT * FROM users JOIN sessions ON owner = id"))
    expect(stored).toContain("scrypt")
    for (const secret of [PASSWORD, again.token]) expect(stored + server.log()).not.toContain(secret)
  })

  it("refuses a taken name, an unfit name, and a short or missing password", async () => {
    expect(await addUser("AUTHOR", PASSWORD)).toMatchObject({ code: "UserExists" })
    expect(await addUser("two words", PASSWORD)).toMatchObject({ code: "InvalidUserName" })
    expect(await addUser("reader", "short\r\n")).toMatchObject({ code: "UnfitPassword" })
    expect(await addUser("reader", "")).toMatchObject({ code: "SecretRequired" })
  })

  it("answers guesses at a known and an unknown name alike, and cuts them off", async () => {
    await server.addUser("guessed")
    const guess = async (name: string) => {
      const tries = Array.from({ length: 11 }, () => stranger.send("POST", "/sessions", { name, password: PRIVATE }))
      return (await Promise.all(tries)).map(({ status, body }) => `${status} ${body._tag}`).toSorted()
    }
    for (const name of ["guessed", "nobody"]) {
      expect(await guess(name)).toEqual([...Array(10).fill("401 WrongCredentials"), "429 RateLimited"])
    }
    await server.signIn("author")
  })

  it("ends other sessions and their streams at a password change, and this one at sign-out", async () => {
    const here = await server.addUser("changer")
    const there = await server.signIn("changer")
    const stream = await there.stream()
    await stream.next()
    const change = async (current: string, next: string) =>
      (await here.send("POST", "/account/password", { current, next })).status
    expect([await change("not the one", "another password"), await change(PASSWORD, "short")]).toEqual([401, 400])
    expect(await change(PASSWORD, "another password")).toBe(204)

    expect(await stream.next()).toEqual({ event: "ended", data: { _tag: "NotSignedIn", retry: false } })
    await stream.closed
    await expect(there.get("/account")).rejects.toThrow("NotSignedIn")
    await expect(server.signIn("changer")).rejects.toThrow("WrongCredentials")
    expect(await here.patch("/account", { displayName: "作者" })).toMatchObject({
      name: "changer",
      displayName: "作者",
    })
    await here.delete("/sessions/current")
    await expect(here.get("/account")).rejects.toThrow("NotSignedIn")
    await server.signIn("changer", "another password")
  })

  it("pushes references as events commit, and stops with a stream still open", async () => {
    expect(await author.send("GET", "/stream?cursor=forged")).toMatchObject({
      status: 400,
      body: { _tag: "InvalidCursor" },
    })
    const device = await enrol(author)
    const stream = await author.stream()
    expect((await stream.next()).data.changes).toEqual([])
    expect(await device.upload(device.event({ text: PRIVATE }))).toEqual(["accepted"])
    expect((await stream.next()).data.changes).toEqual([{ task: device.task, removed: false }])
    await server.restart()
    await stream.closed
    expect((await author.get(`/tasks/${device.task}`)).events).toMatchObject([{ text: PRIVATE }])
  })

  it("answers 413 before an oversized body has arrived, with a length or in chunks", async () => {
    const tooLarge = { status: 413, body: { _tag: "RequestTooLarge", retry: false } }
    expect(await unfinished({ "content-length": "1000000000" }, "{")).toMatchObject(tooLarge)
    expect(await unfinished({ "transfer-encoding": "chunked" }, " ".repeat(1_200_000))).toMatchObject(tooLarge)
    expect(await author.send("POST", "/plans", "x".repeat(5_000_000))).toMatchObject(tooLarge)
  })

  it("takes a chunked body within the limit", async () => {
    const headers = { authorization: `Bearer ${author.token}` }
    const sending = request(`${server.url}/v1/account`, { method: "PATCH", headers })
    const body = Buffer.from(JSON.stringify({ displayName: "分块" }))
    sending.write(body.subarray(0, -4))
    const [response] = await once(sending.end(body.subarray(-4)), "response")
    expect(JSON.parse(await text(response))).toMatchObject({ displayName: "分块" })
  })

  it.each([
    ["broken JSON", `{"name": ${PRIVATE}`, "application/json", "The body is not valid JSON"],
    ["a wrong value", `{"name":"a","password":["${PRIVATE}"]}`, "application/json", "password is not valid"],
    ["a missing field", `{"name":"${PRIVATE}"}`, "application/json", "password is missing"],
    ["a form", `name=${PRIVATE}`, "multipart/form-data", "The body's Content-Type must be application/json"],
    ["deep nesting", `{"name":${"[".repeat(400_000)}${"]".repeat(400_000)}}`, "application/json", TOO_COMPLEX],
    ["a huge list", `{"name":[${"0,".repeat(400_000)}0]}`, "application/json", TOO_COMPLEX],
    [
      "brackets in text",
      JSON.stringify({ name: '"[,'.repeat(200_000), password: "" }),
      "application/json",
      "name must be a string of 1 to 200 characters on one line",
    ],
  ])("names the fault in %s, and neither echoes nor logs it", async (_, body, type, problem) => {
    const answer = await fetch(`${server.url}/v1/sessions`, { method: "POST", headers: { "content-type": type }, body })
    expect([answer.status, await answer.json()]).toEqual([400, { _tag: "InvalidRequest", retry: false, problem }])
    await eventually(() => server.log().includes(answer.headers.get("x-request-id")!))
    expect(server.log()).not.toContain(PRIVATE)
  })

  it("answers 503 with a delay while the database fails, and then goes on", async () => {
    await query(server.database, "ALTER TABLE sessions RENAME TO mislaid")
    const answer = await author.send("GET", "/account")
    await query(server.database, "ALTER TABLE mislaid RENAME TO sessions")
    expect(answer).toMatchObject({ status: 503, body: { _tag: "ServerUnavailable", retry: true } })
    expect(answer.headers.get("retry-after")).toBe("2")
    expect(await author.get("/account")).toMatchObject({ name: "author" })
  })

  it("answers a flood with 429 and a delay, and still serves others", async () => {
    const strict = await startServer({ url: server.database }, ["--rate-limit", "2"])
    onTestFinished(strict.stop)
    const bystander = await strict.addUser("bystander")
    for (const flooder of [apiCaller(strict.url, author.token), apiCaller(strict.url, "no token")]) {
      const answers = await Promise.all(Array.from({ length: 60 }, () => flooder.send("GET", "/account")))
      const refused = answers.find(({ status }) => status === 429)
      expect(refused?.body).toMatchObject({ _tag: "RateLimited", retry: true })
      expect(refused?.headers.get("retry-after")).toBe("1")
    }
    expect(await bystander.get("/account")).toMatchObject({ name: "bystander" })
  })

  it("locks nobody out when its clock is set back", async () => {
    const clock = movableClock(world.folder(`clock-${engine}`))
    clock.move(3600_000)
    const replica = await startServer({ url: server.database }, [], clock.env)
    onTestFinished(replica.stop)
    const caller = apiCaller(replica.url, author.token)
    await caller.get("/account")
    clock.move(0)
    await eventually(async () => (await caller.get("/account")) && clock.wasRead())
    expect(await caller.get("/account")).toMatchObject({ name: "author" })
  })

  it("says in one line that its port is busy", async () => {
    const { port } = new URL(server.url)
    const { code, stderr } = await world.ally(["server", "start", "--port", port, "--database", server.database])
    expect([code, stderr]).toEqual([1, expect.stringMatching(new RegExp(`^Port ${port} is in use\\..*\n$`))])
  })

  it("lets several replicas start at once on a new database, and refuses a newer one", async () => {
    const database = await freshDatabase(engine)
    onTestFinished(database.drop)
    const replicas = await Promise.all([1, 2, 3].map(() => startServer({ url: database.url })))
    const ids = await Promise.all(replicas.map(async ({ url }) => (await apiCaller(url).get("/capabilities")).serverId))
    await Promise.all(replicas.map(({ stop }) => stop()))
    expect(new Set(ids).size).toBe(1)
    await query(database.url, "INSERT INTO effect_sql_migrations (migration_id, name) VALUES (999, 'later')")
    expect(await world.failure(["server", "start", "--database", database.url])).toMatchObject({
      code: "DatabaseTooNew",
    })
  })

  if (engine === "postgres") {
    it("outlives its connections being cut", async () => {
      const name = new URL(server.database).pathname.slice(1)
      await administer(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '${name}'`)
      expect(await eventually(() => author.get("/account"))).toMatchObject({ name: "author" })
    })

    it("never shows the password in a URL that does not work", async () => {
      const { host } = new URL(server.database)
      for (const url of [
        `postgres://ally:${PRIVATE}@${host}/x`,
        `postgres://ally@${host}/x?password=${PRIVATE}`,
        `postgress://ally:${PRIVATE}@${host}/x`,
        `host=${host} password=${PRIVATE}`,
      ]) {
        const { code, stdout, stderr } = await world.ally(["server", "start", "--json"], {
          env: { ALLY_DATABASE_URL: url },
        })
        expect([code, JSON.parse(stdout).error.code]).toEqual([1, "DatabaseUnreadable"])
        expect(stdout + stderr).not.toContain(PRIVATE)
      }
    })
  }
})

it("talks to a PostgreSQL that is not on loopback only once its URL has an sslmode", async () => {
  let connections = 0
  const listener = createServer((socket) => (connections++, socket.destroy())).listen(0, "127.0.0.1")
  await once(listener, "listening")
  onTestFinished(() => void listener.close())
  const home = await createWorld()
  onTestFinished(() => home.close())
  // This address is not a loopback one, and still leads to the listener.
  const url = `postgres://ally@0.0.0.0:${listener.address().port}/ally`
  const start = (database: string) => home.ally(["server", "start", "--database", database])

  expect((await start(url)).stderr).toContain("Add ?sslmode=verify-full")
  expect(connections).toBe(0)
  expect((await start(`${url}?sslmode=disable`)).stderr).not.toContain("sslmode")
  expect(connections).toBeGreaterThan(0)
})

it("needs no set-up: the database is a file in Ally's home", async () => {
  await world.json(["server", "add-user", "author"], { stdin: `\ufeff${PASSWORD}\r\n` })
  const server = await startServer({ url: `${world.allyHome}/server.db` })
  onTestFinished(server.stop)
  expect(await (await server.signIn("author")).get("/account")).toMatchObject({ quotaBytes: 5 * 1024 ** 3 })
})

it.each(["--quota=5", "--quota=lots", "--rate-limit=0", "--port=70000", "--host= "])(
  "refuses %s by name",
  async (flag) => {
    const { code, stderr } = await world.ally(["server", "start", ...flag.split("=")])
    expect([code, stderr]).toEqual([2, expect.stringContaining(`${flag.split("=")[0]} must be`)])
  },
)
