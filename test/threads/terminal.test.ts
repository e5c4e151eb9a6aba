import { existsSync, mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect } from "vitest"
import { test } from "../support/fixtures.ts"
import { eventually } from "../support/world.ts"

const READY = /scripted/

test("T01 ally new prints the handle, then opens the terminal UI in the assistant's home and workspace", async ({
  world,
}) => {
  const terminal = world.allyTerminal(["new"])
  await terminal.waitFor(READY)
  await terminal.submit("first words")
  await terminal.waitFor("echo: first words")

  const [thread] = (await world.json(["threads"])).threads
  expect(thread).toMatchObject({ workspace: world.workspace, owner: "terminal", attached: false, default: true })
  expect(thread.handle).toMatch(/^[a-z2-9]{4,6}$/)
  expect(terminal.screen()).toContain(thread.handle)
  expect(JSON.stringify((await world.model.request("first words")).body)).toContain(world.workspace)
  expect(existsSync(join(world.codexHome, "sessions"))).toBe(false)
  await eventually(async () => expect((await world.json(["threads"])).threads[0].title).toBe("Scripted thread"))
})

test("T02 a thread left before any prompt still opens after the host is killed", async ({ world }) => {
  const first = world.allyTerminal(["new"])
  await first.waitFor(READY)
  await first.submit("/quit")
  expect(await first.exited).toBe(0)
  await world.killHost()

  const second = world.allyTerminal(["continue"])
  await second.waitFor(READY)
  await second.submit("still here")
  await second.waitFor("echo: still here")
  expect((await world.json(["threads"])).threads).toHaveLength(1)
})

test("T05 T06 T07 T08 a thread goes to the chat and back, with one writer at every moment", async ({ bot }) => {
  const { chat, model } = bot
  const left = bot.allyTerminal(["new"])
  await left.waitFor(READY)
  await left.submit("from the terminal")
  await left.waitFor("echo: from the terminal")
  const [{ handle }] = await bot.threads()

  const reply = await chat.ask("/takeover")
  expect(reply).toContain(handle)
  expect(reply).toContain("echo: from the terminal")
  await chat.ask("from the phone", { expect: "echo: from the phone" })
  expect(await model.request("from the phone")).toMatchObject({
    userTexts: ["from the terminal", "from the phone"],
    assistantTexts: ["echo: from the terminal"],
  })

  await left.waitFor("echo: from the phone")
  await left.submit("stale prompt")
  await left.waitFor(`--thread ${handle}`)

  const back = bot.allyTerminal(["continue"])
  await back.waitFor("echo: from the phone")
  await back.submit("back at the desk")
  await back.waitFor("echo: back at the desk")
  expect((await model.request("back at the desk")).userTexts).toEqual([
    "from the terminal",
    "from the phone",
    "back at the desk",
  ])

  const refusal = await chat.ask("stale message")
  expect(refusal).toContain(`/takeover ${handle}`)
  expect(refusal).toContain("/new")
  expect(await bot.thread(handle)).toMatchObject({ owner: "terminal", boundTo: [chat.surface] })
  expect(model.prompts()).toEqual(["from the terminal", "from the phone", "back at the desk"])
})

test("T06 a terminal left open can neither steer, interrupt nor approve the chat's turn", async ({ bot }) => {
  const { chat, model } = bot
  const left = bot.allyTerminal(["new"])
  await left.waitFor(READY)
  await chat.ask("/takeover")

  const slow = model.hold("slow work")
  await chat.send("slow work")
  await left.waitFor(/esc to interrupt/)
  left.press("escape")
  // The UI files a refused interrupt under its warnings.
  await left.waitFor("3 warnings")
  await left.submit("stale steer")
  await left.waitFor("only follows it")
  slow.release("finished whole")
  await chat.next("finished whole")

  const made = join(bot.workspace, "made")
  model.askToRun("needs leave", `touch ${made}`)
  await chat.ask("needs leave", { expect: "/approve" })
  left.type("y")
  await chat.ask("/deny")
  await left.waitFor("echo: needs leave")
  expect(left.screen()).not.toContain("Would you like to run")
  expect(existsSync(made)).toBe(false)
  expect(model.prompts()).toEqual(["slow work", "needs leave"])
})

test("T20 approvals that wait in the terminal move to the chat, and the terminal's dialog closes", async ({ bot }) => {
  const { chat, model } = bot
  model.askToWrite("write it", "note.txt", "exact words")
  const terminal = bot.allyTerminal(["new"])
  await terminal.waitFor(READY)
  await terminal.submit("write it")
  await terminal.waitFor("Would you like to make")

  await chat.send("/takeover")
  const asked = await chat.next("/approve")
  expect(asked.text).toContain("note.txt")
  expect(asked.text).toContain("exact words")
  await eventually(() => !terminal.screen().includes("Would you like to make"))
  await chat.send("/approve")
  await chat.next("echo: write it")
  expect(existsSync(join(bot.workspace, "note.txt"))).toBe(true)
})

