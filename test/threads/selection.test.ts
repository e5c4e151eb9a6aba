import { expect } from "vitest"
import { test } from "../support/fixtures.ts"

const handlesOf = (threads) => threads.map(({ handle }) => handle)
const fullWidth = (text) => text.replace(/[!-~]/g, (letter) => String.fromCharCode(letter.charCodeAt(0) + 0xfee0))

test("T03 ally continue with no, one and two threads", async ({ bot }) => {
  expect(await bot.failure(["continue", "--no-open"])).toMatchObject({ code: "NoCandidates" })
  expect(await bot.threads()).toEqual([])

  const first = await bot.newThread()
  expect(await bot.json(["continue", "--no-open"])).toMatchObject({ handle: first })

  const second = await bot.newThread()
  expect(await bot.thread(second)).toMatchObject({ default: true })
  const error = await bot.failure(["continue", "--no-open"])
  expect(error.code).toBe("AmbiguousCandidates")
  expect(handlesOf(error.candidates)).toEqual([second, first])
  const { stderr } = await bot.ally(["continue", "--no-open"])
  for (const handle of [first, second]) expect(stderr).toContain(`--thread ${handle}`)
})

test("T04 ally continue --thread opens exactly that thread, or fails by name", async ({ bot }) => {
  const [first, second] = [await bot.newThread(), await bot.newThread()]
  await bot.json(["assistant", "add", "blog", "--workspace", bot.otherWorkspace])
  const { handle: foreign } = await bot.json(["new", "--no-open", "--assistant", "blog"])
  await bot.json(["archive", second])
  const args = (handle) => ["continue", "--no-open", "--assistant", "shop", "--thread", handle]

  expect(await bot.json(args(` \`${fullWidth(first.toUpperCase())}\` `))).toMatchObject({ handle: first })
  expect(await bot.failure(args(first.slice(0, 3)))).toMatchObject({ code: "UnknownHandle" })
  expect(await bot.failure(args(second))).toMatchObject({ code: "ThreadArchived", handle: second })
  expect(await bot.failure(args(foreign))).toMatchObject({ code: "UnknownHandle", handle: foreign })
})

test("T05 /takeover with no, one and two threads, and with a handle", async ({ bot }) => {
  const { chat } = bot
  expect(await chat.ask("/takeover")).toContain("/new")
  expect(await bot.threads()).toEqual([])

  const first = await bot.newThread()
  expect(await chat.ask("/takeover")).toContain(first)
  const second = await bot.newThread()
  const refusal = await chat.ask("/takeover")
  for (const handle of [first, second]) expect(refusal).toContain(`/takeover ${handle}`)
  expect(await chat.ask("/takeover zzzz")).toContain("zzzz")
  expect(await bot.thread(first)).toMatchObject({ owner: chat.surface, boundTo: [chat.surface] })

  await chat.ask(`/takeover ${second}`)
  expect(await bot.thread(second)).toMatchObject({ owner: chat.surface, boundTo: [chat.surface] })
  expect(await bot.thread(first)).toMatchObject({ boundTo: [] })
})

test("T14 attach --last with no, one and two unmanaged threads", async ({ bot }) => {
  const begin = (prompt) => bot.codexExec(prompt, { home: bot.assistantHome })
  expect(await bot.failure(["attach", "--last"])).toMatchObject({ code: "NoCandidates" })

  await begin("only one")
  const { stdout } = await bot.ally(["attach", "--last"])
  const [attached] = await bot.threads()
  expect(stdout).toContain(attached.handle)

  const ids = [await begin("second"), await begin("third")]
  const error = await bot.failure(["attach", "--last"])
  expect(error.code).toBe("AmbiguousCandidates")
  expect(error.candidates.map(({ codexId }) => codexId).sort()).toEqual(ids.sort())
  expect(await bot.threads()).toHaveLength(1)

  await bot.json(["attach", "--all"])
  expect((await bot.threads()).map(({ title }) => title).sort()).toEqual(["only one", "second", "third"])
})

test("T15 a thread in another home, another folder or a subfolder is no candidate", async ({ bot }) => {
  const home = bot.assistantHome
  const ids = [
    await bot.codexExec("other home"),
    await bot.codexExec("other folder", { home, cwd: bot.otherWorkspace }),
    await bot.codexExec("subfolder", { home, cwd: bot.folder("shop/inner") }),
  ]
  expect(await bot.failure(["attach", "--last"])).toMatchObject({ code: "NoCandidates" })
  for (const id of ids)
    expect(await bot.failure(["attach", "--thread", id])).toMatchObject({ code: "UnknownCodexThread" })
  expect((await bot.ally(["threads"])).stdout).not.toMatch(/no handle|unattached/)
  expect(await bot.threads()).toEqual([])
})

test("T16 an attached thread works like any other, and attaching it again changes nothing", async ({ bot }) => {
  const id = await bot.codexExec("begun by hand", { home: bot.assistantHome })
  const thread = await bot.json(["attach", "--resume-ref", `codex resume ${id.toUpperCase()}`])
  expect(thread).toMatchObject({ attached: true, owner: "terminal", boundTo: [], title: "begun by hand" })
  expect(await bot.json(["continue", "--no-open", "--thread", thread.handle])).toMatchObject({ attached: true })

  await bot.chat.ask(`/takeover ${thread.handle}`)
  await bot.chat.ask("go on", { expect: "echo: go on" })
  expect((await bot.model.request("go on")).userTexts).toEqual(["begun by hand", "go on"])
  expect(await bot.json(["attach", "--thread", id])).toMatchObject({ handle: thread.handle, owner: bot.chat.surface })
})

test("T17 the terminal and the chat list the same threads, newest first", async ({ bot }) => {
  const titled = await bot.newThread("--title", "修复结账页面")
  await bot.chat.ask("latest prompt", { expect: "echo:" })
  await bot.codexExec("never attached", { home: bot.assistantHome })
  const threads = await bot.threads()
  expect(threads).toMatchObject([
    { title: "latest prompt", owner: bot.chat.surface, boundTo: [bot.chat.surface], default: true },
    { handle: titled, title: "修复结账页面", owner: "terminal", boundTo: [], default: false },
  ])

  const rows = new RegExp(threads.map(({ handle, title }) => `${handle}[^]*${title}`).join("[^]*"))
  for (const list of [(await bot.ally(["threads"])).stdout, await bot.chat.ask("/threads")]) {
    expect(list).toMatch(rows)
    expect(list).toContain("ally attach")
    expect(list).not.toMatch(/[0-9a-f]{8}-[0-9a-f]{4}-/)
  }
})
