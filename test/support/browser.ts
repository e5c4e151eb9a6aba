// The installed Chromium, driven as a person would drive it.
import { readFileSync } from "node:fs"
import { createRequire } from "node:module"
import { chromium, type Page } from "playwright-core"
import { browserPath } from "./programs.ts"

export const DESKTOP = { width: 1280, height: 800 }
export const PHONE = { width: 390, height: 800 }

export async function startBrowser() {
  if (browserPath === undefined) throw new Error("Install Chromium, or name a browser in ALLY_TEST_BROWSER")
  const browser = await chromium.launch({ executablePath: browserPath, args: ["--disable-quic"] })
  return {
    /** A page in a profile of its own. `faults` gathers script errors, refusals by the policy and foreign requests. */
    async open(url: string, options: Parameters<typeof browser.newContext>[0] = {}) {
      const context = await browser.newContext({ viewport: DESKTOP, locale: "en-US", ...options })
      const page = await context.newPage()
      const faults: Array<string> = []
      page.on("pageerror", (error) => faults.push(String(error)))
      page.on("console", (line) => line.text().includes("Content Security Policy") && faults.push(line.text()))
      page.on("request", (request) => request.url().startsWith(new URL(url).origin) || faults.push(request.url()))
      await page.goto(url)
      return Object.assign(page, { faults })
    },
    close: () => browser.close(),
  }
}

/** The gzipped script that the page has fetched so far. */
export const scriptBytes = (page: Page): Promise<number> =>
  page.evaluate(`performance.getEntriesByType("resource")
    .filter(({ name }) => name.endsWith(".js")).reduce((sum, file) => sum + file.encodedBodySize, 0)`)

/** What axe finds serious or critical on the page as it is now. */
export async function seriousFaults(page: Page): Promise<Array<string>> {
  await page.evaluate(readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8"))
  return page.evaluate(`axe.run().then(({ violations }) => violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => id + ": " + html)))`)
}
