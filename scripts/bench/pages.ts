/** Scrolls the desk's and the reader's long lists in Chromium, beside the frames of a page that is left alone. */
import type { Page } from "playwright-core"
import { createBotWorld } from "../../test/support/bot.ts"
import { scriptBytes, startBrowser } from "../../test/support/browser.ts"
import { codexId } from "../../test/support/capture.ts"
import { eventually } from "../../test/support/eventually.ts"
import { startReader, turnOf } from "../../test/support/reader.ts"
import { enrol, newId } from "../../test/support/server.ts"
import { spoolWriter } from "./backlog.ts"
import { millis, type Row } from "./measure.ts"
import { textSource } from "./text.ts"
import { addThreads } from "./threads.ts"

const [ROWS, TURNS] = [10_000, 2000]
const [FRAMES, PIXELS] = [180, 60]

const { text } = textSource()

const answer = (): string =>
  `${text(300)}\n\n\`\`\`ts\nconst delay = Math.min(base * 2 ** attempt, 30_000) // ${text(20)}\n\`\`\`\n\n- **${text(20).trim()}**\n- ${text(60)}`

/** The mean, since a dropped frame hardly moves the median. */
const meanFrame = (page: Page, scroller: string, pixels: number): Promise<number> =>
  page.evaluate(`(async () => {
    const [list, frame] = [document.querySelector("${scroller}"), () => new Promise(requestAnimationFrame)]
    const [shown, start] = [list.textContent, await frame()]
    let now
    for (let count = 0; count < ${FRAMES}; count++) {
      list.scrollBy(0, ${pixels})
      now = await frame()
    }
    if (${pixels} !== 0 && list.textContent === shown) throw new Error("The list did not move")
    return (now - start) / ${FRAMES}
  })()`)

/** Goes on to that end of a list until its last page has come. */
const loadAll = (page: Page, scroller: string, end: "top" | "bottom", lastText: string): Promise<unknown> =>
  page.evaluate(`(async () => {
    for (const deadline = Date.now() + 120_000; Date.now() < deadline; await new Promise(requestAnimationFrame)) {
      const list = document.querySelector("${scroller}")
      if (list?.textContent.includes("${lastText}")) return
      list?.scrollTo(0, ${end === "top" ? 0 : 1e9})
    }
    throw new Error("The list never showed ${lastText}")
  })()`)

/** Through the middle of the list, where no row has been drawn yet. */
async function scrolling(what: string, page: Page, scroller: string, idle: number, pixels = PIXELS): Promise<Row> {
  await page.locator(scroller).waitFor()
  await page.evaluate(`{ const list = document.querySelector("${scroller}"); list.scrollTo(0, list.scrollHeight / 2) }`)
  const frame = await meanFrame(page, scroller, pixels)
  return { what, measured: millis(frame), ratio: frame / idle, against: `idle, ${millis(idle)}`, goal: { atMost: 1.1 } }
}

async function firstScreen(what: string, page: Page): Promise<Row> {
  const size = (await scriptBytes(page)) / 1000
  return { what, measured: `${size.toFixed(1)} KB`, ratio: size / 200, against: "200 KB", goal: { atMost: 1 } }
}

/** Codex would take many minutes to make so long a thread, so its pages come from here. */
async function giveHistory(page: Page): Promise<void> {
  const turns = Array.from({ length: TURNS }, (_, at) => ({
    id: newId(),
    status: "completed",
    failure: "",
    entries: [
      { kind: "prompt", text: `Question ${at + 1}. ${text(60)}`, images: 0, messageId: null },
      { kind: "answer", text: answer() },
    ],
  }))
  await page.route(/\/turns\?/, (route) => {
    const query = new URL(route.request().url()).searchParams
    const end = Number(query.get("cursor") ?? TURNS)
    const start = Math.max(0, end - Number(query.get("limit")))
    return route.fulfill({ json: { turns: turns.slice(start, end), older: start > 0 ? String(start) : null } })
  })
}

