import type { Page } from "playwright-core"
import { afterAll, beforeAll, expect, it } from "vitest"
import { PHONE, seriousFaults } from "../support/browser.ts"
import { press, sees, startReader, turnOf } from "../support/reader.ts"
import { enrol, newId } from "../support/server.ts"
import { invite } from "../support/teams.ts"

let world: Awaited<ReturnType<typeof startReader>>
beforeAll(async () => void (world = await startReader()))
afterAll(() => world.stop())

const ANSWER = `The retry has **no upper bound**. I capped it:

\`\`\`ts
const delay = Math.min(base * 2 ** attempt, 30_000) // at most 30 s
\`\`\`

- Added a test for \`attempt = 40\`
- See [the notes](https://example.com/notes)`

it("has no serious fault of accessibility on any screen, light or dark, and fits a phone", async () => {
  const { team, device, event } = await world.sharedProject()
  await device.upload(...turnOf(device.task, 1, "Why does the refund retry forever?", ANSWER).map(event))
  await device.upload(event({ task: newId(), text: "把订单导出改成分页" }))
  const { code } = await invite(world.author, team)
  const [stranger, page] = await Promise.all([world.open(undefined, "/"), world.open(world.author, "/")])
  const faults: Array<string> = []
  const check = async (on: Page, ready: string) => {
    await on.locator(ready).first().waitFor()
    for (const colorScheme of ["light", "dark"] as const) {
      await on.emulateMedia({ colorScheme })
      faults.push(...(await seriousFaults(on)).map((fault) => `${on.url()} ${colorScheme} ${fault}`))
    }
    const desktop = on.viewportSize()!
    await on.setViewportSize(PHONE)
    const tooWide = "[...document.querySelectorAll('html, .scroll')].some((it) => it.scrollWidth > it.clientWidth)"
    if (await on.evaluate(tooWide)) faults.push(`${on.url()} is too wide`)
    await on.setViewportSize(desktop)
  }
  await check(stranger, "form")
  await stranger.goto(`${world.server.url}/invite#${code}`)
  await check(stranger, "form")
  for (const [path, ready] of [
    ["/?q=retry", "mark"],
    [`/teams/${team}`, ".task"],
    [`/teams/${team}/members`, ".lucide-ticket"],
    ["/audit", ".entry"],
    ["/shares", ".panel"],
    ["/devices", ".panel"],
    ["/account", ".panel"],
    ["/nowhere", ".empty"],
    [`/tasks/${device.task}`, ".hljs-keyword"],
  ] as const) {
    await page.goto(world.server.url + path)
    await check(page, ready)
  }
  await press(page, "Share")
  await press(page, "Review")
  await check(page, ".terms")
  expect([...faults, ...page.faults, ...stranger.faults]).toEqual([])
}, 180_000)

it("loads at most 200 KB of gzipped script for the first screen", async () => {
  await (await world.sharedProject()).say({ text: "first" })
  const page = await world.open(world.author, "/")
  await page.locator(".task").first().waitFor()
  const bytes: number = await page.evaluate(`performance.getEntriesByType("resource")
    .filter(({ name }) => name.endsWith(".js")).reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0)`)
  expect(bytes).toBeGreaterThan(50_000)
  expect(bytes).toBeLessThanOrEqual(200_000)
})

it("keeps the document small through 10,000 tasks and 2,000 turns, and reads only what is new", async () => {
  const device = await enrol(world.mate)
  const turns = Array.from({ length: 2000 }, (_, at) => turnOf(device.task, at + 1, `question ${at + 1}.`, ANSWER))
  const tasks = Array.from({ length: 9999 }, (_, at) => ({ task: newId(), text: `task ${at}.` }))
  const events = [...turns.flat(), ...tasks].map(device.event)
  for (let at = 0; at < events.length; at += 100) await device.upload(...events.slice(at, at + 100))
  await device.checkIn()

  const page = await world.open(world.mate, "/")
  const scrollUntil = async (text: string) => {
    const lastRows = () => page.locator(".rows").evaluate((rows) => (rows.scrollTo(0, 1e9), rows.textContent))
    await expect.poll(lastRows, { timeout: 120_000, interval: 10 }).toContain(text)
    expect(await page.locator("*").count()).toBeLessThan(1000)
  }
  await scrollUntil("question 1.")
  await page.getByRole("link", { name: /^question 1\./ }).click()
  await scrollUntil("question 2000.")

  const reads: Array<string> = []
  page.on("request", (request) => request.url().includes(`/v1/tasks/${device.task}`) && reads.push(request.url()))
  await page.goBack()
  await sees(page, "task 0.")
  await page.goForward()
  await scrollUntil("question 2000.")
  await device.upload(device.event({ text: "one more" }))
  await sees(page, "one more")
  expect(reads).toHaveLength(1)
}, 300_000)
