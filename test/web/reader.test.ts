import type { Page } from "playwright-core"
import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest"
import { agree, press, sees, startReader, turnOf } from "../support/reader.ts"
import { enrol, newId, PASSWORD } from "../support/server.ts"
import { invite, makeTeam } from "../support/teams.ts"

let world: Awaited<ReturnType<typeof startReader>>
const pages: Array<Awaited<ReturnType<typeof world.open>>> = []
const open: typeof world.open = async (...args) => {
  const page = await world.open(...args)
  pages.push(page)
  return page
}

beforeAll(async () => void (world = await startReader()))
afterEach(async () => {
  const used = pages.splice(0)
  await Promise.all(used.map((page) => page.context().close()))
  expect(used.flatMap(({ faults }) => faults)).toEqual([])
})
afterAll(() => world.stop())

const enter = async (page: Page, name: string, password: string, verb = "Sign in") => {
  await page.getByLabel("User name").fill(name)
  await page.getByLabel("Password").fill(password)
  await press(page, verb)
}

/** Lets the server answer the next such request, and keeps the answer from the page until `release`. */
async function holdAnswer(page: Page, url: RegExp) {
  let onHeld: (body: string) => void
  let letGo: () => Promise<void>
  const held = new Promise<string>((resolve) => (onHeld = resolve))
  await page.route(
    url,
    async (route) => {
      const response = await route.fetch()
      letGo = () => route.fulfill({ response })
      onHeld(await response.text())
    },
    { times: 1 },
  )
  const release = async () => {
    await letGo()
    // A later request's round trip, and a frame, give the page time to show what it should not.
    await page.evaluate("fetch('/healthz').then(() => new Promise(requestAnimationFrame))")
  }
  return { held, release }
}

