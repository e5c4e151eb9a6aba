import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { findWriter } from "../../src/codex/writerLock.ts"
import { ThreadId } from "../../src/domain/ids.ts"
import { expect } from "vitest"
import { PHONE, scriptBytes, seriousFaults } from "../support/browser.ts"
import { eventually } from "../support/eventually.ts"
import { composer, newThread, press, say, sees, sharedDesk } from "./desk.ts"

// The tests share one assistant, which the first needs without threads and the last but one gives a workspace.
const test = sharedDesk()

const rows = (page) => page.getByRole("main").getByRole("listitem")

test("Continue Thread goes straight to the only thread, and asks among several", async ({ bot, visit }) => {
  const page = await visit("/")
  await sees(page, "No threads yet")
  expect(page.url()).toMatch(/\/assistants\/shop$/)
  const first = await bot.newThread("--title", "The first")
  await sees(page, "The first")
  await press(page, "Continue Thread")
  await composer(page).waitFor()
  expect(await bot.thread(first)).toMatchObject({ owner: "desk", boundTo: ["desk"] })

  const second = await bot.newThread("--title", "The second")
  await page.goBack()
  await sees(page, "The second")
  await press(page, "Continue Thread")
  await page.getByRole("dialog").getByText("The first").waitFor()
  await page.keyboard.press("Escape")
  await page.locator("dialog").waitFor({ state: "detached" })
  await page.keyboard.press("Enter")
  await page.getByRole("dialog").getByText("The first").waitFor()
  expect(await seriousFaults(page)).toEqual([])
  expect(await bot.thread(second)).toMatchObject({ owner: "terminal", boundTo: [] })
  await page.getByRole("dialog").getByText("The second").click()
  await composer(page).waitFor()
  expect(await bot.thread(second)).toMatchObject({ owner: "desk", boundTo: ["desk"] })
  await (await visit("/")).waitForURL(`**/threads/${second}`)
})

test("T17 the terminal, Feishu and the desk list the same rows", async ({ bot, chat, visit }) => {
  const page = await visit("/assistants/shop")
  await chat.ask("begun in the chat", { expect: "echo: begun in the chat" })
  await bot.json(["archive", await bot.newThread("--title", "Put away")])
  await bot.codexExec("begun by hand", { home: bot.assistantHome })
  await press(page, "Attach Existing Thread")
  await page.getByRole("dialog").getByText("begun by hand").click()
  await sees(page, "echo: begun by hand")
  await page.goBack()

  const { threads } = await bot.json(["threads"])
  const card = await chat.ask("/threads")
  const nameOf = (surface) => ({ terminal: "Terminal", desk: "Desk" })[surface] ?? `Feishu …${surface.slice(-6)}`
  await eventually(async () => {
    expect(await rows(page).locator(".handle").allInnerTexts()).toEqual(threads.map(({ handle }) => handle))
  })
  expect([...card.matchAll(/^(\w{4,6}) {2}(.*)/gm)].map((row) => row.slice(1))).toEqual(
    threads.map(({ handle, title }) => [handle, title]),
  )
  for (const [index, thread] of threads.entries()) {
    const row = rows(page).nth(index)
    const text = await row.innerText()
    expect(text).toContain(thread.title)
    expect(text).toContain(`Owner: ${nameOf(thread.owner)}`)
    expect(/Bound to (.*)/.exec(text)?.[1] ?? "").toBe(thread.boundTo.map(nameOf).join(", "))
    expect([text.includes("Attached"), text.includes("Default")]).toEqual([thread.attached, thread.default])
    expect(await row.locator("time").getAttribute("datetime")).toBe(thread.lastActiveAt)
  }
  await page.getByLabel("Show archived").click()
  await sees(page, "Put away")
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme })
    expect(await seriousFaults(page)).toEqual([])
  }
})

test("a thread goes from the terminal to the desk to Feishu, with one writer", async ({ bot, chat, visit }) => {
  const handle = await bot.newThread()
  const terminal = bot.allyTerminal(["continue", "--thread", handle])
  await terminal.waitFor(/scripted/)
  const page = await visit(`/threads/${handle.toUpperCase()}`)
  await sees(page, "Nothing has been said yet")
  await terminal.submit("from the terminal")
  await sees(page, "echo: from the terminal")
  expect(await composer(page).count()).toBe(0)
  expect(await bot.thread(handle)).toMatchObject({ owner: "terminal", boundTo: [] })

  await press(page, "Take over")
  await say(page, "from the desk")
  await sees(page, "echo: from the desk")
  await chat.ask(`/takeover ${handle}`)
  await chat.ask("from the phone", { expect: "echo: from the phone" })
  await sees(page, "echo: from the phone")
  await sees(page, /Feishu .* holds this thread/)
  expect(await composer(page).count()).toBe(0)
  expect(await bot.model.request("from the phone")).toMatchObject({
    userTexts: ["from the terminal", "from the desk", "from the phone"],
    assistantTexts: ["echo: from the terminal", "echo: from the desk"],
  })
  await terminal.kill()
})

