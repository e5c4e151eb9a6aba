import { text } from "node:stream/consumers"
import { expect, it, onTestFinished } from "vitest"
import { press, startReader } from "../support/reader.ts"
import { newId } from "../support/server.ts"

it("downloads what the team sees, and nothing else", async () => {
  const world = await startReader()
  onTestFinished(async () => void (await world.stop()))
  const { team, device, say } = await world.sharedProject()
  await say({ text: "共享的" })
  await device.upload(device.event({ task: newId(), text: "private" }))

  const page = await world.open(world.author, `/teams/${team}`)
  await press(page, "Export")
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("JSON Lines").click()])
  expect(download.suggestedFilename()).toBe("ally-export.jsonl")
  expect(JSON.parse(await text(await download.createReadStream()))).toMatchObject({ text: "共享的" })
})
