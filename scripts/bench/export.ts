/** `ally export` of ten times the events, on each engine: its time, and the peak memory of the command and the server. */
import { spawn } from "node:child_process"
import { setTimeout as sleep } from "node:timers/promises"
import { signedInDevice } from "../../test/support/devices.ts"
import type { Engine } from "../../test/support/postgres.ts"
import { enrol, newId, startServer } from "../../test/support/server.ts"
import { ALLY } from "../../test/support/world.ts"
import { type Cost, costOf, growthRows } from "./growth.ts"
import { onEachEngine } from "./measure.ts"
import { textSource } from "./text.ts"

const [BATCH, EVENTS_PER_TASK] = [100, 20]

async function exportOf(engine: Engine, events: number): Promise<Cost> {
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
    while ((await device.api.search("lastword")).length === 0) await sleep(500)
    await server.restart()

    const command = spawn(process.execPath, [ALLY, "export"], { env: reader.env })
    let lines = 0
    command.stdout.on("data", (chunk: Buffer) => (lines += chunk.toString("latin1").split("\n").length - 1))
    const cost = await costOf(command, server.pid())
    if (lines !== events + 1) throw new Error(`The export held ${lines} of ${events + 1} events`)
    return cost
  } finally {
    await reader.close()
    await server.stop()
  }
}

export const exporting = onEachEngine(growthRows("Export", exportOf))
