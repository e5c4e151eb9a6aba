import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { accountsHost, originFor } from "../../src/feishu/settings.ts"
import { requestedIn } from "../support/feishuSocket.ts"
import { startTls, startTunnel } from "../support/tunnel.ts"
import { eventually } from "../support/world.ts"
import { connected, unconnected } from "./connected.ts"

type Setting = Awaited<ReturnType<typeof unconnected>>

const connectBySocket = ({ world, feishu }: Setting, domain = feishu.url, env = {}) =>
  world.ally(["feishu", "connect", "--app-id", feishu.appId, "--domain", domain, "--language", "en"], {
    env: { FEISHU_APP_SECRET: feishu.appSecret, ...env },
  })

const reaches = ({ status }: Setting, state: string, error: unknown = null) =>
  eventually(async () => expect(await status()).toMatchObject({ state, error }))

/** An app on the long connection that allows `ou_author`, and no host yet. */
async function bySocket() {
  const setting = await unconnected()
  expect((await connectBySocket(setting)).stdout).toContain("no other machine")
  await setting.world.json(["feishu", "allow", "ou_author", "--yes"])
  return setting
}

it("answers over the long connection, and tells the truth after a kill and a refusal", async () => {
  const setting = await bySocket()
  const { world, feishu, chat, status } = setting
  await world.json(["start", "--detach"])
  await reaches(setting, "connected")
  const long = "很长的问题。".repeat(2000)
  await chat.send(long)
  await eventually(() => world.model.prompts().includes(long))
  const event = chat.compose("malformed")
  expect((await feishu.deliver({ ...event, event: { message: "malformed" } })).status).toBe(500)
  const other = { ...event, header: { ...event.header, event_type: "im.chat.updated_v1" } }
  expect(await feishu.deliver(other)).toEqual({ status: 200, body: "{}" })

  await world.json(["feishu", "set", "--language", "zh", "--progress", "lively"])
  await chat.ask("/help", { expect: /\/takeover.*\p{Script=Han}/u })
  expect(feishu.socket.opened).toBe(1)

  await world.killHost()
  expect(await status()).toMatchObject({ state: "stopped", webhookUrl: null })
  feishu.socket.refusal = 1000040351
  const restarted = await world.json(["start", "--detach"])
  expect(restarted.assistants[0].feishu.state).not.toBe("connected")
  await reaches(setting, "failed", expect.stringContaining("--domain"))

  const log = readFileSync(join(world.allyHome, "host.log"), "utf8")
  expect(log).toContain("not stored")
  for (const secret of [feishu.appSecret, feishu.socket.ticket, "malformed"]) expect(log).not.toContain(secret)
})

it("takes clicks over the long connection, answers each with a toast, and counts its calls", async () => {
  const setting = await bySocket()
  const { world, feishu, chat } = setting
  const earlier = feishu.calls.length
  await world.json(["start", "--detach"])
  await reaches(setting, "connected")
  for (const label of ["Deny", "Approve"]) {
    world.model.askToRun(`then ${label}`, "true")
    await chat.ask(`then ${label}`, { expect: "/approve" })
    expect(JSON.parse((await chat.click(label)).body)).toEqual({ toast: { type: "info", content: "Got it." } })
    await chat.next(`echo: then ${label}`)
  }
  await eventually(async () => {
    const calls = feishu.calls.length - earlier
    const shown = (await world.ally(["status"])).stdout
    expect(shown).toContain(`connected  (${calls} API calls this month)`)
  })
})

it("recovers from a socket that stops answering pings, a busy discovery and an outage", async () => {
  const setting = await bySocket()
  const { world, feishu, chat } = setting
  feishu.socket.answersPings = false
  await world.json(["start", "--detach"])
  await eventually(() => feishu.socket.isOpen)

  Object.assign(feishu.socket, { answersPings: true, refusal: 1 })
  await reaches(setting, "reconnecting", expect.stringContaining("busy"))
  feishu.socket.refusal = "outage"
  await reaches(setting, "reconnecting", expect.stringContaining("Check the network"))
  feishu.socket.refusal = undefined
  await reaches(setting, "connected")
  expect(await chat.ask("/help")).toContain("/takeover")

  await world.json(["feishu", "disconnect", "--yes"])
  await eventually(() => !feishu.socket.isOpen)
})

/** Starts a host whose clock `script` has meddled with. The result signals it. */
async function startWithClock(setting: Setting, script: string) {
  const preload = join(setting.world.root, "clock.cjs")
  writeFileSync(preload, `if (process.argv[2] === "host") { ${script} }`)
  const { pid } = await setting.world.json(["start", "--detach"], { env: { NODE_OPTIONS: `--require ${preload}` } })
  await reaches(setting, "connected")
  return () => process.kill(pid, "SIGUSR2")
}

