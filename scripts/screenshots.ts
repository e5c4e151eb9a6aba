/** `npm run screenshots`: makes the README's two pictures from the demo's samples. */
import { createBotWorld } from "../test/support/bot.ts"
import { startBrowser } from "../test/support/browser.ts"
import { addSamples, SAMPLE_USER } from "./demo/sample.ts"

const viewport = { width: 1100, height: 680 }

const [bot, browser] = await Promise.all([createBotWorld(), startBrowser()])
try {
  const sample = await addSamples(bot)
  try {
    const desk = await browser.open(sample.deskUrl.replace("/#", `/threads/${sample.handle}#`), { viewport })
    await desk.getByRole("table").waitFor()
    await desk.screenshot({ path: "docs/images/desk.png" })

    const reader = await browser.open(sample.readerUrl, { viewport, locale: "zh-CN", colorScheme: "dark" })
    await reader.getByLabel("用户名").fill(SAMPLE_USER.name)
    await reader.getByLabel("密码").fill(SAMPLE_USER.password)
    await reader.keyboard.press("Enter")
    await reader.getByText("Draft my notes").waitFor()
    await reader.screenshot({ path: "docs/images/reader.png" })
  } finally {
    await sample.close()
  }
} finally {
  await Promise.all([browser.close(), bot.close()])
}
