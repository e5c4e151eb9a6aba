/** The rival writer: a terminal on the relay that writes to any thread, and now and then takes one. */
import Sqlite from "better-sqlite3"
import { once } from "node:events"
import { realpathSync } from "node:fs"
import { connect } from "node:net"
import { join } from "node:path"
import { WebSocket } from "ws"
import { controlSocketPath } from "../../src/codex/controlSocket.ts"
import type { World } from "../../test/support/world.ts"
import { recentHandles } from "./chats.ts"
import type { Host } from "./host.ts"
import { now, PATIENCE, type Run } from "./Run.ts"

/** Codex's id for a thread, which Ally shows nobody. */
export function codexIdOf(world: World, handle: string) {
  const database = new Sqlite(join(world.allyHome, "ally.db"), { readonly: true })
  const id = database.prepare("SELECT id FROM threads WHERE handle = ?").pluck().get(handle)
  database.close()
  return String(id)
}

/** Sends requests in turn on a new connection, for as long as that lasts. */
async function speak(codexHome: string, requests: ReadonlyArray<{ method: string; params: object }>) {
  const path = realpathSync(controlSocketPath(codexHome))
  const socket = new WebSocket("ws://localhost", { createConnection: () => connect(path), perMessageDeflate: false })
  const send = (id: number) =>
    id < requests.length ? socket.send(JSON.stringify({ id, ...requests[id] })) : socket.close()
  socket.on("open", () => send(0))
  socket.on("message", (data) => {
    const { id, method } = JSON.parse(data.toString())
    if (method === undefined) send(id + 1)
  })
  await once(socket, "close", { signal: AbortSignal.timeout(PATIENCE) })
}

export function rivalTerminal(run: Run, world: World, host: Host, codexHome: string) {
  const { claims, messages } = run.history
  const surface = "terminal"

  async function write(handle: string) {
    const [text, began, threadId] = [run.unique("msg"), now(), codexIdOf(world, handle)]
    await speak(codexHome, [
      { method: "initialize", params: { clientInfo: { name: "soak", version: "0" } } },
      { method: "thread/resume", params: { threadId } },
      { method: "turn/start", params: { threadId, input: [{ type: "text", text, text_elements: [] }] } },
    ]).catch((error) => {
      // A relay that is down is expected. One that hangs is not.
      if (error.name === "AbortError") throw error
    })
    messages.push({ text, surface, handle, began, ended: now() })
  }

  run.every(1200, "the terminal", async (dice) => {
    const handle = dice.pick(recentHandles(run))
    if (dice.chance(0.15)) {
      await host.whileUp(async () => {
        const began = now()
        const { code } = await world.ally(["continue", "--thread", handle, "--no-open"])
        claims.push({ surface, handle, began, ended: now(), confirmed: code === 0 })
      })
    }
    await write(handle)
  })
}
