/** `npm run soak -- [--seed S] [--faults N] [--seconds N]`: Ally at work under faults, judged by its four promises. */
import { randomBytes } from "node:crypto"
import { mkdirSync, writeFileSync } from "node:fs"
import { setTimeout as sleep } from "node:timers/promises"
import { parseArgs } from "node:util"
import { AUTHOR } from "../test/support/bot.ts"
import { Feishu } from "../test/support/feishu.ts"
import { chatter, troubleReplies } from "./soak/chats.ts"
import { check } from "./soak/check.ts"
import { startCloud } from "./soak/cloud.ts"
import { startHost } from "./soak/host.ts"
import { startRecord } from "./soak/record.ts"
import { now, Run } from "./soak/Run.ts"
import { codexIdOf, rivalTerminal } from "./soak/terminal.ts"

const { values } = parseArgs({
  options: {
    seed: { type: "string", default: randomBytes(4).toString("hex") },
    faults: { type: "string", default: "1000" },
    seconds: { type: "string", default: "900" },
  },
})
const [faults, seconds] = [Number(values.faults), Number(values.seconds)]
if (!(faults > 0 && seconds > 0)) throw new Error("--faults and --seconds each take a number above 0.")

const run = new Run(values.seed)
const { history } = run

async function soak() {
  const cloud = await startCloud(run)
  const feishu = await Feishu.start()
  run.atEnd(() => feishu.close())
  const record = await startRecord(run, cloud)
  const { laptop } = record

  const thinking = run.dice("the model")
  laptop.model.script("", async ({ body, prompt, userTexts, toolOutput }) => {
    history.modelCalls.push({ at: now(), thread: body.prompt_cache_key, texts: userTexts, opens: !toolOutput })
    await sleep(thinking.upTo(thinking.chance(0.1) ? 3000 : 400))
    return { text: `echo: ${prompt}` }
  })
  const { codexHome } = await laptop.json(["assistant", "add", "shop", "--workspace", laptop.workspace])
  await laptop.json(
    feishu.connectArgs.filter((arg) => arg !== "--webhook"),
    { env: feishu.env },
  )
  await laptop.json(["feishu", "allow", AUTHOR, "--yes"])
  await laptop.json(["stop"])
  const host = await startHost(run, laptop, feishu)
  troubleReplies(run, feishu)
  const rooms = [feishu.privateChat(AUTHOR), feishu.group("oc_shop", AUTHOR), feishu.group("oc_blog", AUTHOR)]
  const chats = rooms.map((chat) => chatter(run, feishu, chat))
  for (const chat of chats) if (!(await chat.begin())) throw new Error("A chat could not start its first thread")

  const began = now()
  run.storm()
  for (const part of [cloud, host, record, ...chats]) part.storm()
  rivalTerminal(run, laptop, host, codexHome)
  while (run.faultCount < faults && now() - began < seconds * 1000 && run.troubles.length === 0) await sleep(100)
  console.log(`${run.faultCount} faults in ${Math.round((now() - began) / 1000)} s. Waiting for things to settle.`)
  await run.settle()

  await Promise.all(chats.map((chat) => chat.write()))
  await record.finish()
  for (const { handle, owner, boundTo } of (await laptop.json(["threads", "--all"])).threads) {
    history.threads.push({ id: codexIdOf(laptop, handle), handle, owner, boundTo })
  }
}

function report() {
  const ran = new Set(history.modelCalls.flatMap(({ texts }) => texts))
  const work = {
    "messages from chats": history.messages.filter(({ surface }) => surface !== "terminal").length,
    "messages from the terminal": history.messages.filter(({ surface }) => surface === "terminal").length,
    "messages that reached the model": ran.size,
    "changes of owner": history.claims.length,
    "events captured": history.captured.length,
    "revocations and deletions": history.stops.length,
    reads: history.reads.filter(({ whole }) => !whole).length,
  }
  for (const rows of [[...run.faults].toSorted(), [["faults in all", run.faultCount]], Object.entries(work)]) {
    console.log(`\n${rows.map(([name, count]) => `${String(count).padStart(6)}  ${name}`).join("\n")}`)
  }
  console.log()
  for (const { promise, breaches } of check(history)) {
    console.log(`${breaches.length === 0 ? "kept  " : "BROKEN"}  ${promise}`)
    run.troubles.push(...breaches.slice(0, 10))
  }
}

console.log(`Seed ${run.seed}: up to ${faults} faults or ${seconds} s.`)
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => run.troubles.push(`Cut short by ${signal}`))
await soak().then(report, (error) => run.troubles.push(error.stack))
await run.settle()
await run.close()

if (run.troubles.length > 0) {
  const file = `.cache/soak-${encodeURIComponent(run.seed)}.json`
  mkdirSync(".cache", { recursive: true })
  writeFileSync(file, JSON.stringify({ ...history, log: run.log }))
  console.error(`\n${run.troubles.join("\n")}\n\nFailed. The history is in ${file}.`)
  console.error(`To repeat it: npm run soak -- --seed ${run.seed} --faults ${faults} --seconds ${seconds}`)
}
process.exit(run.troubles.length > 0 ? 1 : 0)
