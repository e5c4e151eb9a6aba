/** A long answer in small pieces, through the relay and straight from the same app-server's socket. */
import Sqlite from "better-sqlite3"
import { EventEmitter, once } from "node:events"
import { readdirSync } from "node:fs"
import { connect } from "node:net"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { WebSocket } from "ws"
import { createBotWorld } from "../../test/support/bot.ts"
import { median, millis, type Row, timed } from "./measure.ts"
import { textSource } from "./text.ts"

const [WARM_UP, ROUNDS] = [3, 11]

/** Speaks to Codex as its terminal UI does. */
async function openTerminal(path: string) {
  const socket = new WebSocket("ws://localhost/", { createConnection: () => connect(path), perMessageDeflate: false })
  const heard = new EventEmitter()
  let [requests, streamed] = [0, ""]
  socket.on("message", (data) => {
    const { id, method, params, result, error } = JSON.parse(data.toString())
    if (error !== undefined) heard.emit("error", new Error(error.message))
    else if (method === "item/agentMessage/delta") streamed += params.delta
    else heard.emit(method ?? String(id), result)
  })
  const request = async (method: string, params: object) => {
    socket.send(JSON.stringify({ id: ++requests, method, params }))
    return (await once(heard, String(requests)))[0]
  }
  await once(socket, "open")
  await request("initialize", { clientInfo: { name: "bench", version: "0" } })

  /** Gives what was streamed. */
  const ask = async (threadId: string, text: string): Promise<string> => {
    streamed = ""
    const input = [{ type: "text", text, text_elements: [] }]
    await Promise.all([once(heard, "turn/completed"), request("turn/start", { threadId, input })])
    return streamed
  }
  return { request, ask }
}

export async function* relay(): AsyncGenerator<Row> {
  const bot = await createBotWorld()
  try {
    await bot.newThread()
    const database = new Sqlite(join(bot.allyHome, "ally.db"), { readonly: true })
    const managed = String(database.prepare("SELECT id FROM threads").pluck().get())
    database.close()
    const folder = join(bot.allyHome, "run")
    const open = (ending: string) =>
      openTerminal(join(folder, readdirSync(folder).find((f) => f.endsWith(ending)) ?? ""))
    const [relayed, direct] = [await open(".relay"), await open(".codex")]
    await relayed.request("thread/resume", { threadId: managed })
    // The host follows only its own threads, so it does no work for this one.
    const { thread } = await direct.request("thread/start", { cwd: bot.workspace })

    const text = textSource().text(60 * 1024)
    const pieces = text.match(/[^]{1,6}/g) ?? []
    bot.model.script("at length", () => ({ pieces }))
    const sample = async (terminal: typeof direct, id: string): Promise<number> => {
      await sleep(100)
      return timed(async () => {
        if ((await terminal.ask(id, "at length")) !== text) throw new Error("The answer did not arrive whole")
      })
    }
    const rounds: Array<{ ours: number; theirs: number }> = []
    for (let round = -WARM_UP; round < ROUNDS; round++) {
      const [theirs, ours] = [await sample(direct, thread.id), await sample(relayed, managed)]
      if (round >= 0) rounds.push({ ours, theirs })
    }
    yield {
      what: `Through the relay, 60 KB in ${pieces.length} pieces`,
      measured: millis(median(rounds.map(({ ours }) => ours))),
      ratio: median(rounds.map(({ ours, theirs }) => ours / theirs)),
      against: `direct, ${millis(median(rounds.map(({ theirs }) => theirs)))}`,
      goal: { atMost: 1.1 },
    }
  } finally {
    await bot.close()
  }
}
