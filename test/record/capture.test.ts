import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import * as fs from "node:fs"
import { dirname, join } from "node:path"
import { expect } from "vitest"
import { codexId, fireHook, installedLine, startTask } from "../support/capture.ts"
import { movableClock } from "../support/clock.ts"
import { test } from "../support/fixtures.ts"
import { eventually } from "../support/world.ts"
import { local } from "./local.ts"

const recording = async (world) => {
  await world.json(["record", "enable", "--yes"])
  return local(world)
}
const spooled = (world) =>
  fs
    .readdirSync(join(world.allyHome, "spool"), { recursive: true, encoding: "utf8" })
    .filter((name) => name.includes("/") && !/^(current|set-aside)/.test(name))
    .map((name) => join(world.allyHome, "spool", name))
const setAside = (world) => {
  const folder = join(world.allyHome, "spool/set-aside")
  return fs.readdirSync(folder).map((name) => join(folder, name))
}
const signIn = (id) => [
  "UPDATE accounts SET active = 0",
  `INSERT INTO accounts (id, url, server_id, user_id, name, token, active, device)
   VALUES (${id}, 'url', 'server', 'user${id}', 'user${id}', 'token', 1, 'device${id}')`,
]

test("A27 the real Codex fires the hooks, and a failed turn does not stay working", async ({ world }) => {
  const record = await recording(world)
  await world.codexExec("修复 login")
  world.model.fail("doomed")
  await expect(world.codexExec("doomed")).rejects.toThrow()
  const [failed, fine] = await record.tasks()
  expect(failed).toMatchObject({ title: "doomed", state: "interrupted" })
  expect(fine).toMatchObject({ project: "shop", state: "turn_finished", staysLocal: "signedOut" })
  expect(await record.said(fine.id.slice(0, 8))).toEqual(["1 prompt 修复 login", "1 answer echo: 修复 login"])
  expect(spooled(world)).toEqual([])
})

test("A26 a later assistant's steered turn is kept, with its handle and account", async ({ world }) => {
  const record = await recording(world)
  await record.change(...signIn(1))
  world.model.workUntilSteered("first")
  const terminal = world.allyTerminal(["new", "--yes"])
  await terminal.waitFor(/scripted/)
  await terminal.submit("first")
  await world.model.request("first")
  await terminal.submit("and this")
  await eventually(async () => (await record.tasks())[0]?.state === "turn_finished")
  const [{ handle }] = (await world.json(["threads"])).threads
  const tasks = await record.tasks()
  expect(tasks).toMatchObject([{ handle, staysLocal: null }])
  expect(await record.said(tasks[0].id)).toEqual(["1 prompt first", "1 prompt and this", "1 answer echo: and this"])
})

test("A26 a second Stop is kept, a subagent is not, and a clock set back reorders nothing", async ({ world }) => {
  const record = await recording(world)
  const task = await startTask(world)
  await task.turn("one", "a")
  await task.answer("b")
  await task.fire("UserPromptSubmit", { turn_id: codexId(), agent_id: codexId(), prompt: "child" })
  await task.prompt("two", codexId(Date.now() - 3_600_000))
  await task.answer(null)
  await task.end()
  expect(await record.said(task.id)).toEqual(["1 prompt one", "1 answer a", "1 answer b", "2 prompt two", "2 answer "])
})

