import { once } from "node:events"
import { readFileSync, writeFileSync } from "node:fs"
import { get } from "node:http"
import { join } from "node:path"
import { afterAll, beforeAll, expect, it } from "vitest"
import { seriousFaults, startBrowser } from "../support/browser.ts"
import { createWorld } from "../support/world.ts"

let world, browser, link
beforeAll(async () => {
  ;[world, browser] = await Promise.all([createWorld(), startBrowser()])
  // Not the usual port, which any other host would take while this one restarts.
  await world.json(["start", "--detach", "--port", "0"])
  link = new URL((await world.json(["desk", "--no-open"])).deskUrl)
})
afterAll(() => Promise.all([browser.close(), world.close()]))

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

it("says on an assistant's page that its config.toml is broken, whether or not its Codex had started", async () => {
  const { codexHome } = await world.json(["assistant", "add", "edited", "--workspace", world.workspace])
  const path = join(codexHome, "config.toml")
  const whole = readFileSync(path, "utf8")
  const badgeAfter = async (config, badge) => {
    writeFileSync(path, config)
    const page = await browser.open(`${link.origin}/assistants/edited${link.hash}`)
    await page.getByText(badge).waitFor()
    return page
  }
  await badgeAfter(`model = = 1\n${whole}`, "Codex is not ready")
  await badgeAfter(whole, "Codex is ready")
  const page = await badgeAfter(`model = = 1\n${whole}`, "Codex is not ready")
  await page.getByRole("button", { name: "Set-up" }).click()
  await page.getByText("is not valid TOML at line 1").waitFor()
})

it("says why a text is too large to take", async () => {
  const page = await browser.open(link.href)
  await page.getByRole("navigation").getByRole("button", { name: "Add assistant" }).click()
  await page.getByLabel("Folder that it works in").fill("~")
  // Hidden, since laying out so much text takes the browser seconds.
  await page.getByLabel("Name").evaluate((name) => {
    Object.assign(name, { type: "hidden", value: "x".repeat(8 * 2 ** 20) })
  })
  await page.getByRole("dialog").getByRole("button", { name: "Add assistant" }).click()
  await page.getByText("The desk takes at most 8 MiB").waitFor()
})

it("takes the token out of the address, follows the CLI, and locks once the host has restarted", async () => {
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
})
