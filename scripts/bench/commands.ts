/** The commands that only read, on a device with a record, a server, a team, an assistant and a running host. */
import { syncingDevice } from "../../test/support/devices.ts"
import { startServer } from "../../test/support/server.ts"
import { makeTeam } from "../../test/support/teams.ts"
import { ALLY } from "../../test/support/world.ts"
import { eventually } from "../../test/support/eventually.ts"
import { fillSpool } from "./backlog.ts"
import { againstNode, type Row, run, timed } from "./measure.ts"
import { mixedTexts, textSource } from "./text.ts"

const EVENTS = 3000

export async function* commands(): AsyncGenerator<Row> {
  const server = await startServer("sqlite")
  try {
    const author = await server.addUser("author")
    await makeTeam(author)
    const laptop = await syncingDevice(server, "author")
    try {
      await laptop.json(["start", "--detach", "--port", "0"])
      fillSpool(laptop, [...mixedTexts(EVENTS), "lastword"])
      await laptop.sync()
      // The server's indexing must not run beside the commands.
      await eventually(async () => (await author.search("lastword")).length > 0)
      const task = (await laptop.json(["tasks"])).tasks[1].id.slice(0, 8)
      const reads = ["tasks", `tasks --search ${textSource().word(1001)}`, `show ${task}`]
      const lists = ["share", "team", "account", "assistant", "device", "project"].map((noun) => `${noun} list`)
      const local = reads.map((line) => `${line} --local`)
      for (const line of ["--version", "--help", "status", ...local, ...reads, "sync status", ...lists]) {
        const sample = () => timed(() => run(process.execPath, [ALLY, ...line.split(" ")], laptop.env))
        yield await againstNode(`ally ${line.replace(/(--search|show) \S+/, "$1 …")}`, 6, sample, { rounds: 7 })
      }
    } finally {
      await laptop.close()
    }
  } finally {
    await server.stop()
  }
}
