import { existsSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect } from "vitest"
import { seriousFaults } from "../support/browser.ts"
import { eventually } from "../support/eventually.ts"
import { appServers } from "../support/world.ts"
import { composer, newThread, press, say, sees, sharedDesk } from "./desk.ts"

const test = sharedDesk()

test("approvals show exactly what would happen, and a question is answered", async ({ bot, visit }) => {
  const { page } = await newThread(visit)
  const request = page.getByRole("region", { name: /^Codex/ })
  bot.model.askToRun("run it", "touch ran.txt # \u202egnp.exe")
  await say(page, "run it")
  await sees(request, "touch ran.txt # \\u{202e}gnp.exe")
  await page.goBack()
  await page.getByText("Needs an answer").click()
  await request.getByRole("button", { name: "Approve" }).click({ trial: true })
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme })
    expect(await seriousFaults(page)).toEqual([])
  }
  expect(existsSync(join(bot.workspace, "ran.txt"))).toBe(false)
  await press(page, "Approve")
  await sees(page, "echo: run it")
  expect(existsSync(join(bot.workspace, "ran.txt"))).toBe(true)

  bot.model.askToWrite("write it", "note.txt", "第一行\nsecond")
  await say(page, "write it")
  expect(await request.locator("pre").textContent()).toBe("第一行\nsecond\n")
  await press(page, "Deny")
  await sees(page, "echo: write it")
  expect(existsSync(join(bot.workspace, "note.txt"))).toBe(false)

  writeFileSync(join(bot.workspace, "old.txt"), "kept\nbefore\n")
  const patch = "*** Update File: old.txt\n*** Move to: new.txt\n@@\n kept\n-before\n+after"
  bot.model.askToRun("move it", `apply_patch <<'PATCH'\n*** Begin Patch\n${patch}\n*** End Patch\nPATCH`)
  await say(page, "move it")
  await sees(request, /old\.txt → .*new\.txt/)
  expect(await request.locator("pre").textContent()).toBe("@@ -1,2 +1,2 @@\n kept\n-before\n+after\n")
  expect(await request.locator(".delete, .add").allTextContents()).toEqual(["-before\n", "+after\n"])
  await press(page, "Deny")
  await sees(page, "echo: move it")

  bot.model.askQuestion("ask me", "Which colour?", ["Red", "Blue"])
  await say(page, "ask me")
  await press(page, "Blue")
  expect(await bot.model.toolOutput("ask me")).toContain("Blue")
})

test("T20 a chat's approval cannot be answered at the desk until it takes over", async ({ bot, chat, visit }) => {
  bot.model.askToRun("moves here", "touch moved.txt")
  await chat.ask("moves here", { expect: "touch moved.txt" })
  const { handle } = (await bot.threads()).find(({ owner }) => owner === chat.surface)
  const page = await visit(`/threads/${handle}`)
  await sees(page, "Codex is waiting for an answer")
  expect(await page.getByRole("button", { name: "Approve" }).count()).toBe(0)
  await press(page, "Take over")
  await press(page, "Approve")
  await sees(page, "echo: moves here")
  await chat.next("echo: moves here")
  expect(existsSync(join(bot.workspace, "moved.txt"))).toBe(true)
})

test("a message of over a million characters is held back, and an answer of over 100,000 is plain text", async ({
  bot,
  visit,
}) => {
  const { page } = await newThread(visit)
  await composer(page).fill("a word ".repeat(142_858))
  await sees(page, "1,000,000 characters")
  expect(await page.getByRole("button", { name: "Send", exact: true }).isDisabled()).toBe(true)

  bot.model.answer("at length", `**not bold** ${"a word ".repeat(14_286)}`)
  await say(page, "at length")
  await sees(page, "**not bold**")
})

test("Enter during composition does not send, and a draft outlives a reload", async ({ bot, visit }) => {
  const { page } = await newThread(visit)
  await composer(page).fill("你好")
  await composer(page).dispatchEvent("keydown", { key: "Enter", keyCode: 13, isComposing: true })
  await composer(page).dispatchEvent("keydown", { key: "Enter", keyCode: 229 })
  await composer(page).press("Shift+Enter")
  await composer(page).pressSequentially("世界")
  await page.reload()
  await composer(page).press("Enter")
  await sees(page, "echo: 你好")
  expect((await bot.model.request("你好")).userTexts).toEqual(["你好\n世界"])
})

test("a send whose answer was lost keeps its draft, and is not doubled", async ({ bot, visit }) => {
  const { page } = await newThread(visit)
  await page.route("**/messages", async (route) => (await route.fetch(), route.abort()), { times: 1 })
  await composer(page).fill("only once")
  await press(page, "Send")
  await sees(page, "No answer came")
  await page.reload()
  expect(await composer(page).inputValue()).toBe("only once")
  await press(page, "Send")
  await eventually(async () => (await composer(page).inputValue()) === "")
  await sees(page, "echo: only once")
  await say(page, "and then")
  expect((await bot.model.request("and then")).userTexts).toEqual(["only once", "and then"])
})

test("a steer whose answer was lost is not doubled, though Codex's history lacks it", async ({ bot, visit }) => {
  const { page } = await newThread(visit)
  const held = bot.model.hold("long work")
  await say(page, "long work")
  await bot.model.request("long work")
  await page.route("**/messages", async (route) => (await route.fetch(), route.abort()), { times: 1 })
  await composer(page).fill("one steer")
  await press(page, "Send")
  await sees(page, "No answer came")
  await say(page, "one steer")
  held.release()
  await sees(page, "echo: one steer")
  expect((await bot.model.request("one steer")).userTexts).toEqual(["long work", "one steer"])
})