describe("what a teammate sees", () => {
  it("is a turn as it arrives, and nothing once the author revokes it", async () => {
    const { team, device, say } = await world.sharedProject()
    const page = await open(world.mate, `/teams/${team}`)
    await sees(page, "Nothing is shared yet")
    const [prompt, answer] = turnOf(device.task, 1, "Why does checkout hang?", "A **lock** is held.")
    await say(prompt!)
    await page.getByRole("link", { name: /checkout hang/ }).click()
    await sees(page, "No answer yet")
    await sees(page, "only what was shared")
    await say({ ...answer, cut: true })
    await page.locator("strong", { hasText: "lock" }).waitFor()
    await sees(page, "Cut here")
    expect(await page.title()).not.toContain("checkout")

    const own = await open(world.author, `/tasks/${device.task}`)
    await press(own, "Revoke share")
    await agree(own, "Revoke share")
    await sees(own, "Only you")
    await sees(page, "This task is not here")
    expect(await page.content()).not.toContain("checkout")
    await page.goBack()
    await sees(page, "Nothing is shared yet")
  })

  it.each([
    ["revocation", "This task is not here"],
    ["removal", "You are not in this team"],
    ["sign-out", "Sign in"],
    ["sign-out in another tab", "Sign in"],
    ["a session ended elsewhere", "Sign in"],
  ])("is gone on %s, and a late answer does not bring it back", async (ending, shown) => {
    const { team, device, say } = await world.sharedProject()
    await say({ text: "confidential first" })
    const session = shown === "Sign in" ? await world.server.signIn("mate") : world.mate
    const page = await open(session, `/teams/${team}/tasks/${device.task}`)
    await sees(page, "No answer yet")
    const late = await holdAnswer(page, /\/v1\/tasks\/\w+/)
    await say({ text: "confidential second" })
    expect(await late.held).toContain("confidential second")

    if (ending === "revocation") await world.author.delete(`/tasks/${device.task}/share`)
    else if (ending === "removal") await world.author.delete(`/teams/${team}/members/${world.mate.id}`)
    else if (ending === "sign-out") await press(page, "Sign out")
    else if (ending === "a session ended elsewhere") await session.delete("/sessions/current")
    else {
      const tab = await page.context().newPage()
      await tab.goto(world.server.url)
      await press(tab, "Sign out")
    }
    await sees(page, shown)
    await late.release()
    expect(await page.content()).not.toContain("confidential")
    expect(await page.evaluate("localStorage.length + sessionStorage.length")).toBe(0)
  })

  it("stays while the server is away, and then catches up on what was shared and revoked meanwhile", async () => {
    const { team, device, say } = await world.sharedProject()
    await say({ text: "soon revoked" })
    const page = await open(world.mate, `/teams/${team}`)
    await sees(page, "soon revoked")
    await page.route("**/v1/**", (route) => route.abort())
    await world.server.restart()
    await sees(page, "Connection lost")
    await sees(page, "soon revoked")
    await world.author.delete(`/tasks/${device.task}/share`)
    await say({ task: newId(), text: "came meanwhile" })
    await page.unroute("**/v1/**")
    await sees(page, "came meanwhile")
    expect(await page.content()).not.toContain("soon revoked")
    await page.getByText("Connection lost").waitFor({ state: "detached" })
  })

  it("is not in a page that is put away, nor in one whose cookie has become another account's", async () => {
    const device = await enrol(world.mate)
    await device.upload(device.event({ text: "mate's own" }))
    const page = await open(world.mate, "/")
    await sees(page, "mate's own")
    expect(await page.evaluate("dispatchEvent(new Event('pagehide')), document.body.textContent.trim()")).toBe("")
    await page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', { persisted: true }))")
    await sees(page, "mate's own")

    const [cookie] = await page.context().cookies()
    await page.context().addCookies([{ ...cookie!, value: world.author.token! }])
    await page.evaluate("document.dispatchEvent(new Event('visibilitychange', { bubbles: true }))")
    await page.getByRole("link", { name: "author", exact: true }).waitFor()
    expect(await page.content()).not.toContain("mate's own")
  })

  it("keeps hostile Markdown as text, and fetches nothing for it", async () => {
    const { team, device, event } = await world.sharedProject()
    const hostile = `<script>document.title = "taken"</script>\n\n<img src="/probe" onerror="alert(1)">\n\n![pixel](${world.server.url}/probe) [run](javascript:alert(1))`
    await device.upload(...turnOf(device.task, 1, `**literal** ${hostile}`, hostile).map(event))
    const page = await open(world.mate, `/teams/${team}/tasks/${device.task}`)
    await page.getByRole("link", { name: "pixel" }).waitFor()
    expect(await page.locator(".markdown").innerText()).toContain('<img src="/probe" onerror="alert(1)">')
    expect(await page.locator("article .literal").innerText()).toContain("**literal** <script>")
    expect(await page.locator("main :is(img, script, a[href^=javascript])").count()).toBe(0)
    expect(await page.evaluate("performance.getEntries().filter(({ name }) => name.includes('probe'))")).toEqual([])
  })
})

