import { existsSync } from "node:fs"
import { join } from "node:path"
import Sqlite from "better-sqlite3"
import { expect, onTestFinished } from "vitest"
import { appServers } from "../support/world.ts"
import { sharedBot, startThread, toastOf } from "./sharedBot.ts"

const test = sharedBot()

test("/status, /rename and /archive work on the chat's thread", async ({ bot, chat }) => {
  expect(await chat.ask("/status")).toContain("no thread yet")
  const handle = await startThread(chat)
  await chat.ask("/rename 结账 <at id=all> **页**")
  expect(await chat.ask("/status")).toMatch(new RegExp(`${handle}  结账[^]*owner: this chat[^]*Nothing is running`))
  expect(chat.replies.some(({ mentions }) => mentions)).toBe(false)

  const held = bot.model.hold("take your time")
  await chat.send("take your time")
  expect(await chat.ask("/status")).toContain("A turn is running")
  expect(await chat.ask("and tidy up")).toContain("Added to the running turn.")
  held.release()
  await chat.next("echo: and tidy up")

  expect(await chat.ask("/archive")).toContain(`ally unarchive ${handle}`)
  expect(await bot.thread(handle)).toMatchObject({
    title: "结账 <at id=all> **页**",
    archived: true,
    boundTo: [chat.surface],
  })
})

test("/threads, an ambiguous /takeover and a refused prompt have a button for each choice", async ({
  bot,
  chat,
  group,
}) => {
  const [first, second] = [await startThread(group), await startThread(group)]
  const topic = group.topic("omt_side")
  await topic.ask("/threads")
  await topic.click(`Take over ${first}`)
  await topic.next(`now writes to ${first}`)
  await chat.ask("/takeover")
  await chat.click(`Take over ${second}`)
  await chat.next(`now writes to ${second}`)
  expect(await bot.thread(first)).toMatchObject({ owner: topic.surface })

  expect(await group.ask("too late")).toContain(`/takeover ${second}`)
  await group.click(`Take over ${second}`)
  await group.ask("in time", { expect: "echo: in time" })
  expect(await bot.thread(second)).toMatchObject({ owner: group.surface })
  await chat.ask("too late")
  const before = (await bot.threads()).length
  const { card, button } = await chat.button("New thread")
  const tap = async () => toastOf(await bot.feishu.deliver(bot.feishu.clickEvent(chat.user, card, button))).type
  expect([await tap(), await tap()]).toEqual(["info", "warning"])
  await chat.next("Started thread")
  await chat.ask("/help", { expect: "this list" })
  expect(await bot.threads()).toHaveLength(before + 1)
  expect(bot.model.prompts()).not.toContain("too late")
})

test("a click is answered while the chat's work is stuck, and then runs in its turn", async ({ bot, chat }) => {
  const [first] = [await startThread(chat), await startThread(chat)]
  await chat.ask("/threads")
  const [server] = await appServers(bot)
  process.kill(-server!, "SIGSTOP")
  const resume = () => void process.kill(-server!, "SIGCONT")
  onTestFinished(resume)
  const before = chat.replies.length
  await chat.send("/new")
  expect(toastOf(await chat.click(`Take over ${first}`))).toEqual({ type: "info", content: "Got it." })
  expect(chat.replies).toHaveLength(before)

  resume()
  await chat.next(`now writes to ${first}`)
  expect(chat.replies[before]!.text).toContain("Started thread")
  expect(await bot.thread(first!)).toMatchObject({ boundTo: [chat.surface] })
})

test("a message that joins a turn is sent once, though the database fails to note it at first", async ({
  bot,
  chat,
}) => {
  await startThread(chat)
  const held = bot.model.hold("long work")
  await chat.send("long work")
  await bot.model.request("long work")
  const database = new Sqlite(join(bot.allyHome, "ally.db"))
  onTestFinished(() => void database.exec("DROP TRIGGER full_disk").close())
  database.exec(`
    CREATE TRIGGER full_disk BEFORE INSERT ON awaited_turns
    WHEN unixepoch('subsec') * 1000 < (SELECT max(received_at) + 900 FROM feishu_inbox)
    BEGIN SELECT RAISE(ABORT, 'database or disk is full'); END`)
  await chat.ask("mind the gap", { expect: "Added to the running turn" })
  held.release()
  await chat.next("echo: mind the gap")
  const { body } = await bot.model.request("mind the gap")
  expect(JSON.stringify(body).match(/mind the gap/g)).toHaveLength(1)
})

test("a Stop button stops its own turn, though the chat has moved to another thread", async ({ bot, chat }) => {
  const old = await startThread(chat)
  bot.model.hold("old work")
  await chat.send("old work")
  const { card, button } = await chat.button("Stop")
  await startThread(chat)
  const newer = bot.model.hold("new work")
  await chat.send("new work")
  await bot.model.request("new work")

  await bot.feishu.deliver(bot.feishu.clickEvent(chat.user, card, button))
  expect((await chat.next("was stopped")).text).toContain(old)
  newer.release()
  await chat.next("echo: new work")
})

