// Letting people in and shutting them out, while the bot is at work.
import { existsSync } from "node:fs"
import { join } from "node:path"
import { expect } from "vitest"
import type { BotWorld } from "../support/bot.ts"
import { eventually } from "../support/eventually.ts"
import { sharedBot, startThread } from "./sharedBot.ts"

const test = sharedBot()

async function admit(bot: BotWorld, person: string) {
  await bot.json(["feishu", "allow", person, "--yes"])
  return bot.feishu.privateChat(person)
}

const queuedReplies = async (bot: BotWorld) => (await bot.json(["status"])).assistants[0].feishu.queuedReplies
const queueEmptied = (bot: BotWorld) => eventually(async () => (await queuedReplies(bot)) === 0)

test("someone who is shut out in mid-turn gets no answer, and is heard again once let back in", async ({
  bot,
  chat,
}) => {
  const leaver = await admit(bot, "ou_midturn")
  await chat.ask(`/watch ${await startThread(leaver)}`)
  const turn = bot.model.hold("find the key")
  await leaver.send("find the key")
  await bot.model.request("find the key")
  await bot.json(["feishu", "deny", leaver.user])
  turn.release("under the mat")
  await chat.next("under the mat")
  await queueEmptied(bot)

  await admit(bot, leaver.user)
  await leaver.ask("/help", { expect: "/takeover" })
  expect(JSON.stringify([leaver.replies, leaver.progress])).not.toContain("under the mat")
})

test("what was queued for someone is dropped when they are shut out, though a wrong code is still called so", async ({
  bot,
}) => {
  const leaver = await admit(bot, "ou_queued")
  const mend = bot.feishu.inject({ status: 503, times: Infinity, when: ({ chatId }) => chatId === leaver.chatId })
  await leaver.send("/threads")
  await eventually(async () => (await queuedReplies(bot)) > 0)
  await bot.json(["feishu", "deny", leaver.user])
  mend()
  await bot.json(["feishu", "pair"])
  await leaver.ask("/pair wrong", { expect: "wrong or has expired" })
  expect(leaver.replies).toHaveLength(1)
})

test("a request that waits for someone who becomes a guest is declined, and so is the next", async ({ bot, chat }) => {
  const leaver = await admit(bot, "ou_asked")
  await chat.ask(`/watch ${await startThread(leaver)}`)
  const files = ["first.txt", "second.txt"]
  const toAsk = [...files]
  bot.model.script("touch both", () => {
    const file = toAsk.shift()
    const args = { cmd: `touch ${file}`, sandbox_permissions: "require_escalated", justification: "To write" }
    return file === undefined ? { text: "gave up" } : { tool: "exec_command", args }
  })
  await leaver.ask("touch both", { expect: "touch first.txt" })
  await bot.json(["feishu", "allow", leaver.user, "--guest", "--yes"])
  await chat.next("gave up")
  await queueEmptied(bot)
  expect(files.filter((file) => existsSync(join(bot.workspace, file)))).toEqual([])
  expect(JSON.stringify([leaver.replies, leaver.progress])).not.toMatch(/second.txt|gave up/)
})

test("a code from `pair --guest` makes a guest, who is then heard only in groups", async ({ bot, group }) => {
  const visitor = bot.feishu.privateChat("ou_visitor")
  const { code } = await bot.json(["feishu", "pair", "--guest"])
  expect(await visitor.ask(`/pair ${code}`)).toContain("as a guest")
  const { allowed, guests } = await bot.json(["feishu", "people"])
  expect([allowed.includes(visitor.user), guests.includes(visitor.user)]).toEqual([false, true])
  await visitor.send("/threads")
  expect(await group.ask("/new", { from: visitor.user })).toContain("A guest can")
  expect(visitor.replies).toHaveLength(1)
})
