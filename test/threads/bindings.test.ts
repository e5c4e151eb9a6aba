import { expect } from "vitest"
import { AUTHOR } from "../support/bot.ts"
import { test } from "../support/fixtures.ts"

test("T09 a chat's first message makes a thread, its binding and its owner", async ({ bot }) => {
  await bot.chat.ask("hello", { expect: "echo: hello" })
  const threads = await bot.threads()
  expect(threads).toMatchObject([{ owner: bot.chat.surface, boundTo: [bot.chat.surface], workspace: bot.workspace }])
  expect(await bot.chat.ask("/codex")).toContain(`ally continue --assistant shop --thread ${threads[0].handle}`)
})

test("T10 two first messages at once make one thread", async ({ bot }) => {
  await Promise.all([bot.chat.send("one"), bot.chat.send("two")])
  const requests = await Promise.any([
    bot.model.request("two").then((request) => (request.userTexts.length === 2 ? request : Promise.reject())),
    bot.model.request("one").then((request) => (request.userTexts.length === 2 ? request : Promise.reject())),
  ])
  expect(requests.userTexts.toSorted()).toEqual(["one", "two"])
  expect(await bot.threads()).toHaveLength(1)
})

test("T11 /codex names the bound thread or fails, and changes nothing", async ({ bot }) => {
  const first = await bot.newThread()
  const hint = await bot.chat.ask("/codex")
  expect(hint).toContain("/takeover")
  expect(hint).not.toContain(first)

  await bot.chat.ask("/takeover")
  await bot.newThread()
  const before = await bot.threads()
  expect(await bot.chat.ask("/codex")).toContain(`--thread ${first}`)
  expect(await bot.threads()).toEqual(before)
})

test("T12 a chat stays on its thread whatever is made, continued or attached elsewhere", async ({ bot }) => {
  await bot.chat.ask("in A", { expect: "echo: in A" })
  const other = await bot.newThread()
  await bot.json(["continue", "--no-open", "--thread", other])
  await bot.codexExec("by hand", { home: bot.assistantHome })
  await bot.json(["attach", "--last"])

  await bot.chat.ask("still A", { expect: "echo: still A" })
  expect((await bot.model.request("still A")).userTexts).toEqual(["in A", "still A"])
})

test("T13 a private chat and a group hold different threads, and the group learns nothing of the other", async ({
  bot,
}) => {
  const group = bot.feishu.group("oc_group", AUTHOR)
  await bot.chat.ask("private matter", { expect: "echo:" })
  await group.ask("group matter", { expect: "echo:" })
  await bot.chat.ask("private again", { expect: "echo:" })
  expect((await bot.model.request("private again")).userTexts).toEqual(["private matter", "private again"])
  const [own, shared] = await bot.threads()
  expect([own.boundTo, shared.boundTo]).toEqual([[bot.chat.surface], [group.surface]])

  expect(await group.ask("/threads")).toContain("group matter")
  await group.ask("/takeover")
  expect(await group.ask(`/takeover ${own.handle}`)).toContain(own.handle)
  expect(group.replies.map(({ text }) => text).join()).not.toMatch(/private (matter|again)/)
})

test("T18 an archived thread is no candidate, keeps its handle, and its chat is told and stays bound", async ({
  bot,
}) => {
  await bot.chat.ask("hello", { expect: "echo: hello" })
  const [{ handle }] = await bot.threads()
  expect(await bot.json(["archive", handle])).toMatchObject({ handle, archived: true })
  expect((await bot.json(["threads"])).threads).toEqual([])
  expect(await bot.failure(["continue", "--no-open"])).toMatchObject({ code: "NoCandidates" })

  expect(await bot.chat.ask("anyone there")).toMatch(new RegExp(`${handle}.*archived`))
  expect(await bot.threads()).toMatchObject([{ handle, boundTo: [bot.chat.surface] }])
  await bot.json(["unarchive", handle])
  await bot.chat.ask("back", { expect: "echo: back" })
  expect((await bot.model.request("back")).userTexts).toEqual(["hello", "back"])
})

test("T19 of two surfaces that take over at once, one owns the thread and the other is refused", async ({ bot }) => {
  const handle = await bot.newThread()
  const chats = [bot.chat, bot.feishu.group("oc_group", AUTHOR)]
  await Promise.all(chats.map((chat) => chat.ask(`/takeover ${handle}`)))
  const { owner } = await bot.thread(handle)
  const [winner, loser] = chats[0].surface === owner ? chats : chats.toReversed()

  expect(await loser.ask("from the loser")).toContain(`/takeover ${handle}`)
  await winner.ask("from the winner", { expect: "echo: from the winner" })
  expect(bot.model.prompts()).toEqual(["from the winner"])
})

test("T20 a turn that is taken over goes on, and answers the asker and the new owner once each", async ({ bot }) => {
  const [passing, last] = ["oc_passing", "oc_last"].map((id) => bot.feishu.group(id, AUTHOR))
  const slow = bot.model.hold("slow work")
  await bot.chat.send("slow work")
  await bot.model.request("slow work")
  await passing.ask("/takeover")
  await last.ask("/takeover")
  expect(await bot.chat.ask("/stop", { expect: "/takeover" })).toBeTruthy()

  slow.release("the answer")
  await Promise.all([bot.chat.next("the answer"), last.next("the answer")])
  await Promise.all([bot.chat, passing, last].map((chat) => chat.ask("/help")))
  const told = bot.feishu.replies.filter(({ text }) => text.includes("the answer")).map(({ chatId }) => chatId)
  expect(told.sort()).toEqual([bot.chat.chatId, last.chatId].sort())
})

test("T23 a stranger and a forged request reach nothing and learn nothing", async ({ bot }) => {
  const handle = await bot.newThread("--title", "secret plan")
  const stranger = bot.feishu.privateChat("ou_stranger")
  for (const text of ["/threads", `/takeover ${handle}`, "run this"]) await stranger.send(text)
  await bot.feishu.group("oc_group", "ou_stranger").send("/takeover")
  const forged = bot.chat.compose("/takeover")
  for (const options of [{ encryptKey: "another key" }, { sign: false }, { sign: false, encrypt: false }]) {
    expect((await bot.feishu.deliver(forged, options)).status).toBeGreaterThanOrEqual(400)
  }

  await bot.chat.ask("/help")
  expect(await bot.threads()).toMatchObject([{ handle, owner: "terminal", boundTo: [] }])
  expect(bot.model.requests).toEqual([])
  expect(bot.feishu.replies.map(({ text }) => text).join()).not.toMatch(new RegExp(`${handle}|secret plan`))
})

test("T24 a message delivered twice runs once, and a retried /takeover does not rebind", async ({ bot }) => {
  const { chat, feishu } = bot
  const old = await bot.newThread()
  const takeover = chat.compose(`/takeover ${old}`)
  const delayed = chat.compose(`/takeover ${old}`)
  await feishu.deliver(takeover)
  await chat.next(old)
  await chat.ask("/new")

  const message = chat.compose("only once")
  await Promise.all([feishu.deliver(message), feishu.deliver(message)])
  await chat.next("echo: only once")
  await bot.killHost()
  await bot.startHost()
  for (const event of [message, takeover, delayed]) await feishu.deliver(event)

  await chat.ask("afterwards", { expect: "echo: afterwards" })
  expect((await bot.model.request("afterwards")).userTexts).toEqual(["only once", "afterwards"])
  expect(await bot.thread(old)).toMatchObject({ boundTo: [] })
})