test("a terminal's answer streams to a desk that looks on, which leaves the thread free afterwards", async ({
  bot,
  visit,
}) => {
  const handle = await bot.newThread()
  const terminal = bot.allyTerminal(["continue", "--thread", handle])
  await terminal.waitFor(/scripted/)
  const page = await visit(`/threads/${handle}`)
  await sees(page, "Nothing has been said yet")
  let begin, finish
  const [begun, more] = [new Promise((resolve) => (begin = resolve)), new Promise((resolve) => (finish = resolve))]
  bot.model.script("go slowly", () => begun.then(() => ({ text: "The first half", more })))
  await terminal.submit("go slowly")
  await sees(page, "Thinking")
  begin()
  await sees(page, /^The first half$/)
  finish(" and the second")
  await sees(page, "The first half and the second")

  await terminal.kill()
  const id = ThreadId.make((await bot.model.request("go slowly")).body.prompt_cache_key)
  await eventually(async () => Option.isNone(await Effect.runPromise(findWriter(bot.assistantHome, id))))
})

test("T22 a Codex outside Ally is ended only after a confirmation", async ({ bot, visit }) => {
  const id = await bot.codexExec("held elsewhere", { home: bot.assistantHome })
  const { handle } = await bot.json(["attach", "--thread", id])
  const own = bot.codexTerminal(["resume", "--no-daemon", id], bot.assistantHome)
  await own.waitFor("echo: held elsewhere")
  await own.submit("on its own server")
  const page = await visit(`/threads/${handle}`)
  await sees(page, "echo: on its own server")
  await press(page, "Take over")
  await sees(page, "open in a Codex outside Ally")
  await press(page, "Cancel")
  expect((await bot.thread(handle)).owner).toBe("terminal")
  await press(page, "Take over")
  await press(page, "End it and take over")
  await own.exited
  await say(page, "now at the desk")
  expect((await bot.model.request("now at the desk")).userTexts).toHaveLength(3)
})

test("a thread is renamed, archived and brought back, and gives its command", async ({ bot, visit }) => {
  const { page, handle } = await newThread(visit, { permissions: ["clipboard-read", "clipboard-write"] })
  await press(page, "Rename")
  await page.getByLabel("Title").fill(" ")
  await press(page, "Save")
  await sees(page, "A title needs 1 to 120 characters")
  await page.getByLabel("Title").fill("结账 <b>流程</b>")
  await press(page, "Save")
  await page.getByRole("heading", { name: "结账 <b>流程</b>" }).waitFor()

  await press(page, "Continue in the terminal")
  await press(page, "Copy")
  expect(await page.evaluate("navigator.clipboard.readText()")).toBe(
    `ally continue --assistant shop --thread ${handle}`,
  )
  await page.keyboard.press("Escape")
  await press(page, "Archive")
  await press(page.getByRole("dialog"), "Archive")
  await sees(page, "This thread is archived")
  expect(await bot.thread(handle)).toMatchObject({ title: "结账 <b>流程</b>", archived: true, owner: "desk" })
  await press(page, "Unarchive")
  await composer(page).waitFor()
  await sees(await visit("/threads/zzzz"), 'No thread has the handle "zzzz"')
})

test("a change sends only its own row, and Back returns to the same filter and place", async ({ bot, visit }) => {
  const handle = await bot.newThread("--title", "The title before")
  const page = await visit("/assistants/shop", { viewport: { ...PHONE, height: 420 } })
  await sees(page, "The title before")
  const answer = page.waitForResponse(
    async (response) =>
      response.url().includes("/threads?") && (await response.text()).includes("The title after it was renamed"),
  )
  await bot.json(["rename", handle, "The title after it was renamed"])
  expect((await (await answer).json()).placed).toMatchObject([[0, { handle }]])
  await sees(page, "The title after it was renamed")
  const title = rows(page).locator(".title").first()
  expect(await title.evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0)

  await page.getByRole("searchbox").fill("the")
  const last = rows(page).last().getByRole("link")
  await last.scrollIntoViewIfNeeded()
  const offset = () =>
    page
      .getByRole("main")
      .getByRole("list")
      .evaluate((list) => list.scrollTop)
  const before = await offset()
  expect(before).toBeGreaterThan(0)
  await last.press("Enter")
  await page.getByRole("region", { name: "Conversation" }).waitFor()
  await page.goBack()
  expect(await page.getByRole("searchbox").inputValue()).toBe("the")
  expect(await offset()).toBe(before)
})

test("with several workspaces, New Thread asks which", async ({ bot, visit }) => {
  await bot.json(["assistant", "add-workspace", "shop", bot.otherWorkspace])
  const page = await visit("/assistants/shop")
  await press(page, "New Thread")
  await page.getByRole("dialog").getByText(bot.otherWorkspace).click()
  await composer(page).waitFor()
  expect(await bot.thread(page.url().split("/").at(-1))).toMatchObject({ workspace: bot.otherWorkspace, owner: "desk" })
})

test("the first screen needs at most 200 KB of gzipped script", async ({ bot, visit }) => {
  const used = await bot.json(["attach", "--thread", await bot.codexExec("light", { home: bot.assistantHome })])
  const screens = {
    "/assistants/shop": "New Thread",
    [`/threads/${await bot.newThread()}`]: "Nothing has been said",
    [`/threads/${used.handle}`]: "echo: light",
  }
  for (const [path, ready] of Object.entries(screens)) {
    const page = await visit("/none")
    await sees(page, "shop")
    // Markdown and the virtual list come after the turns are readable.
    if (path.endsWith(used.handle)) await page.route(/(RenderedMarkdown|VirtualTurns|index)-[^/]*\.js$/, () => {})
    await page.goto(new URL(path, page.url()).href, { waitUntil: "commit" })
    await sees(page, ready)
    const bytes = await scriptBytes(page)
    expect(bytes).toBeGreaterThan(0)
    expect(bytes, path).toBeLessThanOrEqual(200_000)
  }
})
