import { afterAll, beforeAll } from "vitest"
import { sharedBot } from "../feishu/sharedBot.ts"
import { startBrowser } from "../support/browser.ts"

/** One bot and one browser for a file. `visit` opens a path of the desk, and the page must end without a fault. */
export function sharedDesk(prepare?: Parameters<typeof sharedBot>[0]) {
  let browser, link
  const test = sharedBot(async (bot) => {
    await prepare?.(bot)
    link = new URL((await bot.json(["status"])).deskUrl)
  })
  beforeAll(async () => void (browser = await startBrowser()))
  afterAll(() => browser?.close())
  return test.extend<{ visit }>({
    visit: async ({ expect }, use) => {
      const pages: Array<Awaited<ReturnType<typeof browser.open>>> = []
      await use(async (path, options) => {
        pages.push(await browser.open(link.origin + path + link.hash, options))
        pages.at(-1).setDefaultTimeout(20_000)
        return pages.at(-1)
      })
      const faults = pages.flatMap((page) => page.faults)
      await Promise.all(pages.map((page) => page.context().close()))
      expect(faults).toEqual([])
    },
  })
}

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click()
export const sees = (page, text) => page.getByText(text).first().waitFor()
export const composer = (page) => page.getByRole("textbox", { name: "Message" })

export async function say(page, text) {
  await composer(page).fill(text)
  await press(page, "Send")
  await page.waitForFunction(() => document.querySelector("textarea")?.value === "")
}

/** Starts a thread from the assistant's page, as a person would. */
export async function newThread(visit, options?) {
  const page = await visit("/assistants/shop", options)
  await press(page, "New Thread")
  await composer(page).waitFor()
  return { page, handle: page.url().split("/").at(-1) }
}
