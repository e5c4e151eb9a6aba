import { text } from "node:stream/consumers"
import { expect, it, onTestFinished } from "vitest"
import { startCuttingProxy } from "../support/cuttingProxy.ts"
import { press, sees, startReader } from "../support/reader.ts"
import { newId } from "../support/server.ts"

it("saves what the team sees and nothing else, and saves nothing of an export that is cut short", async () => {
  const world = await startReader()
  const proxy = await startCuttingProxy(world.server.url)
  onTestFinished(async () => void (await Promise.all([world.stop(), proxy.close()])))
  const { team, device, say } = await world.sharedProject()
  await say({ text: "共享的" })
  await say({ text: "also shared" })
  await device.upload(device.event({ task: newId(), text: "private" }))

  const page = await world.open(world.author, "/")
  await page.goto(`${proxy.url}/teams/${team}`)
  const downloads = []
  page.on("download", (download) => downloads.push(download))
  await press(page, "Export")

  proxy.cutExports((body) => body.slice(0, body.indexOf("\n") + 1))
  await page.getByText("JSON Lines").click()
  await Promise.race([sees(page, "cut short"), page.waitForEvent("download")])
  expect(downloads).toHaveLength(0)

  proxy.cutExports((body) => body)
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("JSON Lines").click()])
  expect(download.suggestedFilename()).toBe("ally-export.jsonl")
  const lines = (await text(await download.createReadStream())).split("\n")
  expect(lines.map((line) => line && JSON.parse(line).text)).toEqual(["共享的", "also shared", ""])
  expect(downloads).toHaveLength(1)
})