test("A29 waiting events keep the policy of their time", async ({ world }) => {
  const record = await recording(world)
  await record.change(...signIn(1))
  const old = await startTask(world)
  await old.prompt("before the share")
  await record.change(
    `INSERT INTO projects (id, path, alias) VALUES ('p', '${world.workspace}', 'shop')`,
    "INSERT INTO routes VALUES ('r', 1, 'p', 'team', 'Team', 1)",
  )
  await old.prompt("old task")
  const shared = await startTask(world)
  await shared.prompt("shared")
  await (await startTask(world, { source: "fork" })).prompt("forked")
  await record.change("DELETE FROM routes")
  await shared.prompt("unshared")
  await record.change(...signIn(2))
  await old.prompt("after the switch")
  const rows = await record.rows("SELECT text, account, reason, stamp ->> 'route' FROM events ORDER BY source_seq")
  expect(rows.map(Object.values)).toEqual([
    ["before the share", 1, null, null],
    ["old task", 1, null, null],
    ["shared", 1, null, "r"],
    ["forked", null, "notNew", null],
    ["unshared", 1, null, null],
    ["after the switch", 1, "otherAccount", null],
  ])
  expect(await record.tasks()).toMatchObject([{ title: "forked" }])
})

test("a failed policy change leaves the policy; one that crashed leaves events local", async ({ world }) => {
  const record = await recording(world)
  await record.change(...signIn(1))
  await expect(record.change("UPDATE accounts SET halt = 'paused'", "not sql")).rejects.toThrow()
  const task = await startTask(world)
  await task.prompt("failed")
  const spool = join(world.allyHome, "spool")
  fs.mkdirSync(join(spool, "uncommitted"))
  fs.unlinkSync(join(spool, "current"))
  fs.symlinkSync("uncommitted", join(spool, "current"))
  await task.prompt("crashed")
  await record.tasks()
  await task.prompt("repaired")
  const rows = await record.rows("SELECT reason FROM events ORDER BY source_seq")
  expect(rows.map(({ reason }) => reason)).toEqual([null, "policyUnknown", null])
})

test("a crash while learning from the server leaves events under the policy before, and no other crash does", async ({
  world,
}) => {
  const record = await recording(world)
  await record.change(...signIn(1))
  const task = await startTask(world)
  const crashIn = (method) =>
    record.use(({ sql, spool }) =>
      Effect.flip(
        sql.withTransaction(
          Effect.zipRight(spool[method](sql`UPDATE accounts SET device_epoch = 7`), Effect.fail("crash")),
        ),
      ),
    )
  await crashIn("adoptPolicy")
  await task.prompt("not yet heard")
  await crashIn("changePolicy")
  await task.prompt("perhaps stopped")
  await crashIn("adoptPolicy")
  await task.prompt("still perhaps stopped")
  expect(await record.rows("SELECT reason, stamp ->> 'deviceEpoch' AS epoch FROM events ORDER BY source_seq")).toEqual([
    { reason: null, epoch: 0 },
    { reason: "policyUnknown", epoch: null },
    { reason: "policyUnknown", epoch: null },
  ])
})

test("a clock that leaps sweeps no folder from under a hook, and old folders still go", async ({ world }) => {
  const record = await recording(world)
  const spool = join(world.allyHome, "spool")
  const entered = fs.realpathSync(join(spool, "current"))
  const clock = movableClock(world.root)
  clock.move(24 * 3600_000)
  const drainTomorrow = () => world.json(["tasks", "--local"], { env: clock.env })
  await record.change(...signIn(1))
  await drainTomorrow()

  const session = { session_id: codexId(), cwd: world.workspace, turn_id: codexId() }
  const payload = { ...session, hook_event_name: "UserPromptSubmit", prompt: "just in time" }
  fs.writeFileSync(join(entered, "late.json"), JSON.stringify(payload))
  expect((await drainTomorrow()).tasks).toMatchObject([{ title: "just in time" }])

  for (let change = 0; change < 8; change++) await record.change("SELECT 1")
  await drainTomorrow()
  expect(fs.existsSync(entered)).toBe(false)
})

test("a backlog is taken in once by rival processes, and a file that outlived a crash not again", async ({ world }) => {
  const record = await recording(world)
  const task = await startTask(world)
  await task.prompt("backlog")
  const file = spooled(world).find((path) => fs.readFileSync(path, "utf8").includes("backlog"))!
  const text = fs.readFileSync(file)
  for (let n = 1; n < 2000; n++) fs.writeFileSync(`${file}${n}.json`, text)
  await Promise.all([1, 2, 3].map(() => world.json(["record", "include", "--project", "."])))
  fs.writeFileSync(file, text)
  expect(await record.tasks()).toMatchObject([{ eventCount: 2000 }])
  expect(spooled(world)).toEqual([])
})

