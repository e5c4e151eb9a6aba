import { existsSync } from "node:fs"
import { join } from "node:path"
import { expect } from "vitest"
import { movableClock } from "../support/clock.ts"
import { sharedBot } from "./sharedBot.ts"

let clock
const test = sharedBot(async (bot) => {
  clock = movableClock(bot.root)
  await bot.json(["stop"])
  Object.assign(bot.env, clock.env)
  await bot.startHost()
})

const HOUR = 3600_000

test.for([5000, HOUR, -HOUR])("lateness is judged rightly on a clock %d ms ahead", async (offset, { bot, chat }) => {
  clock.move(offset)
  const handle = await bot.newThread()
  expect(await chat.ask("old", { writtenAt: Date.now() - 11 * 60_000 })).toContain("ten minutes")
  await chat.ask("/threads")
  const beforeClick = Date.now() - 3000
  await chat.click(`Take over ${handle}`)
  await chat.next("now writes to")
  expect(await chat.ask("overtaken", { writtenAt: beforeClick })).toContain("/new or /takeover")
  expect(await chat.ask("just after a click")).toContain("echo: just after a click")
})

test.for([5000, HOUR, -HOUR])(
  "/approve answers what was shown, on a clock %d ms ahead",
  async (offset, { bot, chat }) => {
    clock.move(offset)
    bot.model.askToRun(`run ${offset}`, `touch made${offset}`)
    await chat.ask(`run ${offset}`, { expect: "/approve" })
    clock.move(offset - 60_000)
    expect(await chat.ask("/approve", { writtenAt: Date.now() - 30_000 })).toContain("Nothing was waiting")
    await chat.ask("/approve", { expect: `echo: run ${offset}` })
    expect(existsSync(join(bot.workspace, `made${offset}`))).toBe(true)
  },
)