async function* desk(): AsyncGenerator<Row> {
  const [bot, browser] = await Promise.all([createBotWorld(), startBrowser()])
  try {
    const handle = await bot.newThread()
    const link = new URL((await bot.json(["status"])).deskUrl)
    const page = await browser.open(`${link.origin}/threads/${handle}${link.hash}`)
    await page.getByText("Nothing has been said").waitFor()
    yield await firstScreen("Desk, script of a thread as the first screen", page)
    const idle = await meanFrame(page, ".scroll", 0)

    await addThreads(bot, ROWS - 1)
    await page.goto(`${link.origin}/assistants/shop`)
    await page.getByRole("heading", { name: `Threads ${ROWS}` }).waitFor()
    yield await scrolling(`Desk, ${ROWS} threads`, page, ".rows", idle)
    let renames = 0
    const renaming = setInterval(() => {
      void fetch(`${link.origin}/api/threads/${handle}/title`, {
        method: "PUT",
        headers: { authorization: `Bearer ${link.hash.replace("#token=", "")}`, "content-type": "application/json" },
        body: JSON.stringify({ title: `Title ${++renames}` }),
      })
    }, 500)
    yield await scrolling("The same, with two changes a second", page, ".rows", idle, -PIXELS).finally(() =>
      clearInterval(renaming),
    )
    await loadAll(page, ".rows", "top", `Title ${renames}`)

    await giveHistory(page)
    await page.goto(`${link.origin}/threads/${handle}`)
    await page.locator(".hljs-keyword").first().waitFor()
    await page.getByRole("region", { name: "Conversation" }).press("Home")
    await loadAll(page, ".transcript .scroll", "top", "Question 1.")
    yield await scrolling(`Desk, a conversation of ${TURNS} turns`, page, ".transcript .scroll", idle, -PIXELS)

    await bot.json(["record", "enable", "--yes"])
    await bot.json(["stop"])
    const write = spoolWriter(bot, 2 * ROWS)
    for (let at = 1; at <= ROWS; at++) {
      const prompt = `Task ${at}. ${text(60)}`
      write({ session_id: codexId(), turn_id: codexId(), hook_event_name: "UserPromptSubmit", prompt })
    }
    await eventually(async () => (await bot.json(["tasks", "--local"])).tasks[0]?.title.startsWith(`Task ${ROWS}.`))
    await bot.startHost()
    const journal = await browser.open((await bot.json(["status"])).deskUrl.replace("/#", "/journal#"))
    await page.close()
    await loadAll(journal, ".rows", "bottom", "Task 1.")
    yield await scrolling(`Desk, a journal of ${ROWS} tasks`, journal, ".rows", idle)
  } finally {
    await Promise.all([browser.close(), bot.close()])
  }
}

async function* reader(): AsyncGenerator<Row> {
  const world = await startReader()
  try {
    const device = await enrol(world.author)
    const turns = Array.from({ length: TURNS }, (_, at) => turnOf(device.task, at + 1, `Question ${at + 1}.`, answer()))
    const tasks = Array.from({ length: ROWS - 1 }, () => ({ task: newId(), text: text(60) }))
    const events = [...turns.flat(), ...tasks].map(device.event)
    for (let at = 0; at < events.length; at += 100) await device.upload(...events.slice(at, at + 100))
    // A search first indexes what still waits, which would otherwise run beside the frames.
    await world.author.search("question")

    const page = await world.open(world.author, "/")
    await page.locator(".task").first().waitFor()
    yield await firstScreen("Reader, script of the first screen", page)
    const idle = await meanFrame(page, ".rows", 0)
    await loadAll(page, ".rows", "bottom", "Question 1.")
    yield await scrolling(`Reader, ${ROWS} tasks`, page, ".rows", idle)
    await page.goto(`${world.server.url}/tasks/${device.task}`)
    await loadAll(page, ".rows", "bottom", `Question ${TURNS}.`)
    yield await scrolling(`Reader, a task of ${TURNS} turns`, page, ".rows", idle)
  } finally {
    await world.stop()
  }
}

export async function* pages(): AsyncGenerator<Row> {
  yield* desk()
  yield* reader()
}
