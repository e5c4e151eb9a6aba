import { existsSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { connected } from "./connected.ts"

it("runs a message once, though it comes twice at once and again after a restart", async () => {
  const { world, chat, start } = await connected()
  await Promise.all([chat.send("once", { messageId: "om_1" }), chat.send("once", { messageId: "om_1" })])
  await chat.next("echo: once")
  await world.killHost()
  await start()
  await chat.send("once", { messageId: "om_1" })
  await chat.ask("later", { expect: "echo: later" })
  expect(world.model.prompts()).toEqual(["once", "later"])
})

it("keeps a chat's order, and runs nothing that comes late", async () => {
  const { world, feishu, chat } = await connected()
  await chat.ask("first", { expect: "echo: first" })
  const beforeNew = feishu.now()
  await chat.send("／NEW")
  await chat.ask("/etc/hosts is wrong", { expect: "echo: /etc" })
  expect((await world.model.request("/etc/hosts")).userTexts).toEqual(["/etc/hosts is wrong"])

  expect(await chat.ask("old", { writtenAt: Date.now() - 6 * 3600_000 })).toContain("ten minutes")
  expect(await chat.ask("overtaken", { writtenAt: beforeNew })).toContain("/new or /takeover")
  expect(world.model.prompts()).toHaveLength(2)
})

it("acts in a group only when an allowed person mentions the bot", async () => {
  const { world, feishu } = await connected()
  const group = feishu.group("oc_team", "ou_author")
  for (const mention of ["colleague", "all", "nobody"] as const) await group.send("hello", { mention })
  await group.send("/threads", { from: "ou_stranger" })

  const post = {
    content: [
      [
        { tag: "at", user_id: "@_user_1" },
        { tag: "text", text: " /new" },
      ],
    ],
  }
  const reply = await group.ask("", { message: { message_type: "post", content: JSON.stringify(post) } })
  const { threads } = await world.json(["threads"])
  expect(threads).toMatchObject([{ owner: group.surface }])
  expect(reply).toContain(threads[0].handle)
  expect(group.replies).toHaveLength(1)
  expect(world.model.prompts()).toEqual([])
})

it("gives each topic its own thread, even when its first event names no topic", async () => {
  const { world, feishu } = await connected()
  const group = feishu.group("oc_team", "ou_author")
  const [left, right] = [group.topic("omt_left"), group.topic("omt_right")]
  const opening = left.compose("left 1")
  delete opening.event.message.thread_id
  await feishu.deliver(opening)
  await right.send("right 1")
  await Promise.all([left.next("echo: left 1"), right.next("echo: right 1")])
  await left.ask("left 2", { expect: "echo: left 2" })
  expect((await world.model.request("left 2")).userTexts).toEqual(["left 1", "left 2"])
  expect(group.replies).toEqual([])
})

it("stops a stalled turn and carries on in the same thread, and reports a failed one", async () => {
  const { world, chat } = await connected()
  world.model.hold("stall")
  await chat.send("stall")
  await world.model.request("stall")
  await chat.ask("/stop", { expect: "was stopped" })
  await chat.ask("go on", { expect: "echo: go on" })
  expect((await world.model.request("go on")).userTexts).toEqual(["stall", "go on"])

  world.model.fail("break", "out of credit")
  expect(await chat.ask("break", { expect: "failed" })).toContain("out of credit")
})

it("asks the chat before a command runs, and obeys /approve and /deny", async () => {
  const { world, chat } = await connected()
  for (const [answer, runs] of [
    ["deny", false],
    ["approve", true],
  ] as const) {
    world.model.askToRun(`try ${answer}`, `touch ${answer}.txt`)
    expect(await chat.ask(`try ${answer}`, { expect: "/approve" })).toContain(`touch ${answer}.txt`)
    expect(existsSync(join(world.workspace, `${answer}.txt`))).toBe(false)
    await chat.ask(`/${answer}`, { expect: `echo: try ${answer}` })
    expect(existsSync(join(world.workspace, `${answer}.txt`))).toBe(runs)
  }
  expect(await chat.ask("/approve")).toContain("Nothing")
})

it("shows a file change before it is made", async () => {
  const { world, chat } = await connected()
  const file = join(world.workspace, "note.txt")
  world.model.askToWrite("write", "note.txt", "first line")
  expect(await chat.ask("write")).toContain(`Add ${file}\n\`\`\`\nfirst line`)
  expect(existsSync(file)).toBe(false)
  await chat.ask("/approve", { expect: "echo: write" })
  expect(existsSync(file)).toBe(true)
})

it("says what it cannot take", async () => {
  const { world, chat } = await connected()
  const image = { message_type: "image", content: '{"image_key":"img_1"}' }
  expect(await chat.ask("", { message: image })).toContain("only text")
  expect(await chat.ask("/takover")).toContain("/help")
  expect(await chat.ask("/new nowhere")).toContain("shop")
  expect((await world.json(["threads"])).threads).toEqual([])
})
