import Sqlite from "better-sqlite3"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { expect } from "vitest"
import { test } from "../support/fixtures.ts"

test("a command outwaits a writer that holds the database for longer than SQLite itself waits", async ({ world }) => {
  await world.json(["assistant", "add", "shop", "--workspace", world.workspace])
  const rival = new Sqlite(join(world.allyHome, "ally.db")).exec("BEGIN IMMEDIATE")
  const adding = world.ally(["assistant", "add-workspace", "shop", world.otherWorkspace])
  await Promise.race([adding, sleep(7000)])
  rival.exec("COMMIT").close()
  expect(await adding).toMatchObject({ code: 0, stderr: "" })
})
