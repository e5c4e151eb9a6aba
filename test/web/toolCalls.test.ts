// An MCP server's tools, on the surfaces that the host speaks for.
import { appendFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { stringify } from "smol-toml"
import { expect } from "vitest"
import { newThread, press, say, sees, sharedDesk } from "./desk.ts"

const test = sharedDesk((bot) => {
  const args = [fileURLToPath(new URL("../support/mcpServer.cjs", import.meta.url))]
  const ops = { command: process.execPath, args, required: true }
  appendFileSync(join(bot.assistantHome, "config.toml"), `\n${stringify({ mcp_servers: { ops } })}`)
  bot.model.script(/^(deploy|survey) /, ({ prompt, toolOutput }) => {
    const [tool, to] = prompt.split(" ")
    return toolOutput === undefined ? { namespace: "mcp__ops", tool, args: { to } } : { text: `did ${prompt}` }
  })
})

test("a chat sees a tool's call with its arguments, and approves or denies it", async ({ bot, chat }) => {
  expect(await chat.ask("deploy staging", { expect: "the tool deploy of ops" })).toContain('"to": "staging"')
  await chat.ask("/approve", { expect: "did deploy staging" })
  expect(await bot.model.toolOutput("deploy staging")).toContain("deployed to staging")

  await chat.ask("deploy live", { expect: '"to": "live"' })
  await chat.ask("/deny", { expect: "did deploy live" })
  expect(await bot.model.toolOutput("deploy live")).toContain("rejected")
})

test("the desk approves a tool's call, and says that it declined a tool's own form", async ({ bot, visit }) => {
  const { page } = await newThread(visit)
  await say(page, "deploy preview")
  await sees(page, '"to": "preview"')
  await press(page, "Approve")
  await sees(page, "did deploy preview")
  expect(await bot.model.toolOutput("deploy preview")).toContain("deployed to preview")

  await say(page, "survey us")
  await sees(page, "cannot show (“ops: Where?”), and was told no")
  expect(await bot.model.toolOutput("survey us")).toContain("the form got decline")
})
