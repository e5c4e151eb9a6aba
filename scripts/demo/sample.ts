/** A host and a server that hold sample work, all of it made by real turns of Codex on a scripted model. */
import { AUTHOR, type BotWorld } from "../../test/support/bot.ts"
import { PASSWORD, startServer } from "../../test/support/server.ts"

export const SAMPLE_USER = { name: "demo", password: PASSWORD }

type Turn = readonly [prompt: string, answer: string]

const PRIVATE: ReadonlyArray<Turn> = [
  ["Draft my notes for Friday's review", "Three points: the cart query, the login timeout, and next week's release."],
]

const SHARED: ReadonlyArray<ReadonlyArray<Turn>> = [
  [["Upgrade the payment SDK to version 9", "Upgraded. Two calls changed their signature, and all 214 tests pass."]],
  [
    [
      "登录接口偶尔超时，帮我查一下原因",
      "连接池只有 5 个连接，高峰期登录请求在排队。已调到 20，并加了排队时间的监控。",
    ],
  ],
  [["给订单导出加上按日期筛选", "已加上 `from` 和 `to` 两个参数，按店铺所在时区计算。"]],
  [["Why does the nightly build fail on Mondays?", "A test compares week numbers, and takes Sunday as the first day."]],
  [
    [
      "The cart page takes two seconds. Find out why.",
      "`loadCart` asks the database once for **every item**, so a cart of 40 makes 41 queries.",
    ],
    [
      "改成一次查询，再加个测试",
      [
        "已改为一次批量查询：",
        "```ts\nconst ids = cart.items.map((item) => item.productId)\nconst products = await db.products.findMany({ where: { id: { in: ids } } })\n```",
        "| | 查询次数 | 耗时 |\n| --- | --- | --- |\n| 之前 | 41 | 2.1 s |\n| 现在 | 2 | 90 ms |",
      ].join("\n\n"),
    ],
  ],
]

/** Gives the reader's address and the newest thread's handle. `close` stops the server, and leaves the bot. */
export async function addSamples(bot: BotWorld) {
  const server = await startServer("sqlite")
  try {
    const api = await server.addUser(SAMPLE_USER.name)
    const { id: team } = await api.post("/teams", { name: "Storefront" })
    await bot.json(["login", server.url, "--user", SAMPLE_USER.name, "--password-stdin"], { stdin: PASSWORD })
    await bot.json(["record", "enable", "--yes"])
    await bot.json(["sync", "enable", "--device-name", "laptop", "--yes"])

    const work = async (turns: ReadonlyArray<Turn>, at: number): Promise<void> => {
      const chat = bot.feishu.privateChat(AUTHOR, `oc_5f3a9${at}`)
      for (const [prompt, answer] of turns) {
        bot.model.answer(prompt, answer)
        await chat.ask(prompt)
      }
    }
    await work(PRIVATE, SHARED.length)
    await bot.json(["share", "project", bot.workspace, "--team", team, "--yes"])
    for (const [at, turns] of SHARED.entries()) await work(turns, at)
    await bot.json(["sync", "now"])

    const [{ handle }] = await bot.threads()
    const { deskUrl } = await bot.json(["status"])
    return { deskUrl: String(deskUrl), readerUrl: server.url, handle: String(handle), close: server.stop }
  } catch (error) {
    await server.stop()
    throw error
  }
}