test("bad files are counted as lost and block nothing; text is masked and cut", async ({ world }) => {
  const record = await recording(world)
  for (const bad of ["", "{", "[]", "x".repeat(17 << 20)]) await fireHook(world, installedLine(world.codexHome), bad)
  const half = join(world.allyHome, "spool/current/half")
  fs.writeFileSync(half, "{")
  fs.utimesSync(half, 1, 1)
  const key = `ghp_${"a1B2c3".repeat(6)}`
  const task = await startTask(world)
  await task.turn(`use ${key}`, "长".repeat(70_000))
  const { events } = await record.drained(({ journal }) => journal.events(task.id, {}))
  expect(events[0].text).not.toContain(key)
  expect(events[1]).toMatchObject({ cut: true, text: "长".repeat(65_536) })
  expect((await record.use(({ collector }) => collector.health)).lost).toEqual([
    { reason: "malformed", count: 3 },
    { reason: "tooLarge", count: 1 },
    { reason: "unfinished", count: 1 },
  ])
  expect(spooled(world)).toEqual([])
  const sizes = setAside(world).map((path) => fs.statSync(path).size)
  expect(sizes.sort((a, b) => a - b)).toEqual([0, 1, 1, 2, 17 << 20])
})

test("a bad file is set aside privately for 7 days, and counted once even across a crash", async ({ world }) => {
  const record = await recording(world)
  await fireHook(world, installedLine(world.codexHome), "{ unmasked")
  const [original] = spooled(world)
  // The days count from when it is set aside, however long it waited.
  fs.utimesSync(original, 1, 1)
  await record.tasks()
  fs.renameSync(setAside(world)[0], original)
  await record.tasks()
  const [kept] = setAside(world)
  expect(fs.readFileSync(kept, "utf8")).toBe("{ unmasked")
  expect([dirname(kept), kept].map((path) => fs.statSync(path).mode & 0o777)).toEqual([0o700, 0o600])

  const leftAfter = async (days) => {
    const backdated = kept.replace(/(?<=set-aside\/)\d+/, (at) => String(Number(at) - days * 86_400_000))
    fs.renameSync(setAside(world)[0], backdated)
    await record.tasks()
    return setAside(world).length
  }
  expect([await leftAfter(6.875), await leftAfter(7)]).toEqual([1, 0])
  expect((await record.use(({ collector }) => collector.health)).lost).toEqual([{ reason: "malformed", count: 1 }])
})

test("excluding an unseen project covers its worktrees, and raises its epoch", async ({ world }) => {
  const record = await recording(world)
  await record.change(...signIn(1))
  const tree = join(world.root, "tree")
  const git = (...args) => world.run("git", ["-c", "user.name=author", "-c", "user.email=a@example.com", ...args])
  await git("init")
  await git("commit", "--allow-empty", "-m", "start")
  await git("worktree", "add", "-b", "fix", tree)
  const { id } = await world.json(["record", "exclude", "--project", world.folder("shop/src")])
  const task = await startTask(world, { cwd: tree })
  await task.prompt("hidden")
  await world.json(["record", "include", "--project", tree])
  await task.prompt("shown")
  await world.json(["record", "exclude", "--task", task.id.slice(0, 6).toUpperCase()])
  await task.prompt("hidden again")
  expect(await record.tasks()).toMatchObject([{ title: "shown", eventCount: 1, project: "shop", branch: "fix" }])
  expect(await record.rows("SELECT stamp ->> 'projectEpoch' AS epoch FROM events")).toEqual([{ epoch: 1 }])
  expect((await record.rows("SELECT intent FROM intents")).map(({ intent }) => JSON.parse(intent))).toEqual([
    { kind: "exclude", subject: id, epoch: 1 },
    { kind: "exclude", subject: task.id, epoch: 1 },
  ])
  expect(await world.failure(["record", "exclude", "--project", "typo"])).toMatchObject({ code: "WorkspaceMissing" })
})

