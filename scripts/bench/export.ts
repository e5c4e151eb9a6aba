/** `ally export` of ten times the events, on each engine: its time, and the peak memory of the command and the server. */
import { execFile, spawn } from "node:child_process"
import { once } from "node:events"
import { setTimeout as sleep } from "node:timers/promises"
import { promisify } from "node:util"
import { signedInDevice } from "../../test/support/devices.ts"
import type { Engine } from "../../test/support/postgres.ts"
import { enrol, newId, startServer } from "../../test/support/server.ts"
import { ALLY } from "../../test/support/world.ts"
import { millis, onEachEngine, type Row } from "./measure.ts"
import { textSource } from "./text.ts"

const [FEW, MANY] = [10_000, 100_000]
const [BATCH, EVENTS_PER_TASK] = [100, 20]

const residentMebibytes = (pid: number | undefined): Promise<number> =>
  promisify(execFile)("ps", ["-o", "rss=", "-p", String(pid)]).then(
    ({ stdout }) => Number(stdout) / 1024,
    () => 0,
  )

async function exportOf(engine: Engine, events: number): Promise<Record<"time" | "command" | "server", number>> {
  const server = await startServer(engine, ["--rate-limit", "100000"])
  const [device, source] = [await enrol(await server.addUser("author")), textSource()]
  const reader = await signedInDevice(server, "author")
  try {
    for (let batch = 0; batch < events / BATCH; batch++) {
      if (batch % 50 === 0) await device.checkIn()
      const tasks = Array.from({ length: BATCH / EVENTS_PER_TASK }, newId)
      const eventAt = (_: unknown, at: number) =>
        device.event({ task: tasks[at % tasks.length], text: source.text(1000) })
      await device.upload(...Array.from({ length: BATCH }, eventAt))
    }
    // Indexing must be over, and its memory given back.
    await device.upload(device.event({ text: "lastword" }))
    while ((await device.api.get("/tasks?search=lastword")).tasks.length === 0) await sleep(500)
    await server.restart()

    const start = performance.now()
    const command = spawn(process.execPath, [ALLY, "export"], { env: reader.env })
    let [lines, time] = [0, 0]
    command.stdout.on("data", (chunk: Buffer) => (lines += chunk.toString("latin1").split("\n").length - 1))
    void once(command, "close").then(() => (time = performance.now() - start))
    const peak = { command: 0, server: 0 }
    for (; time === 0; await sleep(50)) {
      peak.command = Math.max(peak.command, await residentMebibytes(command.pid))
      peak.server = Math.max(peak.server, await residentMebibytes(server.pid()))
    }
    if (lines !== events + 1) throw new Error(`The export held ${lines} of ${events + 1} events`)
    return { time, ...peak }
  } finally {
    await reader.close()
    await server.stop()
  }
}

async function* exportOn(engine: Engine): AsyncGenerator<Row> {
  const [few, many] = [await exportOf(engine, FEW), await exportOf(engine, MANY)]
  const mebibytes = (amount: number): string => `${amount.toFixed(0)} MiB`
  const rows = [
    ["time", "time", millis, 12],
    ["command", "the command's memory", mebibytes, 1.5],
    ["server", "the server's memory", mebibytes, 1.5],
  ] as const
  for (const [key, name, spell, atMost] of rows) {
    yield {
      what: `Export of ${MANY}, ${name}, ${engine}`,
      measured: spell(many[key]),
      ratio: many[key] / few[key],
      against: `${FEW} events, ${spell(few[key])}`,
      goal: { atMost },
    }
  }
}

export const exporting = onEachEngine(exportOn)
