/** How a command's time and memory grow with ten times the events. */
import { type ChildProcess, execFile } from "node:child_process"
import { once } from "node:events"
import { setTimeout as sleep } from "node:timers/promises"
import { promisify } from "node:util"
import type { Engine } from "../../test/support/postgres.ts"
import { millis, type Row } from "./measure.ts"

const [FEW, MANY] = [10_000, 100_000]

/** Milliseconds, and the peak MiB of each process. */
export type Cost = Record<"time" | "command" | "server", number>

const residentMebibytes = (pid: number | undefined): Promise<number> =>
  promisify(execFile)("ps", ["-o", "rss=", "-p", String(pid)]).then(
    ({ stdout }) => Number(stdout) / 1024,
    () => 0,
  )

/** Watches a command that has just been started, to its end. */
export async function costOf(command: ChildProcess, serverPid: number | undefined): Promise<Cost> {
  const start = performance.now()
  const cost = { time: 0, command: 0, server: 0 }
  void once(command, "close").then(() => (cost.time = performance.now() - start))
  for (; cost.time === 0; await sleep(50)) {
    cost.command = Math.max(cost.command, await residentMebibytes(command.pid))
    cost.server = Math.max(cost.server, await residentMebibytes(serverPid))
  }
  return cost
}

const mebibytes = (amount: number): string => `${amount.toFixed(0)} MiB`

export const growthRows = (job: string, measure: (engine: Engine, events: number) => Promise<Cost>) =>
  async function* (engine: Engine): AsyncGenerator<Row> {
    const [few, many] = [await measure(engine, FEW), await measure(engine, MANY)]
    const rows = [
      ["time", "time", millis, 12],
      ["command", "the command's memory", mebibytes, 1.5],
      ["server", "the server's memory", mebibytes, 1.5],
    ] as const
    for (const [key, name, spell, atMost] of rows) {
      yield {
        what: `${job} of ${MANY}, ${name}, ${engine}`,
        measured: spell(many[key]),
        ratio: many[key] / few[key],
        against: `${FEW} events, ${spell(few[key])}`,
        goal: { atMost },
      }
    }
  }
