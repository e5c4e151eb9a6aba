import { once } from "node:events"
import { expect } from "vitest"
import { eventually } from "../support/eventually.ts"
import { sharedBot } from "./sharedBot.ts"

const test = sharedBot()

test("runs a message once, though it comes twice at once and again after a restart", async ({ bot, chat }) => {
  await Promise.all([chat.send("once", { messageId: "om_1" }), chat.send("once", { messageId: "om_1" })])
  await chat.next("echo: once")
  await bot.killHost()
  await bot.startHost()
  await chat.send("once", { messageId: "om_1" })
  await chat.ask("later", { expect: "echo: later" })
  expect((await bot.model.request("later")).userTexts).toEqual(["once", "later"])
})

test("a quick turn costs at most three calls", async ({ bot, chat }) => {
  await chat.ask("/new")
  const before = bot.feishu.calls.length
  await chat.ask("quick", { expect: "echo: quick" })
  await bot.feishu.until(() => chat.progress.every(({ buttons }) => buttons.length === 0))
  expect(bot.feishu.calls.length - before).toBeLessThanOrEqual(3)
})

test("a topic whose message is stuck holds up no other topic of its group", async ({ bot, group }) => {
  const [stuck, other] = [group.topic("omt_stuck"), group.topic("omt_other")]
  const hang = new AbortController()
  bot.feishu.resources.set("file_slow", Buffer.from("slow"))
  bot.feishu.inject({ endpoint: "download", stallUntil: once(hang.signal, "abort") })
  const content = JSON.stringify({ file_key: "file_slow", file_name: "slow.txt" })
  await stuck.send("", { message: { message_type: "file", content } })
  await stuck.send("/status")
  await other.ask("/status")
  expect(bot.feishu.calls.filter(({ endpoint }) => endpoint === "download")).toEqual([])
  expect(stuck.replies).toEqual([])
  hang.abort()
  await stuck.next("echo: Attached file")
  await stuck.next("owner: this chat")
})

test("keeps a chat's order, and runs nothing that comes late", async ({ bot, chat }) => {
  await chat.ask("first", { expect: "echo: first" })
  const beforeNew = bot.feishu.now()
  await chat.send("／NEW")
  await chat.ask("/etc/hosts is wrong", { expect: "echo: /etc" })
  expect((await bot.model.request("/etc/hosts")).userTexts).toEqual(["/etc/hosts is wrong"])

  expect(await chat.ask("old", { writtenAt: Date.now() - 6 * 3600_000 })).toContain("ten minutes")
  expect(await chat.ask("overtaken", { writtenAt: beforeNew })).toContain("/new or /takeover")
  expect(bot.model.prompts().at(-1)).toBe("/etc/hosts is wrong")
})

test("acts in a group only when an allowed person mentions the bot", async ({ bot, group }) => {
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
  const owned = (await bot.threads()).filter(({ owner }) => owner === group.surface)
  expect(owned).toHaveLength(1)
  expect(reply).toContain(owned[0].handle)
  expect(await group.ask("/new")).toContain("Started thread")
  expect(group.replies).toHaveLength(2)
  expect(bot.model.prompts().join()).not.toContain("hello")
})

test("gives each topic its own thread, even when its first event names no topic", async ({ bot, group }) => {
  const [left, right] = [group.topic("omt_left"), group.topic("omt_right")]
  const opening = left.compose("left 1")
  delete opening.event.message.thread_id
  await bot.feishu.deliver(opening)
  await right.send("right 1")
  await Promise.all([left.next("echo: left 1"), right.next("echo: right 1")])
  await left.ask("left 2", { expect: "echo: left 2" })
  expect((await bot.model.request("left 2")).userTexts).toEqual(["left 1", "left 2"])
  expect(group.replies).toEqual([])
})

test("waits for Feishu to name a first message's topic, and takes no outage for an ordinary group", async ({
  bot,
  group,
}) => {
  const [early, late] = [group.topic("omt_early"), group.topic("omt_late")]
  bot.feishu.inject({ endpoint: "get", status: 503, times: 3 })
  for (const [topic, text] of [
    [early, "early 1"],
    [late, "late 1"],
  ] as const) {
    const opening = topic.compose(text)
    delete opening.event.message.thread_id
    await bot.feishu.deliver(opening)
    expect((await bot.model.request(text)).userTexts).toEqual([text])
    await bot.feishu.until(() => bot.feishu.replies.some((reply) => reply.text.includes(`echo: ${text}`)))
  }
  expect(group.replies).toEqual([])
})

test.for([
  ["a missing scope", 99991672],
  ["a refusal", 230001],
] as const)("asks again for a group's topic after %s", async ([, code], { bot, group }) => {
  bot.feishu.inject({ endpoint: "get", code })
  await group.ask("/status")
  const opening = group.topic(`omt_${code}`).compose("/help")
  delete opening.event.message.thread_id
  await bot.feishu.deliver(opening)
  const help = await bot.feishu.until(() =>
    bot.feishu.replies.find(({ chatId, text }) => chatId === group.chatId && text.includes("/help: this list")),
  )
  expect(help.topicId).toBe(`omt_${code}`)
})

test("asks only once whether a group is an ordinary one", async ({ bot, group }) => {
  const before = bot.feishu.calls.length
  await group.ask("/status")
  await group.ask("/status")
  expect(bot.feishu.calls.slice(before).filter(({ endpoint }) => endpoint === "get")).toHaveLength(1)
})

test("answers in the group when Feishu takes no reply to a topic's message", async ({ bot, group }) => {
  for (const code of [230019, 230050, 230054, 230071, 230072, 230111]) {
    const mend = bot.feishu.inject({ code, times: Infinity, when: ({ path }) => path.endsWith("/reply") })
    await group.topic("omt_closed").send(`/no${code}`)
    await group.next(`/no${code}`, 8000).finally(mend)
  }
})

test("keeps a reply for a group that has muted the bot", async ({ bot, group }) => {
  const mend = bot.feishu.inject({ code: 230035, times: Infinity, when: ({ chatId }) => chatId === group.chatId })
  await group.send("/first")
  await eventually(async () => (await bot.json(["status"])).assistants[0].feishu.error?.includes("230035"))
  mend()
  await group.ask("/second", { expect: "/second" })
  expect(group.replies.map(({ text }) => /\/\w+/.exec(text)![0])).toEqual(["/first", "/second"])
})

test("names the scope that a quote in a group needs", async ({ bot, group }) => {
  await group.ask("/status")
  bot.feishu.inject({ endpoint: "get", code: 230027 })
  expect(await group.ask("why?", { message: { parent_id: "om_quoted" } })).toContain("im:message.group_msg")
})

test("stops a stalled turn and carries on in the same thread, and reports a failed one", async ({ bot, chat }) => {
  bot.model.hold("stall")
  await chat.send("stall")
  await bot.model.request("stall")
  await chat.ask("/stop", { expect: "was stopped" })
  await chat.ask("go on", { expect: "echo: go on" })
  expect((await bot.model.request("go on")).userTexts).toEqual(["stall", "go on"])

  bot.model.fail("break", "out of credit")
  expect(await chat.ask("break", { expect: "failed" })).toContain("out of credit")
})

test("a mistyped command or workspace gets a suggestion, and starts nothing", async ({ bot, chat }) => {
  expect(await chat.ask("/takover abcd")).toContain("Did you mean /takeover?")
  expect(await chat.ask("/new nowhere")).toContain("/new shop")
  expect(await bot.threads()).not.toContainEqual(expect.objectContaining({ owner: chat.surface }))
})
