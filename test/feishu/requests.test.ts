import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect } from "vitest"
import { sharedBot, startThread, toastOf } from "./sharedBot.ts"

const test = sharedBot(({ assistantHome }) => {
  const config = join(assistantHome, "config.toml")
  writeFileSync(config, readFileSync(config, "utf8").replace("[features]", "$&\nrequest_permissions_tool = true"))
})

test("under an on-request policy the chat is asked, and /approve and /deny work with no click", async ({
  bot,
  chat,
}) => {
  for (const [answer, runs, outcome] of [
    ["deny", false, "Denied."],
    ["approve", true, "Approved."],
  ] as const) {
    bot.model.askToRun(`try ${answer}`, `touch ${answer}.txt`)
    await chat.send(`try ${answer}`)
    const card = await chat.next(`touch ${answer}.txt`)
    expect(card.buttons.map(({ label }) => label)).toEqual(["Approve", "Deny"])
    expect(await chat.ask("/approve", { writtenAt: Date.now() - 5 * 60_000 })).toContain("Nothing was waiting")
    expect(await chat.ask("/answer yes")).toContain("not an answer")
    expect(existsSync(join(bot.workspace, `${answer}.txt`))).toBe(false)
    await chat.ask(`/${answer}`, { expect: `echo: try ${answer}` })
    expect(existsSync(join(bot.workspace, `${answer}.txt`))).toBe(runs)
    await bot.feishu.until(() => card.buttons.length === 0)
    expect(card.text).toContain(outcome)
  }
  expect(await chat.ask("/approve", { expect: "Nothing" })).toContain("waiting")
})

test("a file change is shown before it is made, whole even when no card can hold it", async ({ bot, chat }) => {
  const file = join(bot.workspace, "note.txt")
  const rows = Array.from({ length: 1200 }, (_, index) => `第 ${index} 行 of the note`)
  bot.model.askToWrite("write the note", "note.txt", rows.join("\n"))
  await chat.send("write the note")
  await chat.button("Approve")
  const shown = chat.replies.flatMap(({ text }) => text.split("\n"))
  expect(shown).toContain(`Add ${file}`)
  expect(shown.filter((line) => line.endsWith("of the note"))).toEqual(rows)
  expect(existsSync(file)).toBe(false)
  await chat.click("Approve")
  await chat.next("echo: write the note")
  expect(existsSync(file)).toBe(true)
})

test("a moved file is named once, without Codex's English note under its diff", async ({ bot, chat }) => {
  const [from, to] = [join(bot.workspace, "old.txt"), join(bot.workspace, "new.txt")]
  writeFileSync(from, "one\n")
  const patch = "*** Begin Patch\n*** Update File: old.txt\n*** Move to: new.txt\n@@\n-one\n+two\n*** End Patch"
  const call = { tool: "exec_command", args: { cmd: `apply_patch <<'PATCH'\n${patch}\nPATCH` } }
  bot.model.script("move the file", ({ toolOutput }) => (toolOutput === undefined ? call : { text: "left alone" }))
  await chat.send("move the file")
  const { text } = await chat.next(`${from} → ${to}`)
  await chat.ask("/deny", { expect: "left alone" })
  expect(text).toContain("-one\n+two")
  expect(text).not.toContain("Moved to")
})

test("a stranger's click and a second click do nothing, even to a later request", async ({ bot, chat, group }) => {
  const log = join(bot.workspace, "clicks.txt")
  bot.model.askToRun("first click", `echo first >> ${log}`)
  await group.send("first click")
  const stranger = await group.click("Approve", "ou_stranger")
  expect(toastOf(stranger).content).toContain("may not")
  const { card, button } = await group.button("Approve")
  const forwarded = bot.feishu.clickEvent(chat.user, { ...card, chatId: chat.chatId }, button)
  expect(toastOf(await bot.feishu.deliver(forwarded)).type).toBe("warning")
  expect(await group.ask("/status")).toContain("waiting")

  await Promise.all([stranger.again(group.user), stranger.again(group.user)])
  await group.next("echo: first click")
  await bot.feishu.until(() => card.buttons.length === 0)

  bot.model.askToRun("second click", `echo second >> ${log}`)
  await group.ask("second click", { expect: "echo second" })
  expect(toastOf(await stranger.again(group.user)).content).toContain("no longer")
  await group.click("Deny")
  await group.next("echo: second click")
  expect(readFileSync(log, "utf8")).toBe("first\n")
})

test("T20 a takeover closes the card, whose click then does nothing, and asks the new owner", async ({
  bot,
  chat,
  group,
}) => {
  const handle = await startThread(chat)
  bot.model.askToRun("moves on", "touch moved.txt")
  await chat.send("moves on")
  const { card, button } = await chat.button("Approve")
  await group.ask(`/takeover ${handle}`)
  await bot.feishu.deliver(bot.feishu.clickEvent(chat.user, card, button))
  await bot.feishu.until(() => card.buttons.length === 0)
  expect(card.text).toContain("taken over")
  await group.click("Deny")
  await group.next("echo: moves on")
  expect(existsSync(join(bot.workspace, "moved.txt"))).toBe(false)
})