test("/attach gives a handle, binds nothing, and shows a group no title", async ({ bot, chat, group }) => {
  expect(await chat.ask("/attach")).toContain("already has a handle")
  for (const prompt of ["loose one", "loose two"]) await bot.codexExec(prompt, { home: bot.assistantHome })
  expect(await group.ask("/attach")).not.toContain("loose")
  expect(await chat.ask("/attach nonsense")).toContain("nonsense")
  await chat.ask("/attach")
  await chat.click("loose one")
  const handle = /\/takeover (\w+) {2}loose one/.exec((await chat.next("Attached")).text)![1]!
  expect(await bot.thread(handle)).toMatchObject({ attached: true, owner: "terminal", boundTo: [] })
  expect(await group.ask("/attach")).toMatch(/Attached[^]*title hidden/)
})

test("/watch tells of a terminal's turn and approval, and changes nothing until Take over", async ({
  bot,
  chat,
  group,
}) => {
  const own = await startThread(chat)
  const handle = await bot.newThread()
  await group.ask("/watch")
  await group.click(`Watch ${handle}`)
  await group.next(`Watching ${handle}`)
  await chat.ask(`/watch ${handle.toUpperCase()}`)
  expect(await chat.ask("/status")).toContain(`Watching: ${handle}`)

  const terminal = bot.allyTerminal(["continue", "--thread", handle])
  await terminal.waitFor("scripted")
  await terminal.submit("at my desk")
  expect((await chat.next("finished in the terminal")).text).toContain("echo: at my desk")
  expect((await group.next("finished in the terminal")).text).not.toContain("at my desk")
  await group.click("Stop watching")
  await group.next("No longer watching")

  bot.model.askToRun("needs leave", "touch watched.txt")
  await terminal.submit("needs leave")
  await chat.next("waiting for an approval")
  expect(await chat.ask("/approve")).toContain("Nothing")
  expect(await bot.thread(handle)).toMatchObject({ owner: "terminal", boundTo: [] })
  expect(await bot.thread(own)).toMatchObject({ boundTo: [chat.surface] })

  await chat.click(`Take over ${handle}`)
  await chat.click("Approve")
  await chat.next(/^\[\w+\]\s+echo: needs leave/)
  expect(existsSync(join(bot.workspace, "watched.txt"))).toBe(true)
  expect(await chat.ask("/unwatch")).toContain(handle)
  expect(chat.replies.filter(({ text }) => text.includes("A turn finished"))).toHaveLength(1)
  expect(group.replies.at(-1)!.text).toContain("No longer watching")
  await terminal.kill()
})

test("a watch tells nothing to someone who is no longer allowed", async ({ bot, chat, group }) => {
  const leaver = bot.feishu.privateChat("ou_leaver")
  await bot.json(["feishu", "allow", "ou_leaver", "--yes"])
  const handle = await startThread(group)
  for (const watcher of [leaver, chat]) await watcher.ask(`/watch ${handle}`)
  await bot.json(["feishu", "deny", "ou_leaver"])
  await group.send("a secret")
  await chat.next("echo: a secret")
  await chat.ask("/status")
  expect(leaver.replies).toHaveLength(1)
})

test("a guest works only in groups, only on threads that the group has held, and approves nothing", async ({
  bot,
  chat,
  group,
}) => {
  await bot.json(["feishu", "allow", "ou_guest", "--guest", "--yes"])
  const guest = { from: "ou_guest" }
  const hidden = await startThread(chat)
  const alone = bot.feishu.privateChat("ou_guest")
  await alone.send("in private")
  expect(await group.ask("start one", guest)).toContain("A guest")

  const handle = await startThread(group)
  await group.ask(`/watch ${hidden}`)
  await group.ask("/threads")
  await group.click(`Take over ${hidden}`, "ou_guest")
  await group.next("No thread has the handle")
  for (const command of ["/new", "/attach", "/attach all", `/takeover ${handle} force`]) {
    expect(await group.ask(command, guest)).toContain("A guest")
  }
  for (const command of ["/archive", "/watch"]) {
    expect(await group.ask(`${command} ${hidden}`, guest)).toContain("No thread has the handle")
  }
  for (const command of ["/threads", "/status", "/unwatch"])
    expect(await group.ask(command, guest)).not.toContain(hidden)

  bot.model.askToRun("from a guest", "touch guest.txt")
  await group.ask("from a guest", { ...guest, expect: "touch guest.txt" })
  expect(await group.ask("/approve", guest)).toContain("A guest")
  expect(toastOf(await group.click("Approve", "ou_guest")).type).toBe("warning")
  await group.ask("/deny", { expect: "echo: from a guest" })

  expect(existsSync(join(bot.workspace, "guest.txt"))).toBe(false)
  expect(await bot.thread(hidden)).toMatchObject({ owner: chat.surface, archived: false })
  expect(alone.replies).toEqual([])
  expect(bot.model.prompts().filter((prompt) => /in private|start one/.test(prompt))).toEqual([])
})