test("the journal pages, searches and forgets", async ({ world }) => {
  const record = await recording(world)
  const first = await startTask(world)
  await first.turn("修复登录")
  await (await startTask(world, { cwd: world.otherWorkspace })).turn("write a post")
  const page = await record.drained(({ journal }) => journal.tasks({ limit: 1 }))
  expect(page.tasks).toMatchObject([{ project: "blog" }])
  for (const query of [{ cursor: page.next }, { search: "登录" }, { project: "SHOP" }]) {
    expect(await record.tasks(query)).toMatchObject([{ id: first.id }])
  }
  const { next } = await record.use(({ journal }) => journal.events(first.id, { limit: 1 }))
  const rest = await record.use(({ journal }) => journal.events(first.id, { cursor: next }))
  expect(rest).toMatchObject({ events: [{ kind: "answer" }], next: null })
  await record.use(({ journal }) => journal.forget(first.id))
  await first.prompt("later")
  expect(await record.tasks({ project: "shop" })).toMatchObject([{ eventCount: 1, staysLocal: "deleted" }])
})

test("a search of the journal pages through many tasks, and wants all its words in one text", async ({ world }) => {
  const record = await recording(world)
  const ids = []
  for (let at = 0; at < 35; at++) {
    const task = await startTask(world)
    await task.prompt(at % 17 === 0 ? `older\0 登录 retry` : "登录")
    await task.prompt(at % 17 === 0 ? `登录 retry ${at}` : "retry")
    ids.push(task.id)
  }
  const first = await record.drained(({ journal }) => journal.tasks({ search: "登录 retry", limit: 2 }))
  expect(first.tasks.map(({ snippet }) => snippet?.text)).toEqual(["登录 retry 34", "登录 retry 17"])
  const rest = await record.use(({ journal }) => journal.tasks({ search: "登录 retry", cursor: first.next! }))
  expect(rest).toMatchObject({ tasks: [{ id: ids[0] }], next: null })
  expect(await record.tasks({ search: "older 登录" })).toHaveLength(3)
})

test("arrivals follow the spool across a policy change", async ({ world }) => {
  const record = await recording(world)
  const work = async (index) => {
    if (index === 1) await record.change(...signIn(1))
    if (index < 2) await (await startTask(world)).prompt(`task ${index}`)
  }
  await record.use(({ collector }) =>
    collector.arrivals.pipe(
      Stream.zipWithIndex,
      Stream.take(3),
      Stream.runForEach(([, index]) => Effect.promise(() => work(index))),
    ),
  )
  expect((await record.use(({ journal }) => journal.tasks({}))).tasks).toHaveLength(2)
})

test("A19 the transcript gives an answer's earlier pieces only in a task that began while recording", async ({
  world,
}) => {
  const record = await recording(world)
  const answerIn = async (source: string) => {
    const [task, turn] = [await startTask(world, { source }), codexId()]
    const item = { type: "AgentMessage", content: [{ text: "First." }], phase: "partial_answer" }
    fs.mkdirSync(join(world.codexHome, "sessions"), { recursive: true })
    fs.writeFileSync(
      join(world.codexHome, "sessions", `${task.sessionId}.jsonl`),
      `${JSON.stringify({ payload: { turn_id: turn, item } })}\n`,
    )
    await task.prompt("go", turn)
    await task.answer("Last.")
    return (await record.said(task.id)).at(-1)
  }
  expect(await answerIn("startup")).toBe("1 answer First.\n\nLast.")
  expect(await answerIn("resume")).toBe("1 answer Last.")
})