describe("getting in", () => {
  it("makes an account from an invite, once, with a token that script cannot read", async () => {
    const { team, say } = await world.sharedProject()
    await say({ text: "earlier work" })
    const link = `/invite#${(await invite(world.author, team)).code}`
    const page = await open(undefined, `${link}。`)
    await enter(page, "新人", "short", "Make an account and join")
    await sees(page, "A password has 8 to 256 characters")
    await enter(page, "mate", PASSWORD, "Make an account and join")
    await sees(page, "That name is taken")
    await enter(page, "新人", PASSWORD, "Make an account and join")
    await sees(page, "earlier work")
    expect(await page.context().cookies()).toMatchObject([{ httpOnly: true, sameSite: "Strict" }])
    await press(page, "Sign out")
    await page.getByLabel("Password").waitFor()
    expect(await page.context().cookies()).toEqual([])
    await page.goto(world.server.url + link)
    await sees(page, "This invite has been used")
  })

  it("joins with an account that exists", async () => {
    const team = await makeTeam(world.author)
    const page = await open(undefined, `/invite#${(await invite(world.author, team)).code}`)
    await press(page, "I have an account")
    await enter(page, "mate", "not the password")
    await sees(page, "The name or password is wrong")
    await enter(page, " Mate ", PASSWORD)
    await press(page, "Join as mate")
    await sees(page, "What its 2 members share")
  })

  it("refuses a change by cookie, and a sign-in, that another page could have sent", async () => {
    const post = (path: string, headers: Record<string, string>, body: object) =>
      fetch(`${world.server.url}/v1${path}`, {
        method: "POST",
        headers: { "content-type": "application/json", ...headers },
        body: JSON.stringify(body),
      })
    const [credentials, reader] = [{ name: "mate", password: PASSWORD }, { "x-ally-reader": "1" }]
    const forged = await post("/browser/sessions", {}, credentials)
    expect([forged.status, forged.headers.get("set-cookie")]).toEqual([400, null])
    const { code } = await invite(world.author, await makeTeam(world.author))
    expect((await post("/browser/sign-up", {}, { ...credentials, name: "forged", code })).status).toBe(400)

    const signedIn = await post("/browser/sessions", { ...reader, origin: "https://ally.example" }, credentials)
    const [cookie = "", ...attributes] = signedIn.headers.get("set-cookie")!.split("; ")
    expect(attributes).toEqual(expect.arrayContaining(["HttpOnly", "Secure", "SameSite=Strict", "Max-Age=2592000"]))
    expect(await signedIn.json()).toEqual({ id: world.mate.id, name: "mate", displayName: "mate" })
    expect((await post("/teams", { cookie }, { name: "forged" })).status).toBe(400)
    expect((await post("/teams", { cookie, ...reader }, { name: "meant" })).status).toBe(200)
    expect(JSON.stringify(await world.mate.get("/teams"))).not.toContain("forged")
    const preflight = await fetch(`${world.server.url}/v1/teams`, { method: "OPTIONS" })
    expect(preflight.headers.get("access-control-allow-origin")).toBeNull()
  })
})

describe("an author", () => {
  it("searches with no word in any request's address, also on a reload and with a filter", async () => {
    const device = await enrol(world.author)
    await device.upload(device.event({ text: "a quokka 袋鼠" }), device.event({ task: newId(), text: "a wombat" }))
    const page = await open(world.author, "/")
    const sent: Array<string> = []
    page.on("request", (request) => sent.push(`${request.url()} ${request.headers()["referer"]}`))
    await page.getByRole("searchbox").fill("quokka 袋鼠")
    await page.locator("mark", { hasText: "quokka" }).waitFor()
    await page.getByRole("combobox", { name: "Project" }).selectOption(device.project)
    await page.reload()
    await page.locator("mark", { hasText: "袋鼠" }).click()
    await page.getByRole("button", { name: "Delete" }).waitFor()
    await page.goBack()
    expect(await page.getByRole("searchbox").inputValue()).toBe("quokka 袋鼠")
    expect(await page.getByRole("combobox", { name: "Project" }).inputValue()).toBe(device.project)
    await page.getByRole("searchbox").fill("nothing")
    await page.getByRole("link", { name: "Show all tasks" }).click()
    await sees(page, "a wombat")
    expect(sent.join()).toContain("/v1/search")
    expect(sent.join()).not.toContain("quokka")
  })

  it("finds a task, shares one turn of it by the plan, and deletes it", async () => {
    const [team, device] = [await makeTeam(world.author, world.mate), await enrol(world.author)]
    const turns = [
      ...turnOf(device.task, 1, "private start", "kept"),
      ...turnOf(device.task, 2, "修复退款重试", "done"),
    ]
    await device.upload(...turns.map(device.event), device.event({ task: newId(), text: "unrelated" }))
    const page = await open(world.author, "/")
    await page.getByRole("searchbox").fill("退款")
    await page.locator("mark", { hasText: "退款" }).click()
    await press(page, "Share")
    expect(await page.getByRole("combobox").inputValue()).toBe("")
    await page.getByRole("combobox").selectOption(team)
    await page.getByRole("textbox").fill("２")
    await press(page, "Review")
    await sees(page, "these 2 messages")
    expect(await page.getByRole("dialog").innerText()).not.toContain("private start")
    await agree(page, "Share")
    await sees(page, "2 of 4 messages shared")
    expect(await page.evaluate("document.activeElement.textContent")).toBe("Share")
    const seen = await world.mate.get(`/tasks/${device.task}?team=${team}`)
    expect(seen.events).toMatchObject([{ text: "修复退款重试" }, { text: "done" }])

    await press(page, "Delete")
    await agree(page, "Delete")
    await sees(page, "unrelated")
    expect(await page.content()).not.toContain("private start")
    expect((await world.author.send("GET", `/tasks/${device.task}`)).status).toBe(404)
  })

  it("pauses, resumes and revokes a device, and changes their name and password", async () => {
    const user = await world.server.addUser("solo")
    await enrol(user)
    const page = await open(await world.server.signIn("solo"), "/devices")
    for (const [verb, state] of [
      ["Pause", "Paused"],
      ["Resume", "Active"],
      ["Revoke", "Revoked"],
    ] as const) {
      await press(page, verb)
      await agree(page, verb)
      await sees(page, state)
    }
    await page.getByRole("link", { name: "solo" }).click()
    await press(page, "Change name")
    await page.getByRole("textbox").fill(" 独行 ")
    await agree(page, "Save")
    await page.getByRole("link", { name: "独行" }).waitFor()
    await press(page, "Change password")
    await page.getByLabel("Current password").fill(PASSWORD)
    await page.getByLabel("New password").fill("another long one")
    await agree(page, "Save")
    expect(await (await world.server.signIn("solo", "another long one")).get("/account")).toMatchObject({
      displayName: "独行",
    })
  })
})

