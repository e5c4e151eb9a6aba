/** A message's whole way, from the webhook to the answer in the chat, beside the same turn on a bare app-server. */
import { setTimeout as sleep } from "node:timers/promises"
import { AUTHOR, type BotWorld, createBotWorld } from "../../test/support/bot.ts"
import { startAppServer } from "./appServer.ts"
import { median, millis, type Row, timed } from "./measure.ts"

const [WARM_UP, ROUNDS] = [4, 31]

/** Gives the milliseconds that the answer took. */
type Ask = (prompt: string) => Promise<number>

/** Runs in the home that the assistant's own was seeded from, so both have the same settings and model. */
async function startDirect(bot: BotWorld): Promise<{ newThread: () => Promise<Ask>; stop: () => Promise<unknown> }> {
  const { request, nextTurnOf, stop } = await startAppServer(bot)
  return {
    async newThread() {
      const { thread } = await request("thread/start", { cwd: bot.workspace })
      return (text) =>
        timed(async () => {
          const input = [{ type: "text", text, text_elements: [] }]
          const [turn] = await Promise.all([
            nextTurnOf(thread.id),
            request("turn/start", { threadId: thread.id, input }),
          ])
          if (turn.status !== "completed") throw new Error(`A direct turn ended as ${turn.status}`)
        })
    },
    stop,
  }
}

/** The clock stops as the answer reaches the stand-in, whose checks of it are not Ally's work. */
function inChat({ feishu }: BotWorld, chatId: string): Ask {
  const each = feishu.privateChat(AUTHOR, chatId)
  return async (prompt) => {
    const began = performance.now()
    await each.ask(prompt, { expect: `echo: ${prompt}` })
    const call = feishu.calls.findLast(
      ({ body }) => body.receive_id === chatId && body.content?.includes(`echo: ${prompt}`),
    )
    if (call === undefined) throw new Error("The answer was not sent to its chat")
    return call.arrivedAt - began
  }
}

export async function* chat(): AsyncGenerator<Row> {
  const bot = await createBotWorld()
  const direct = await startDirect(bot)
  try {
    for (const count of [1, 20]) {
      const threads: Array<Ask> = []
      const chats: Array<Ask> = []
      for (let index = 0; index < count; index++) {
        chats.push(inChat(bot, `oc_${count}_${index}`))
        threads.push(await direct.newThread())
      }
      const sample = async (askers: ReadonlyArray<Ask>, round: number): Promise<number> => {
        // Lets the other side fall idle, and keeps each chat below Feishu's rate.
        await sleep(200)
        return median(await Promise.all(askers.map((ask) => ask(`round ${round}`))))
      }
      const rounds: Array<{ ours: number; theirs: number }> = []
      for (let round = -WARM_UP; round < ROUNDS; round++) {
        const [theirs, ours] = [await sample(threads, round), await sample(chats, round)]
        if (round >= 0) rounds.push({ ours, theirs })
      }
      const [ours, theirs] = [median(rounds.map((each) => each.ours)), median(rounds.map((each) => each.theirs))]
      yield {
        what: `Message to answer, ${count === 1 ? "1 chat" : `${count} chats at once`}`,
        measured: millis(ours),
        ratio: ours / theirs,
        against: `app-server, ${millis(theirs)}`,
        goal: { atMost: 1.5 },
      }
    }
  } finally {
    await direct.stop()
    await bot.close()
  }
}
