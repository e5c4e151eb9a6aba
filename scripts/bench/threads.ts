import * as SqlClient from "@effect/sql/SqlClient"
import Sqlite from "better-sqlite3"
import * as ConfigProvider from "effect/ConfigProvider"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { randomUUID } from "node:crypto"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { AssistantName, ThreadId } from "../../src/domain/ids.ts"
import * as LocalDatabase from "../../src/sql/LocalDatabase.ts"
import * as ThreadRegistry from "../../src/threads/ThreadRegistry.ts"
import { AUTHOR, type BotWorld, createBotWorld } from "../../test/support/bot.ts"
import { ALLY } from "../../test/support/world.ts"
import { againstNode, type Row, run, timed } from "./measure.ts"
import { textSource } from "./text.ts"

/** Rows in Ally's registry and in Codex's index, which is all that a list reads. */
export async function addThreads(bot: BotWorld, count: number): Promise<void> {
  const { text } = textSource()
  const ids = Array.from({ length: count }, () => ThreadId.make(randomUUID()))
  await Effect.forEach(ids, (id, index) =>
    Effect.gen(function* () {
      const registry = yield* ThreadRegistry.ThreadRegistry
      const assistant = AssistantName.make("shop")
      const lastActiveAt = Date.now() - index * 3_600_000
      yield* registry.register({ id, assistant, workspace: bot.workspace, attached: false, lastActiveAt })
      yield* registry.update(id, { latestPrompt: text(20 + (index % 100)) })
    }),
  ).pipe(
    (adding) => Effect.flatMap(SqlClient.SqlClient, (sql) => sql.withTransaction(adding)),
    Effect.provide(Layer.provideMerge(ThreadRegistry.layer, LocalDatabase.layer)),
    Effect.withConfigProvider(ConfigProvider.fromJson(bot.env)),
    Effect.runPromise,
  )
  const index = new Sqlite(join(bot.assistantHome, "state_5.sqlite"))
  index
    .prepare(
      `INSERT INTO threads (id, rollout_path, created_at, updated_at, source, model_provider, cwd, title, sandbox_policy,
        approval_mode, preview) SELECT value, '', 0, 0, 'cli', '', ?, '', '', '', 'text' FROM json_each(?)`,
    )
    .run(bot.workspace, JSON.stringify(ids))
  index.close()
}

export async function* threads(): AsyncGenerator<Row> {
  const bot = await createBotWorld()
  try {
    await bot.chat.ask("a first turn", { expect: "echo:" })
    const [{ handle }] = await bot.threads()
    await addThreads(bot, 1999)

    for (const args of [["threads"], ["threads", "--json"]]) {
      yield await againstNode(`ally ${args.join(" ")}, 2,000 threads`, 4.5, () =>
        timed(() => run(process.execPath, [ALLY, ...args], bot.env)),
      )
    }

    // The thread is open in a terminal, as when someone has just left their desk.
    const terminal = bot.allyTerminal(["continue", "--thread", handle])
    await terminal.waitFor("echo: a first turn")
    yield await againstNode("/takeover, webhook to reply", 2, async (round) => {
      await bot.json(["continue", "--no-open", "--thread", handle])
      await sleep(100)
      const chat = bot.feishu.privateChat(AUTHOR, `oc_${round}`)
      return timed(() => chat.ask(`/takeover ${handle}`, { expect: "echo: a first turn" }))
    })
  } finally {
    await bot.close()
  }
}
