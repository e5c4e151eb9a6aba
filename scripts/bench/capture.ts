import { readdirSync } from "node:fs"
import { join } from "node:path"
import { codexId, installedLine } from "../../test/support/capture.ts"
import { createWorld } from "../../test/support/world.ts"
import { againstNode, type Row, run, timed } from "./measure.ts"
import { textSource } from "./text.ts"

export async function* capture(): AsyncGenerator<Row> {
  const world = await createWorld()
  try {
    await world.json(["record", "enable", "--yes"])
    const line = installedLine(world.codexHome)
    const payload = JSON.stringify({
      hook_event_name: "UserPromptSubmit",
      session_id: codexId(),
      turn_id: codexId(),
      cwd: world.workspace,
      prompt: textSource().text(1024),
    })
    let fired = 0
    const row = await againstNode("The hook, with a prompt of 1 KB", 0.3, () => {
      fired++
      // Given a socket for its input, as here, bash would otherwise read its start-up files.
      return timed(() => run("bash", ["--norc", "-c", line], world.env, payload))
    })
    const written = readdirSync(join(world.allyHome, "spool", "current")).filter((name) => name.endsWith(".json"))
    if (written.length !== fired) throw new Error("The hook did not capture every prompt")
    yield row
  } finally {
    await world.close()
  }
}
