// A world with one assistant, `shop`, whose bot is connected to the Feishu stand-in and allows one person.
import { Feishu } from "./feishu.ts"
import { createWorld } from "./world.ts"

export const AUTHOR = "ou_author"

export type BotWorld = Awaited<ReturnType<typeof createBotWorld>>

export async function createBotWorld() {
  const [world, feishu] = await Promise.all([createWorld(), Feishu.start()])
  const close = async () => {
    await world.close()
    await feishu.close()
  }

  async function startHost() {
    await world.json(["start", "--detach", "--port", "0", "--webhook-port", "0"])
    const { assistants } = await world.json(["status"])
    feishu.webhookUrl = assistants.find(({ name }: { name: string }) => name === "shop").feishu.webhookUrl
  }

  try {
    const assistant = await world.json(["assistant", "add", "shop", "--workspace", world.workspace])
    await world.json(feishu.connectArgs, { env: feishu.env })
    await world.json(["feishu", "allow", AUTHOR, "--yes"])
    await startHost()
    const threads = async () => (await world.json(["threads", "--all", "--assistant", "shop"])).threads
    return {
      ...world,
      feishu,
      assistantHome: assistant.codexHome as string,
      chat: feishu.privateChat(AUTHOR),
      startHost,
      threads,
      thread: async (handle: string) => (await threads()).find((each: { handle: string }) => each.handle === handle),
      /** Makes a thread that the terminal owns, and gives its handle. */
      newThread: async (...args: Array<string>): Promise<string> =>
        (await world.json(["new", "--no-open", "--assistant", "shop", ...args])).handle,
      close,
    }
  } catch (error) {
    await close()
    throw error
  }
}
