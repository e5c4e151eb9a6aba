import { once } from "node:events"
import { createServer } from "node:net"
import { expect, it, onTestFinished } from "vitest"
import { signatureHeaders } from "../support/feishuCrypto.ts"
import { eventually } from "../support/world.ts"
import { connected, unconnected } from "./connected.ts"

it("saves only credentials that Feishu accepts, for one assistant", async () => {
  const { world, feishu, status, connect } = await unconnected()
  const wrong = await world.failure(feishu.connectArgs, { env: { ...feishu.env, FEISHU_APP_SECRET: "mistyped" } })
  expect(wrong.message).toContain("refused the app secret")
  expect(JSON.stringify(wrong)).not.toContain("mistyped")
  const keyless = await world.failure(feishu.connectArgs, { env: { ...feishu.env, FEISHU_ENCRYPT_KEY: "" } })
  expect(keyless.code).toBe("SecretRequired")
  expect((await world.failure(["feishu", "pair"])).code).toBe("FeishuNotConnected")
  expect(await status()).toMatchObject({ state: "disconnected", webhookUrl: null })

  await connect()
  expect((await status()).state).toBe("stopped")
  expect((await world.failure(["feishu", "allow", "ou_author"])).code).toBe("ConsentRequired")
  await world.json(["assistant", "add", "blog", "--workspace", world.otherWorkspace])
  const second = await world.failure([...feishu.connectArgs, "--assistant", "blog"], { env: feishu.env })
  expect(second.code).toBe("FeishuAppInUse")
})

it("picks up connect, pair, deny and disconnect while running", async () => {
  const { world, feishu, chat, status, start } = await unconnected()
  await start()
  // Without `--language`, any domain but Lark's gets Chinese.
  await world.json(feishu.connectArgs.slice(0, -2), { env: feishu.env })
  feishu.webhookUrl = (await status()).webhookUrl

  await chat.send("/help")
  const { code } = await world.json(["feishu", "pair"])
  expect(await chat.ask(`／PAIR\u3000${code.toUpperCase()}`)).toContain("配对成功")
  expect(chat.replies).toHaveLength(1)

  const latecomer = feishu.privateChat("ou_latecomer")
  await latecomer.send(`/pair ${code}`)
  expect(await world.json(["feishu", "deny", "ou_author"])).toMatchObject({ allowed: [] })
  await chat.send("/threads")
  await world.json(["feishu", "allow", "ou_author", "--yes"])
  expect(await chat.ask("/help")).toContain("/takeover")
  expect([chat.replies.length, latecomer.replies.length]).toEqual([2, 0])

  await world.json(["feishu", "disconnect", "--yes"])
  expect((await feishu.deliver(chat.compose("/help"))).status).toBe(404)
})

it("gives a person one role at a time, and changes one setting without another", async () => {
  const { world, connect } = await unconnected()
  await connect("--progress", "lively")
  expect(await world.json(["feishu", "set", "--language", "zh"])).toMatchObject({ language: "zh", progress: "lively" })

  const allow = (...flags: Array<string>) => world.json(["feishu", "allow", "ou_visitor", "--yes", ...flags])
  expect(await allow()).toMatchObject({ allowed: ["ou_visitor"], guests: [] })
  expect(await allow("--guest")).toMatchObject({ allowed: [], guests: ["ou_visitor"] })
  expect((await world.ally(["feishu", "deny", "ou_visitor"])).stdout).toContain("is shut out")
  expect(await world.json(["feishu", "people"])).toMatchObject({ allowed: [], guests: [] })
})

it("voids a pairing code after five wrong guesses", async () => {
  const { world, feishu } = await connected()
  const { code } = await world.json(["feishu", "pair"])
  const guesser = feishu.privateChat("ou_guesser")
  for (let guess = 0; guess < 5; guess++) expect(await guesser.ask("/pair wrong")).toContain("ally feishu pair")
  await guesser.send(`/pair ${code}`)
  await guesser.ask("/help", { from: "ou_author", expect: "/takeover" })
  expect(await world.json(["feishu", "people"])).toMatchObject({ allowed: ["ou_author"] })
})

it("voids a pairing code that a group has seen", async () => {
  const { world, feishu } = await connected()
  const { code } = await world.json(["feishu", "pair"])
  const group = feishu.group("oc_team", "ou_author")
  await group.send(`/pair ${code}`, { from: "ou_careless" })
  await group.ask("/help")
  const onlooker = feishu.privateChat("ou_onlooker")
  await onlooker.send(`/pair ${code}`)
  await onlooker.ask("/help", { from: "ou_author", expect: "/takeover" })
  expect(await world.json(["feishu", "people"])).toMatchObject({ allowed: ["ou_author"] })
})

it("answers challenges, and refuses forged, malformed and oversized requests by name", async () => {
  const { world, feishu, chat } = await connected()
  const challenge = { type: "url_verification", challenge: "echo", token: feishu.verificationToken }
  expect(await feishu.deliver(challenge, { sign: false })).toEqual({ status: 200, body: '{"challenge":"echo"}' })

  const event = chat.compose("forged")
  const huge = Buffer.alloc(8 * 1024 * 1024, " ")
  const responses = [
    await feishu.deliver(event, { sign: false }),
    await feishu.deliver(event, { encryptKey: "other" }),
    await feishu.deliver({ ...event, header: { ...event.header, token: "other" } }),
    await feishu.deliver({ ...event, event: { message: "forged" } }),
    await feishu.post("{forged", signatureHeaders(feishu.encryptKey, "{forged")),
    await feishu.post(huge),
    await feishu.post(huge, { "transfer-encoding": "chunked" }),
    await feishu.deliver({ ...event, header: { ...event.header, event_type: "im.chat.updated_v1" } }),
  ]
  expect(responses.map(({ status }) => status)).toEqual([401, 401, 401, 400, 400, 413, 413, 200])
  expect(JSON.stringify(responses)).not.toContain("forged")

  await chat.ask("/help")
  expect(chat.replies).toHaveLength(1)
  expect(world.model.prompts()).toEqual([])
})

it("fails the start on a busy port that was asked for, and waits for one that was only remembered", async () => {
  const { world, feishu, chat, status } = await connected()
  const { port } = new URL(feishu.webhookUrl)
  await world.json(["stop"])
  const squatter = createServer()
  onTestFinished(() => void squatter.close())
  await once(squatter.listen(Number(port), "127.0.0.1"), "listening")

  expect((await world.failure(["start", "--detach", "--webhook-port", port])).code).toBe("PortInUse")
  await world.json(["start", "--detach"])
  expect(await status()).toMatchObject({ state: "failed", error: expect.stringContaining(port) })

  squatter.close()
  await eventually(async () => (await status()).state === "listening")
  expect(await chat.ask("/help")).toContain("/takeover")
})
