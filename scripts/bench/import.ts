/** `ally import` of ten times the events, on each engine: its time, and the peak memory of the command and the server. */
import { spawn } from "node:child_process"
import { text } from "node:stream/consumers"
import { signedInDevice } from "../../test/support/devices.ts"
import { seedJournal } from "../../test/support/journal.ts"
import type { Engine } from "../../test/support/postgres.ts"
import { startServer } from "../../test/support/server.ts"
import { ALLY } from "../../test/support/world.ts"
import { type Cost, costOf, growthRows } from "./growth.ts"
import { onEachEngine } from "./measure.ts"
import { textSource } from "./text.ts"

async function importOf(engine: Engine, events: number): Promise<Cost> {
  const server = await startServer(engine)
  await server.addUser("author")
  const [device, source] = [await signedInDevice(server, "author"), textSource()]
  try {
    await device.json(["sync", "enable", "--yes"])
    seedJournal(device, events, () => source.text(1000))
    const command = spawn(process.execPath, [ALLY, "import", "--yes", "--json"], { env: device.env })
    const [cost, printed] = await Promise.all([costOf(command, server.pid()), text(command.stdout)])
    if (JSON.parse(printed).accepted !== events) throw new Error(`Not all ${events} events were imported: ${printed}`)
    return cost
  } finally {
    await device.close()
    await server.stop()
  }
}

export const importing = onEachEngine(growthRows("Import", importOf))
