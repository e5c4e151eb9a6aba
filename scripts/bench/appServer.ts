/** Codex's own app-server, spoken to directly, as the peer of Ally's rows. */
import { spawn } from "node:child_process"
import { EventEmitter, once } from "node:events"
import { createInterface } from "node:readline"
import { CODEX, type World } from "../../test/support/world.ts"

export async function startAppServer(world: Pick<World, "env" | "codexHome" | "workspace">) {
  const env = { ...world.env, CODEX_HOME: world.codexHome }
  const child = spawn(CODEX, ["app-server"], { cwd: world.workspace, env, stdio: ["pipe", "pipe", "ignore"] })
  const heard = new EventEmitter().setMaxListeners(0)
  createInterface(child.stdout).on("line", (line) => {
    const { id, method, params, result, error } = JSON.parse(line)
    if (error !== undefined) heard.emit("error", new Error(error.message))
    else if (method === "turn/completed") heard.emit(params.threadId, params.turn)
    else if (method === undefined) heard.emit(String(id), result)
  })
  let requests = 0
  const request = async (method: string, params: object) => {
    child.stdin.write(`${JSON.stringify({ id: ++requests, method, params })}\n`)
    return (await once(heard, String(requests)))[0]
  }
  await request("initialize", { clientInfo: { name: "bench", version: "0" }, capabilities: { experimentalApi: true } })
  return {
    request,
    nextTurnOf: async (thread: string) => (await once(heard, thread))[0],
    stop: () => (child.kill() ? once(child, "exit") : Promise.resolve()),
  }
}