test("T20 an approval that waits in the chat moves to the terminal, and the answer reaches both", async ({ bot }) => {
  const { chat, model } = bot
  const made = join(bot.workspace, "made")
  model.askToRun("needs leave", `touch ${made}`)
  await chat.ask("needs leave", { expect: "/approve" })

  const terminal = bot.allyTerminal(["continue"])
  await terminal.waitFor("Would you like to run")
  await chat.ask("/approve")
  expect(existsSync(made)).toBe(false)
  terminal.type("y")
  await terminal.waitFor("echo: needs leave")
  await chat.next("echo: needs leave")
  expect(existsSync(made)).toBe(true)
})

test("T21 a terminal that reconnects after a crash gains no ownership", async ({ bot }) => {
  const left = bot.allyTerminal(["new"])
  await left.waitFor(READY)
  await bot.chat.ask("/takeover")
  const before = await bot.threads()

  await bot.killHost()
  await bot.startHost()
  expect(await bot.threads()).toMatchObject(before.map(({ handle, owner, boundTo }) => ({ handle, owner, boundTo })))
  await bot.chat.ask("after the crash", { expect: "echo: after the crash" })
  await left.waitFor("echo: after the crash")
  await left.submit("stale prompt")
  await left.waitFor("only follows it")
  expect(bot.model.prompts()).toEqual(["after the crash"])
})

test("T22 a terminal with its own server holds the thread until it is forced", async ({ bot }) => {
  const id = await bot.codexExec("begun by hand", { home: bot.assistantHome })
  const { handle } = await bot.json(["attach", "--thread", id])
  const own = bot.codexTerminal(["resume", "--no-daemon", id], bot.assistantHome)
  await own.waitFor("echo: begun by hand")
  await own.submit("on its own server")
  await own.waitFor("echo: on its own server")

  expect(await bot.chat.ask("/takeover")).toContain(`/takeover ${handle} force`)
  expect(await bot.failure(["continue", "--no-open"])).toMatchObject({ code: "HeldByAnotherProcess", handle })
  expect(await bot.thread(handle)).toMatchObject({ owner: "terminal", boundTo: [] })

  expect(await bot.chat.ask(`/takeover ${handle} force`)).toContain("echo: on its own server")
  await own.exited
  await bot.chat.ask("now here", { expect: "echo: now here" })
  expect((await bot.model.request("now here")).userTexts).toEqual(["begun by hand", "on its own server", "now here"])
})

test("a bare codex in the assistant's home goes through the relay too", async ({ bot }) => {
  const id = await bot.codexExec("begun by hand", { home: bot.assistantHome })
  await bot.json(["attach", "--last"])
  await bot.chat.ask("/takeover")
  const bare = bot.codexTerminal(["resume", id], bot.assistantHome)
  await bare.waitFor("echo: begun by hand")
  await bare.submit("stale prompt")
  await bare.waitFor("only follows it")
  expect(bot.model.prompts()).toEqual(["begun by hand"])
})

test("Codex's own /new stays in the thread's workspace, and lists say that it is unattached", async ({ world }) => {
  await world.json(["assistant", "add", "shop", "--workspace", world.workspace])
  await world.json(["assistant", "add-workspace", "shop", world.otherWorkspace])
  const terminal = world.allyTerminal(["new"], { cwd: world.otherWorkspace })
  await terminal.waitFor(READY)
  await terminal.submit("one")
  await terminal.waitFor(/· Scripted thread/)
  await terminal.waitFor("Worked for")
  await terminal.submit("/new")
  await eventually(() => !terminal.screen().includes("echo: one") && terminal.screen().includes("for shortcuts"))
  await terminal.submit("two")
  // Enter does nothing until the new thread has loaded.
  await eventually(() => (terminal.press("enter"), terminal.screen().includes("echo: two")))

  expect((await world.ally(["threads"])).stdout).toContain("ally attach")
  expect(await world.json(["attach", "--last"])).toMatchObject({ workspace: world.otherWorkspace })
})

test("commands see the PATH of the terminal that opened the thread, not the host's", async ({ bot }) => {
  const tools = join(bot.root, "tools")
  mkdirSync(tools)
  writeFileSync(join(tools, "only-here"), "#!/bin/sh\necho found-the-tool\n", { mode: 0o755 })
  bot.model.askToRun("use the tool", "only-here")
  await bot.chat.ask("begun in the chat", { expect: "echo:" })

  const terminal = bot.allyTerminal(["continue"], { env: { PATH: `${tools}:${bot.env.PATH}` } })
  await terminal.waitFor("echo: begun in the chat")
  await terminal.submit("use the tool")
  await terminal.waitFor("Would you like to run")
  terminal.type("y")
  expect(await bot.model.toolOutput("use the tool")).toContain("found-the-tool")
})
