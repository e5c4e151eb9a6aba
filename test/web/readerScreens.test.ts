import type { Page } from "playwright-core"
import { afterAll, beforeAll, expect, it } from "vitest"
import { PHONE, scriptBytes, seriousFaults } from "../support/browser.ts"
import { press, sees, startReader, turnOf } from "../support/reader.ts"
import { enrol, newId } from "../support/server.ts"
import { invite, makeTeam } from "../support/teams.ts"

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
    ["/#q=retry", "mark"],
    [`/teams/${team}`, ".task:has-text('has no upper bound')"],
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
  const bytes = await scriptBytes(page)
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

it("keeps its sidebar when a screen's script cannot come, and goes on to another", async () => {
  const page = await world.open(world.author, "/account")
  await sees(page, "Storage")
  await page.route(/Devices-[^/]*\.js$/, (route) => route.abort())
  await page.getByRole("link", { name: "Devices" }).click()
  await sees(page, "This could not be loaded")
  await page.goBack()
  await sees(page, "Storage")
})

it("has a menu on a phone even when nothing loads, and works by keyboard and Back", async () => {
  const page = await world.open(world.author, "/account", { viewport: PHONE })
  const focused = () => page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent")
  await page.route("**/v1/tasks?*", (route) => route.abort())
  await page.reload()
  await sees(page, "No answer came")
  await page.getByRole("button", { name: "Menu" }).press("Enter")
  await expect.poll(focused).toBe("Mine")
  await page.keyboard.press("Escape")
  await expect.poll(focused).toBe("Menu")

  await press(page, "Menu")
  await page.getByRole("link", { name: "Devices" }).click()
  await press(page, "Menu")
  await press(page, "New team")
  await page.getByRole("dialog").waitFor()
  await page.goBack()
  await page.getByRole("dialog").waitFor({ state: "detached" })
  await page.getByRole("navigation").waitFor({ state: "hidden" })
})

it("gives a newcomer a whole login command, and does not blame an invite for a lost connection", async () => {
  const page = await world.open(await world.server.addUser("newcomer"), "/")
  await sees(page, `ally login ${world.server.url} --user newcomer`)
  const { code } = await invite(world.author, await makeTeam(world.author))
  await page.route("**/v1/invites/**", (route) => route.abort(), { times: 1 })
  await page.goto(`${world.server.url}/invite#${code}`)
  await press(page, "Try again")
  await sees(page, "Join as newcomer")
})

it("waits before it asks again for a page that did not come, and then goes on", async () => {
  const user = await world.server.addUser("pager")
  const device = await enrol(user)
  await device.upload(device.event({ text: "the oldest" }))
  await device.upload(...Array.from({ length: 100 }, () => device.event({ task: newId() })))
  const page = await world.open(user, "/")
  await page.locator(".task").first().waitFor()
  const asked: Array<string> = []
  page.on("request", (request) => /\/v1\/tasks\?/.test(request.url()) && asked.push(request.url()))
  await page.route(/\/v1\/tasks\?.*cursor/, (route) => route.abort(), { times: 1 })
  const lastRows = () => page.locator(".rows").evaluate((rows) => (rows.scrollTo(0, 1e9), rows.textContent))
  await expect.poll(lastRows, { timeout: 30_000 }).toContain("oldest")
  expect(asked.map((url) => url.includes("cursor"))).toEqual([true, false, true])
})
