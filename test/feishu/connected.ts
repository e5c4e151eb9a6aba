import { onTestFinished } from "vitest"
import { Feishu } from "../support/feishu.ts"
import { createWorld } from "../support/world.ts"

/** An assistant, and a Feishu app that it is not yet connected to. */
export async function unconnected() {
  const [world, feishu] = await Promise.all([createWorld(), Feishu.start()])
  onTestFinished(async () => {
    await world.close()
    await feishu.close()
  })
  await world.json(["assistant", "add", "shop", "--workspace", world.workspace])

  const status = async () => (await world.json(["status"])).assistants[0].feishu
  const connect = (...flags: Array<string>) => world.json([...feishu.connectArgs, ...flags], { env: feishu.env })
  const start = async () => {
    await world.json(["start", "--detach", "--webhook-port", "0"])
    feishu.webhookUrl = (await status()).webhookUrl
  }
  return { world, feishu, status, connect, start, chat: feishu.privateChat("ou_author") }
}

/** A running host whose bot answers `ou_author`. */
export async function connected() {
  const setting = await unconnected()
  await setting.connect()
  await setting.world.json(["feishu", "allow", "ou_author", "--yes"])
  await setting.start()
  return setting
}
