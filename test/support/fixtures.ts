import { test as base } from "vitest"
import { type BotWorld, createBotWorld } from "./bot.ts"
import { createWorld, type World } from "./world.ts"

const provide =
  <A extends { close: () => Promise<void> }>(create: () => Promise<A>) =>
  // oxlint-disable-next-line no-empty-pattern -- vitest reads a fixture's dependencies from this pattern
  async ({}, use: (made: A) => Promise<void>) => {
    const made = await create()
    await use(made)
    await made.close()
  }

/** A test gets a fresh `world` or `bot` by naming it. */
export const test = base.extend<{ world: World; bot: BotWorld }>({
  world: provide(createWorld),
  bot: provide(createBotWorld),
})
