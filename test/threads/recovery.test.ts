import Sqlite from "better-sqlite3"
import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect } from "vitest"
import { test } from "../support/fixtures.ts"
import { appServers, eventually } from "../support/world.ts"

/**
 * Crashes the host and Codex over the message "doubtful", before Ally has noted that Codex took it. The transcript ends
 * with the first new line that holds `lastWritten`, and Codex's index of it knows nothing of the turn.
 */
async function crashOverMessage(bot, lastWritten) {
  const find = (pattern) =>
    join(
      bot.assistantHome,
      readdirSync(bot.assistantHome, { recursive: true }).find((name) => pattern.test(name)),
    )
  const onDatabase = (statement) => new Sqlite(join(bot.allyHome, "ally.db")).exec(statement).close()
  const crash = async () => {
    await bot.killHost()
    await eventually(async () => (await appServers(bot)).length === 0)
  }
  // Stopped by its owner, which must not be mistaken for a turn that died.
  bot.model.hold("before")
  await bot.chat.send("before")
  await bot.model.request("before")
  await bot.chat.ask("/stop", { expect: /stopped|interrupted/i })
  await bot.json(["stop"])
  const [index, transcript] = [find(/^thread_history.*sqlite$/), find(/rollout-.*jsonl$/)]
  new Sqlite(index).exec(`VACUUM INTO '${bot.root}/index'`).close()
  const earlier = readFileSync(transcript, "utf8")

  await bot.startHost()
  onDatabase("CREATE TRIGGER unnoted BEFORE INSERT ON awaited_turns BEGIN SELECT RAISE(FAIL, 'full'); END")
  const held = bot.model.hold("doubtful")
  await bot.chat.send("doubtful")
  await bot.model.request("doubtful")
  await eventually(() => readFileSync(transcript, "utf8").includes('"client_id"', earlier.length))
  await crash()
  held.release()

  onDatabase("DROP TRIGGER unnoted")
  const whole = readFileSync(transcript, "utf8")
  const end = lastWritten ? whole.indexOf("\n", whole.indexOf(lastWritten, earlier.length)) + 1 : earlier.length
  writeFileSync(transcript, whole.slice(0, end))
  for (const ending of ["-wal", "-shm"]) rmSync(index + ending, { force: true })
  copyFileSync(join(bot.root, "index"), index)
  await bot.startHost()
}

test.for([
  ["nothing of it", undefined, "echo: doubtful"],
  ["its text but not its id", '"text":"doubtful"', "may not have run"],
  ["all of it, but not yet in its index", '"client_id"', "stopped before the turn finished"],
])(
  "a message is in its thread once after a crash, when Codex had stored %s",
  async ([, lastWritten, told], { bot }) => {
    await crashOverMessage(bot, lastWritten)
    await bot.chat.next(told)
    await bot.chat.ask("after", { expect: "echo: after" })
    expect((await bot.model.request("after")).userTexts).toEqual(["before", "doubtful", "after"])
  },
)
