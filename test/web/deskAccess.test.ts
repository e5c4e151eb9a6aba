import { once } from "node:events"
import { get } from "node:http"
import { afterAll, beforeAll, expect, it } from "vitest"
import { seriousFaults, startBrowser } from "../support/browser.ts"
import { createWorld } from "../support/world.ts"

let world, link
beforeAll(async () => {
  world = await createWorld()
  // Not the usual port, which any other host would take while this one restarts.
  await world.json(["start", "--detach", "--port", "0"])
  link = new URL((await world.json(["desk", "--no-open"])).deskUrl)
})
afterAll(() => world.close())

const statusOf = async (path, headers = {}) => {
  const [response] = await once(get({ host: link.hostname, port: link.port, path, headers, agent: false }), "response")
  return response.resume().statusCode
}

it("answers only on loopback, to its own origin, and with its token", async () => {
  const authorization = `Bearer ${link.hash.replace("#token=", "")}`
  expect((await world.json(["status"])).deskUrl).toBe(link.href)
  expect(link.hostname).toBe("127.0.0.1")
  expect(await statusOf("/api/assistants", { authorization })).toBe(200)
  for (const path of ["/api", "/api/assistants", "/api/events", "/api/none", "/x/../api/assistants?token=1"]) {
    expect(await statusOf(path), path).toBe(401)
  }
  expect(await statusOf("/api/assistants", { authorization, host: "rebound.invalid" })).toBe(403)
  expect(await statusOf("/api/assistants", { authorization, origin: "http://127.0.0.1:1" })).toBe(403)
  expect(await statusOf("/", { host: "rebound.invalid" })).toBe(403)
})

it("takes the token out of the address, follows the CLI, and locks once the host has restarted", async () => {
  const browser = await startBrowser()
  try {
    const page = await browser.open(link.href)
    await world.json(["assistant", "add", "blog", "--workspace", world.otherWorkspace])
    await page.getByRole("navigation").getByRole("link", { name: "blog" }).waitFor()
    expect(page.url()).not.toContain("token")
    expect(await seriousFaults(page)).toEqual([])

    await world.json(["stop"])
    await page.getByRole("status").locator("code", { hasText: "ally desk" }).waitFor()
    await world.json(["start", "--detach", "--port", link.port])
    await page.getByText("This page needs a new link").waitFor()
    await page.getByRole("button", { name: "中文" }).click()
    await page.getByText("此页面需要新的链接").waitFor()
    expect(page.faults).toEqual([])
  } finally {
    await browser.close()
  }
})
