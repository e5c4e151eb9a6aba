/** A host that waits for a webhook, beside a Node that waits for nothing. Codex's processes are not counted. */
import { spawn } from "node:child_process"
import { readdirSync, readFileSync } from "node:fs"
import { setTimeout as sleep } from "node:timers/promises"
import { createBotWorld } from "../../test/support/bot.ts"
import { type Row, run } from "./measure.ts"

/** V8 gives back what a start needed once it has seen no work for some seconds. */
const SETTLE_MILLIS = 20_000
const WATCH_MILLIS = 10_000

const residentMegabytes = (pid: number | undefined): number => Number(run("/bin/ps", ["-o", "rss=", `${pid}`])) / 1024

/** Linux's `ps` counts only whole seconds, and macOS has no /proc. */
const cpuMillis = (pid: number): number =>
  process.platform === "linux"
    ? readdirSync(`/proc/${pid}/task`)
        .map((thread) => parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8")) / 1e6)
        .reduce((sum, each) => sum + each)
    : run("/bin/ps", ["-o", "time=", `${pid}`])
        .split(":")
        .reduce((sum, part) => sum * 60 + Number(part) * 1000, 0)

export async function* idle(): AsyncGenerator<Row> {
  const bot = await createBotWorld()
  const node = spawn(process.execPath, ["-e", "setInterval(() => {}, 1e9)"], { env: {}, stdio: "ignore" })
  try {
    await bot.chat.ask("a first turn", { expect: "echo:" })
    const { pid } = await bot.json(["status"])
    await sleep(SETTLE_MILLIS)
    const before = cpuMillis(pid)
    await sleep(WATCH_MILLIS)
    const used = cpuMillis(pid) - before
    const [ours, theirs] = [residentMegabytes(pid), residentMegabytes(node.pid)]
    yield {
      what: "Idle host after a turn, resident memory",
      measured: `${ours.toFixed(1)} MB`,
      ratio: ours / theirs,
      against: `node, ${theirs.toFixed(1)} MB`,
      goal: { atMost: 1.7 },
    }
    yield {
      what: `The same, processor time in ${WATCH_MILLIS / 1000} s`,
      measured: `${used.toFixed(1)} ms`,
      ratio: (100 * used) / WATCH_MILLIS,
      against: "1% of a core",
      goal: { atMost: 0.5 },
    }
  } finally {
    node.kill()
    await bot.close()
  }
}
