import { afterAll, beforeAll, test as base } from "vitest"
import { AUTHOR, type BotWorld, createBotWorld } from "../support/bot.ts"
import type { Chat } from "../support/feishuChat.ts"

/** One bot for all the tests of a file, each of which gets a private chat and a group of its own. */
export function sharedBot(prepare?: (bot: BotWorld) => unknown) {
  let shared: BotWorld
  let chats = 0
  beforeAll(async () => {
    shared = await createBotWorld()
    await prepare?.(shared)
  })
  afterAll(() => shared?.close())
  return base.extend<{ bot: BotWorld; chat: Chat; group: Chat }>({
    // oxlint-disable-next-line no-empty-pattern -- vitest reads a fixture's dependencies from this pattern
    bot: ({}, use) => use(shared),
    chat: ({ bot }, use) => use(bot.feishu.privateChat(AUTHOR, `oc_chat${++chats}`)),
    group: ({ bot }, use) => use(bot.feishu.group(`oc_group${++chats}`, AUTHOR)),
  })
}

export const toastOf = ({ body }: { body: string }) => JSON.parse(body).toast

/** Sends `/new`, and gives the new thread's handle. */
export const startThread = async (chat: Chat) =>
  /thread (\w+) in/.exec(await chat.ask("/new", { expect: "Started" }))![1]!