test("with two threads waiting, /approve must name one, and a button answers its own", async ({ bot, chat }) => {
  const handles: Array<string> = []
  for (const name of ["left", "right"]) {
    handles.push(await startThread(chat))
    bot.model.askToRun(`wait ${name}`, `touch ${name}.txt`)
    await chat.ask(`wait ${name}`, { expect: `touch ${name}.txt` })
  }
  const refusal = await chat.ask("/approve")
  for (const handle of handles) expect(refusal).toContain(`/approve ${handle}`)

  const older = chat.replies.find(({ text }) => text.includes("touch left.txt"))!
  await bot.feishu.deliver(bot.feishu.clickEvent(chat.user, older, older.buttons[0]!))
  await chat.next("echo: wait left")
  await chat.ask(`/deny ${handles[1]}`, { expect: "echo: wait right" })
  expect(["left.txt", "right.txt"].map((name) => existsSync(join(bot.workspace, name)))).toEqual([true, false])
})

test("a question is answered by a button, a number or own words, and never by a plain message", async ({
  bot,
  chat,
}) => {
  bot.model.askQuestion("ask me", "Which database?", ["SQLite", "Postgres 17"])
  await chat.send("ask me to click")
  const { card } = await chat.click("Postgres 17")
  expect(await bot.model.toolOutput("ask me to click")).toContain("Postgres 17")
  await chat.next("echo: ask me to click")
  await bot.feishu.until(() => card.text.includes("Answered: Postgres 17") && card.buttons.length === 0)

  for (const [typed, given] of [
    ["１", "SQLite"],
    ["都不要，用 CSV", "都不要，用 CSV"],
  ]) {
    await chat.ask(`ask me for ${typed}`, { expect: "1. SQLite" })
    expect(await chat.ask("/approve")).toContain("/answer")
    await chat.ask(`/answer ${typed}`, { expect: `] Answered: ${given}` })
    expect(await bot.model.toolOutput(`ask me for ${typed}`)).toContain(given)
    await chat.next(`echo: ask me for ${typed}`)
  }

  await chat.ask("ask me again", { expect: "1. SQLite" })
  expect(await chat.ask("hurry up")).toContain("after its request is answered")
  await chat.click("Skip")
  await chat.next("echo: hurry up")
})

test("a kind of request that a chat cannot show is declined, and the turn goes on", async ({ bot, chat, group }) => {
  await group.ask(`/watch ${await startThread(chat)}`)
  const ask = { tool: "request_permissions", args: { reason: "To fetch", permissions: { network: { enabled: true } } } }
  bot.model.script("go online", ({ toolOutput }) => (toolOutput === undefined ? ask : { text: "stayed offline" }))
  const told = await chat.ask("go online", { expect: "told no" })
  expect(told).toContain("“To fetch”")
  expect(told).not.toContain("requestApproval")
  await chat.next("stayed offline")
  expect((await group.next()).text).toContain("A turn finished")
})

test("several questions in one request are asked in turn, and answered together", async ({ bot, chat }) => {
  const options = ["Red", "Blue"].map((label) => ({ label, description: `Paint it ${label}` }))
  const questions = ["door", "roof"].map((id) => ({ id, header: id, question: `What colour is the ${id}?`, options }))
  const ask = { tool: "request_user_input", args: { questions } }
  bot.model.script("paint", ({ toolOutput }) => (toolOutput === undefined ? ask : { text: "painted" }))
  await chat.send("paint")
  const first = await chat.click("Red")
  await chat.next("the roof?")
  await first.again()
  await chat.ask("/answer blue", { expect: "painted" })
  const { answers } = JSON.parse(await bot.model.toolOutput("paint"))
  expect(answers).toEqual({ door: { answers: ["Red"] }, roof: { answers: ["Blue"] } })
})

test("a card closes when its turn is stopped, and when the host crashes", async ({ bot, chat }) => {
  bot.model.askToRun("never run", "touch never.txt")
  const crash = async () => {
    await bot.killHost()
    await bot.startHost()
  }
  for (const end of [() => chat.ask("/stop", { expect: "stopped" }), crash]) {
    await chat.send("never run")
    const { card, button } = await chat.button("Approve")
    await end()
    await bot.feishu.until(() => card.buttons.length === 0)
    expect(card.text).toMatch(/touch never.txt[^]*no longer waits/)
    expect(toastOf(await bot.feishu.deliver(bot.feishu.clickEvent(chat.user, card, button))).type).toBe("warning")
  }
  expect(existsSync(join(bot.workspace, "never.txt"))).toBe(false)
})
