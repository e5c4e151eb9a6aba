/**
 * `npm run demo`: one thread's whole trip, on the real Codex, with a scripted model and a stand-in for Feishu.
 * `npm run demo -- --stay` then stays up, with the desk and a reader that holds sample tasks.
 */
import { once } from "node:events"
import { createBotWorld } from "../test/support/bot.ts"
import type { Terminal } from "../test/support/terminal.ts"
import { addSamples, SAMPLE_USER } from "./demo/sample.ts"

const step = (title: string): void => console.log(`\n== ${title}\n`)
const show = (side: string, text: string): void => console.log(text.replace(/^/gm, `${side.padStart(10)} | `))

const bot = await createBotWorld()

async function say(text: string, expect = ""): Promise<void> {
  show("you", text)
  show("Feishu", await bot.chat.ask(text, { expect }))
}

async function enter(terminal: Terminal, text: string, expect: string | RegExp): Promise<void> {
  await terminal.submit(text)
  const lines = (await terminal.waitFor(expect)).split("\n")
  show("terminal", lines.filter((line) => line.trim() !== "").join("\n"))
}

async function stay(): Promise<void> {
  const sample = await addSamples(bot)
  step("Have a look around. The model only echoes. Ctrl-C removes it all.")
  show("desk", sample.deskUrl)
  show("reader", `${sample.readerUrl}\nuser: ${SAMPLE_USER.name}\npassword: ${SAMPLE_USER.password}`)
  // npm and tsx each pass the signal on, and a second one must not cut the clean-up short.
  process.on("SIGINT", () => {})
  await Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")])
  await sample.close()
}

try {
  bot.model.answer("Why is checkout slow?", "It asks the database once for every item in the cart.")
  bot.model.answer("改成一次查询", "已改为一次批量查询。")
  bot.model.answer("Add a test", "Added a test that counts the queries.")

  step("ally new: work in the official Codex terminal UI, and leave it open")
  const left = bot.allyTerminal(["new"])
  await enter(left, "Why is checkout slow?", /in the cart\.\s+Worked for/)

  step("In Feishu: take the thread over and carry on")
  await say("/takeover")
  await say("改成一次查询", "批量查询")

  step("The terminal left open has followed along, and cannot write")
  await enter(left, "Undo that", "only follows it")

  step("ally continue: back in the terminal, with the chat's turns in its history")
  await enter(bot.allyTerminal(["continue"]), "Add a test", /the queries\.\s+Worked for/)

  step("Now it is the chat that cannot write")
  await say("还有别的吗？")

  step("The prompts in the model's last request")
  show("model", (await bot.model.request("Add a test")).userTexts.join("\n"))

  step("ally threads")
  show("terminal", (await bot.ally(["threads"])).stdout.trimEnd())

  if (process.argv.includes("--stay")) await stay()
  else console.log("\nTo see the desk and the reader too: npm run demo -- --stay")
} finally {
  await bot.close()
}