test("a second try after Codex has crashed warns once, and the third is sent", async ({ bot, visit }) => {
  const { page } = await newThread(visit)
  bot.model.hold("cut short")
  await say(page, "cut short")
  await bot.model.request("cut short")
  await page.route("**/messages", (route) => route.abort(), { times: 1 })
  await composer(page).fill("in doubt")
  await press(page, "Send")
  await sees(page, "No answer came")
  const [server] = await appServers(bot)
  process.kill(-server, "SIGKILL")
  await page.getByRole("button", { name: "Stop" }).waitFor({ state: "detached" })

  await press(page, "Send")
  await sees(page, "may not have run")
  await press(page, "Send")
  await sees(page, "echo: in doubt")
  expect((await bot.model.request("in doubt")).userTexts).toEqual(["cut short", "in doubt"])
})

test("an answer streams in, a turn is steered or stopped, and a failed one says so", async ({ bot, visit }) => {
  const { page } = await newThread(visit)
  let finish
  const more = new Promise<string>((resolve) => (finish = resolve))
  bot.model.script("go slowly", () => ({ text: "The first half", more }))
  await say(page, "go slowly")
  await sees(page, "The first half")
  finish(" and the second")
  await page.getByRole("button", { name: "Copy the answer" }).waitFor()

  bot.model.script("start over", () => ({ text: "Never finished", more: new Promise(() => {}) }))
  await say(page, "start over")
  await sees(page, "Never finished")
  await say(page, "and add tests")
  await sees(page, "echo: and add tests")
  await eventually(async () => {
    const turns = await page.getByRole("article").all()
    expect(await Promise.all(turns.map((turn) => turn.locator(".prompt p, .answer > div").allInnerTexts()))).toEqual([
      ["go slowly", "The first half and the second"],
      ["start over", "and add tests", "echo: and add tests"],
    ])
  })

  bot.model.hold("never ends")
  await say(page, "never ends")
  await bot.model.request("never ends")
  await press(page, "Stop")
  await sees(page, "This turn was stopped")
  bot.model.fail("goes wrong", "the quota is used up")
  await say(page, "goes wrong")
  await sees(page, "This turn failed. the quota is used up")
})

test("hostile Markdown stays text", async ({ bot, visit }) => {
  const { page } = await newThread(visit)
  const html = `<img src=x onerror="document.title='run'"><script>document.title='run'</script>`
  const links = "[press](javascript:document.title='run') ![pixel](https://images.invalid/p.png)"
  bot.model.answer("hostile", `${html}\n\n${links}\n\n\`\`\`js\nconst safe = true\n\`\`\``)
  await say(page, `hostile ${html}`)
  await page.locator(".hljs-keyword").waitFor()
  expect(await page.locator(".answer").innerText()).toContain(html)
  expect(await page.locator("main :is(img, script, [href^=javascript])").count()).toBe(0)
  expect(await page.title()).not.toBe("run")
})

test("history is paged backwards, with only the turns near the screen in the page", async ({ bot, chat, visit }) => {
  for (let turn = 1; turn <= 32; turn++) await chat.ask(`turn ${turn}.`, { expect: `echo: turn ${turn}.` })
  const { handle } = (await bot.threads()).find(({ owner }) => owner === chat.surface)
  const page = await visit(`/threads/${handle}`)
  await sees(page, "echo: turn 32.")
  await eventually(async () => {
    await page.getByRole("region", { name: "Conversation" }).press("Home")
    return page.getByText("echo: turn 1.").isVisible()
  })
  expect(await page.getByRole("article").count()).toBeLessThan(20)
  await press(page, "Go to the latest")
  await sees(page, "echo: turn 32.")
})

test("the end stays in sight when the page shifts by itself, and not once the reader scrolls", async ({
  bot,
  visit,
}) => {
  const { page } = await newThread(visit)
  bot.model.answer("at length", "A line.\n\n".repeat(60))
  await say(page, "at length")
  await page.getByRole("button", { name: "Copy the answer" }).waitFor()
  const conversation = page.getByRole("region", { name: "Conversation" })
  const belowSight = () => conversation.evaluate((box) => box.scrollHeight - box.scrollTop - box.clientHeight)
  await eventually(async () => (await belowSight()) < 2)
  // As when a stored turn replaces the one that streamed in.
  await conversation.evaluate(({ firstElementChild: content }) => {
    content.style.height = `${content.offsetHeight - 200}px`
    content.style.overflow = "hidden"
    void content.parentElement.scrollTop
    content.style = null
  })
  await eventually(async () => (await belowSight()) < 2)
  await conversation.hover()
  await page.mouse.wheel(0, -200)
  await page.getByRole("button", { name: "Go to the latest" }).waitFor()
})

test("T21 the desk is told of a turn that died with Codex", async ({ bot, visit }) => {
  const { page } = await newThread(visit)
  bot.model.hold("dies")
  await say(page, "dies")
  await bot.model.request("dies")
  for (const group of await appServers(bot)) process.kill(-group, "SIGKILL")
  await sees(page, "stopped during the last turn")
  await say(page, "once more")
  await sees(page, "echo: once more")
  expect(await page.getByText("stopped during the last turn").count()).toBe(0)
})