it("connects afresh when the machine wakes", async () => {
  const setting = await bySocket()
  const sleep = await startWithClock(
    setting,
    `const now = Date.now; process.on("SIGUSR2", () => { Date.now = () => now() + 60_000 })`,
  )
  sleep()
  await eventually(() => setting.feishu.socket.opened === 2)
  expect(await setting.chat.ask("/help")).toContain("/takeover")
})

it("makes no call in an idle hour, even for a reply to a chat that the bot has left", async () => {
  const setting = await bySocket()
  const { feishu, chat } = setting
  // Long timers run up to a thousand times as fast. Shorter ones are deadlines, which must not strike.
  await startWithClock(
    setting,
    `for (const name of ["setTimeout", "setInterval"]) {
      const real = globalThis[name]
      globalThis[name] = (work, ms, ...rest) => real(work, ms > 25_000 ? Math.max(ms / 1000, 100) : ms, ...rest)
    }`,
  )
  await chat.ask("/help")
  const rejoin = feishu.inject({ code: 230002, times: Infinity })
  await chat.send("/kept")
  await feishu.until(() => feishu.calls.at(-1)?.code === 230002)
  const before = [feishu.calls.length, feishu.socket.discoveries]
  const anHourOn = feishu.socket.pings + 30
  await eventually(() => feishu.socket.pings >= anHourOn)
  expect([feishu.calls.length, feishu.socket.discoveries]).toEqual(before)

  rejoin()
  await setting.world.json(["feishu", "set", "--progress", "lively"])
  await chat.next("/kept")
})

it("runs a message once that comes by both transports", async () => {
  const setting = await connected()
  const { world, feishu, chat } = setting
  const messageId = await chat.send("only once")
  await eventually(() => world.model.prompts().length === 1)
  await connectBySocket(setting)
  await reaches(setting, "connected")
  expect((await feishu.post("{}")).status).toBe(404)

  await Promise.all([chat.send("only once", { messageId }), chat.send("only once", { messageId })])
  await chat.send("and this")
  await eventually(() => world.model.prompts().includes("and this"))
  expect(world.model.prompts()).toEqual(["only once", "and this"])
})

it("goes through the proxy that the environment names, but never in the clear", async () => {
  const setting = await bySocket()
  const { world, feishu, chat } = setting
  const tls = await startTls(feishu.url, world.root)
  const proxy = await startTunnel(tls.url)
  const usesProxy = async (domain: string, env: object) => {
    expect((await connectBySocket(setting, domain, { ...tls.env, ...env })).code).toBe(0)
    return proxy.asked.splice(0).length > 0
  }
  expect(await usesProxy(feishu.url, { ALL_PROXY: proxy.url })).toBe(false)
  expect(await usesProxy(tls.url, { HTTPS_PROXY: proxy.url, NO_PROXY: "127.0.0.1" })).toBe(false)
  expect(await usesProxy(tls.url, { all_proxy: proxy.socksUrl })).toBe(true)
  expect(await usesProxy(tls.url, { https_proxy: proxy.address })).toBe(true)

  const earlier = tls.connections()
  await world.json(["start", "--detach"], { env: { ...tls.env, HTTPS_PROXY: proxy.url } })
  await reaches(setting, "connected")
  expect(await chat.ask("/help")).toContain("/takeover")
  expect(proxy.asked.length).toBe(tls.connections() - earlier)
})

it("creates the app by QR code and lets in the person who scanned it", async () => {
  const setting = await unconnected()
  const { world, feishu, chat } = setting
  const { url, env } = await startTls(feishu.url, world.root)
  const args = ["feishu", "connect", "--domain", url, "--language", "en"]
  expect((await world.failure(args, { env })).message).toContain("--app-id")

  feishu.socket.scan = "denied"
  await world.allyTerminal(args, { env }).waitFor("declined")
  feishu.socket.scan = undefined
  const terminal = world.allyTerminal(args, { env })
  const screen = await terminal.waitFor("Scan this")
  expect(screen).toContain("█▀")
  const requested = requestedIn(/https:\S+/.exec(screen)![0])
  expect(requested).toMatchObject({ preset: false, callbacks: { items: ["card.action.trigger"] } })
  const documented = readFileSync("docs/feishu.md", "utf8").match(/(?<=\| `)im:[^`]+/g)
  expect(requested.scopes.tenant).toEqual(documented)

  feishu.socket.scan = { openId: "ou_author" }
  expect(await terminal.exited).toBe(0)
  expect(terminal.screen()).not.toContain(feishu.appSecret)
  await world.json(["start", "--detach"], { env })
  await reaches(setting, "connected")
  expect(await chat.ask("/help")).toContain("/takeover")
})

it("finds where apps are created, and follows a scan from Lark", () => {
  const origins = ["feishu", "lark"].map((brand) => originFor(brand, "https://open.feishu.cn"))
  expect(origins).toEqual(["https://open.feishu.cn", "https://open.larksuite.com"])
  expect(origins.map(accountsHost)).toEqual(["accounts.feishu.cn", "accounts.larksuite.com"])
  expect(originFor("lark", "https://open.example.com")).toBe("https://open.example.com")
})