describe("a team", () => {
  it("is made, joined by its link, run and dissolved", async () => {
    const page = await open(world.author, "/")
    await press(page, "New team")
    await page.getByLabel("Team name").fill("Payments")
    await agree(page, "Create")
    await press(page, "Invite")
    await press(page, "Make a link")
    const link = await page.locator("dialog code").innerText()
    const { id } = await world.mate.post("/invites/join", { code: link.split("#")[1] })
    await page.reload()
    await page.locator(".item", { hasText: "mate" }).getByRole("button", { name: "Role" }).click()
    await page.getByRole("radio", { name: /^Admin/ }).check()
    await agree(page, "Change role")
    await press(page, "Remove")
    await agree(page, "Remove")
    await page.goto(`${world.server.url}/teams/${id}/audit`)
    await sees(page, "changed mate's role to Admin")
    await sees(page, "removed mate")
    await page.goBack()
    await press(page, "Dissolve")
    await agree(page, "Dissolve")
    await page.getByRole("heading", { name: "Mine" }).waitFor()
    expect(JSON.stringify(await world.author.get("/teams"))).not.toContain("Payments")
  })

  it("lets an admin hide a share and a member leave, and offers a member no more", async () => {
    const { team, device, say } = await world.sharedProject()
    await say({ text: "off topic" })
    const page = await open(world.mate, `/teams/${team}/tasks/${device.task}`)
    await sees(page, "No answer yet")
    expect(await page.getByRole("button", { name: /Hide|Delete|Revoke/ }).count()).toBe(0)
    await world.author.patch(`/teams/${team}/members/${world.mate.id}`, { role: "admin" })
    await page.reload()
    await press(page, "Hide")
    await agree(page, "Hide")
    await sees(page, "Nothing is shared yet")
    await page.getByRole("link", { name: "Members" }).click()
    await press(page, "Leave")
    await agree(page, "Leave")
    await page.getByRole("heading", { name: "Mine" }).waitFor()
    expect(JSON.stringify(await world.mate.get("/teams"))).not.toContain(team)
  })
})
