// A long history, written straight into a world's journal as a backfill leaves it. Codex would take hours to make one.
import Sqlite from "better-sqlite3"
import { join } from "node:path"
import { newId } from "./server.ts"

const EVENTS_PER_TASK = 20

export function seedJournal(world: { allyHome: string }, events: number, textOf: (index: number) => string) {
  const database = new Sqlite(join(world.allyHome, "ally.db"))
  const addTask = database.prepare(
    "INSERT INTO tasks (id, codex_id, project, local_reason, backfilled) VALUES (?, '', ?, 'notNew', 1)",
  )
  const addEvent = database.prepare(`
    INSERT INTO events (task, turn, kind, ordinal, turn_order, occurred_at, cut, bytes, status, reason, text)
    VALUES (@task, @turn, @kind, 0, @at, @at, 0, @bytes, 'local', 'backfilled', @text)`)
  database.transaction(() => {
    const project = newId()
    database.prepare("INSERT INTO projects (id, path, alias) VALUES (?, ?, 'archive')").run(project, `/${project}`)
    let [task, turn, at] = ["", "", Date.UTC(2026, 0)]
    for (let index = 0; index < events; index++) {
      if (index % EVENTS_PER_TASK === 0) addTask.run((task = newId()), project)
      if (index % 2 === 0) [turn, at] = [newId(), at + 1000]
      const [kind, text] = [index % 2 === 0 ? "prompt" : "answer", textOf(index)]
      addEvent.run({ task, turn, kind, at, text, bytes: Buffer.byteLength(text) })
    }
  })()
  database.close()
}
