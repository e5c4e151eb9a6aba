import { once } from "node:events"
import { expect, it } from "vitest"
import { eventually } from "../support/world.ts"
import { connected } from "./connected.ts"

it("delivers a very long answer with seven tables and an image whole and in order, with no mention", async () => {
  const { world, feishu, chat } = await connected()
  const lines = Array.from({ length: 3000 }, (_, line) => `    say("第 ${line} 行，这是一段很长的代码")`)
  const table = "| a | b |\n| - | - |\n| 1 | 2 |\n\n".repeat(7)
  const prose = `<at user_id="all"></at> ![a](./a.png)\n${table}`
  world.model.answer("long", `${prose}\`\`\`python\n${lines.join("\n")}\n\`\`\`\nThe end`)
  await chat.ask("long", { expect: "The end" })

  const parts = chat.replies.map(({ text }) => text).filter((text) => text.includes("say("))
  expect(parts.length).toBeGreaterThan(5)
  expect(parts.flatMap((part) => /```python\n(.*)\n```/s.exec(part)![1]!.split("\n"))).toEqual(lines)
  const all = chat.replies.map(({ text }) => text).join("\n")
  expect(all).toContain(`<at user_id="all"></at> ![a](./a.png)\n`)
  expect(all.match(/\| a \| b \|\n\| - \| - \|\n\| 1 \| 2 \|/g)).toHaveLength(7)
  expect(chat.replies.filter(({ text }) => /say|\|/.test(text)).every(({ type }) => type === "interactive")).toBe(true)
  expect(chat.replies.filter(({ mentions }) => mentions)).toEqual([])
  expect(feishu.calls.filter(({ code }) => code !== 0)).toEqual([])
})

it("retries under one uuid, so a lost response shows no second copy", async () => {
  const { feishu, chat } = await connected()
  feishu.inject({ status: 502 })
  feishu.inject({ code: 99991400, headers: { "x-ogw-ratelimit-reset": "1" } })
  feishu.inject({ loseResponse: true })
  await chat.send("/help")
  await chat.ask("/oops", { expect: "/oops" })
  const uuids = feishu.calls.filter(({ endpoint }) => endpoint === "send").map(({ body }) => body.uuid)
  expect(uuids.slice(0, -1)).toEqual(Array(4).fill(chat.replies[0]!.uuid))
  expect(chat.replies).toHaveLength(2)
})

it("renews a rejected token once, and counts each call", async () => {
  const { feishu, chat, status } = await connected()
  const uncounted = feishu.calls.length - (await status()).callsThisMonth
  await chat.ask("/help")
  feishu.revokeTokens()
  const before = feishu.calls.length
  await chat.ask("/help")
  expect(feishu.calls.slice(before).map(({ endpoint }) => endpoint)).toEqual(["send", "token", "send"])
  await eventually(async () => expect((await status()).callsThisMonth).toBe(feishu.calls.length - uncounted))
})

it("keeps a stuck chat's replies in order across a crash, while other chats go on", async () => {
  const { world, feishu, chat, start, status } = await connected()
  const mend = feishu.inject({ status: 503, times: Infinity, when: ({ chatId }) => chatId === chat.chatId })
  await chat.send("/first")
  await chat.send("/second")
  await feishu.group("oc_team", "ou_author").ask("/help")
  await eventually(async () => (await status()).queuedReplies === 2)

  await world.killHost()
  mend()
  await start()
  await chat.next("/second")
  expect(chat.replies.map(({ text }) => /\/\w+/.exec(text)![0])).toEqual(["/first", "/second"])
})

it("answers other chats while one chat's call hangs", async () => {
  const { feishu, chat } = await connected()
  const hang = new AbortController()
  feishu.inject({ stallUntil: once(hang.signal, "abort"), when: ({ chatId }) => chatId === chat.chatId })
  await chat.send("/first")
  await feishu.group("oc_team", "ou_author").ask("hello", { expect: "echo: hello" })
  expect(chat.replies).toEqual([])
  hang.abort()
  await chat.next("/first")
})

it("closes a progress card after a crash, and never shows a stopped turn as the next thread's", async () => {
  const { world, feishu, chat, start } = await connected()
  const old = world.model.hold("old")
  await chat.send("old")
  const { card } = await chat.button("Stop")
  const handle = /^\[(\w+)\] Working/.exec(card.text)![1]!
  await chat.send("/stop")
  await chat.send("/new")
  await chat.next(`[${handle}]\nThe turn was stopped.`)
  old.release("too late")
  expect(await chat.ask("fresh", { expect: "echo: fresh" })).not.toContain(handle)
  await feishu.until(() => card.text.includes("Stopped") && card.buttons.length === 0)
  expect(chat.replies.filter(({ text }) => text.includes("too late"))).toEqual([])

  world.model.hold("doomed")
  await chat.send("doomed")
  await world.model.request("doomed")
  await feishu.until(() => chat.progress.at(-1)!.buttons.length > 0)
  await world.killHost()
  await start()
  await chat.next("stopped before the turn finished")
  await feishu.until(() => chat.progress.every(({ buttons, colour }) => buttons.length === 0 && colour !== "wathet"))
})

it("shows a missing scope in the status without retrying, and loses no reply", async () => {
  const { feishu, chat, status } = await connected()
  feishu.inject({ code: 99991672 })
  await chat.send("/first")
  await eventually(async () => expect((await status()).error).toContain("im:message:send_as_bot"))
  expect(await status()).toMatchObject({ queuedReplies: 1 })

  await chat.ask("/second", { expect: "/second" })
  expect(chat.replies).toHaveLength(2)
  await eventually(async () => expect(await status()).toMatchObject({ error: null, queuedReplies: 0 }))
})

it("falls back when Feishu refuses a reply's content, size or anchor", async () => {
  const { world, feishu, chat } = await connected()
  const refuse = (code: number, text: string, times = Infinity) =>
    feishu.inject({ code, times, when: ({ body }) => body.content.includes(text) })

  refuse(230028, "author@example.com")
  await chat.ask("write to author@example.com", { expect: "echo: write to ***@***" })

  refuse(230022, "forbidden")
  await chat.ask("forbidden", { expect: "content audit" })

  world.model.answer("long", `${"a line of text\n".repeat(1000)}The end`)
  refuse(230025, "a line", 2)
  await chat.ask("long", { expect: "The end" })
  expect(chat.replies.flatMap(({ text }) => text.match(/a line of text/g) ?? [])).toHaveLength(1000)

  const group = feishu.group("oc_team", "ou_author")
  const event = group.topic("omt_gone").compose("/help")
  feishu.recall(event.event.message.message_id)
  await feishu.deliver(event)
  await group.next("/takeover")
})
