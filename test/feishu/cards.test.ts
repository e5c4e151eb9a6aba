// The queue and its cards on a test clock. They reach the Feishu stand-in over HTTP, as a host's do.
import * as FileSystem from "@effect/platform/FileSystem"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import * as SqlClient from "@effect/sql/SqlClient"
import { expect, it } from "@effect/vitest"
import * as ConfigProvider from "effect/ConfigProvider"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import * as TestClock from "effect/TestClock"
import { setImmediate } from "node:timers/promises"
import { AssistantName, Handle, ThreadId, TurnId } from "../../src/domain/ids.ts"
import { ChatSurface } from "../../src/domain/surface.ts"
import type { Card } from "../../src/feishu/outbound/card.ts"
import * as Connections from "../../src/feishu/Connections.ts"
import * as FeishuApi from "../../src/feishu/FeishuApi.ts"
import * as Replies from "../../src/feishu/Replies.ts"
import type { Progress } from "../../src/feishu/settings.ts"
import * as TurnReports from "../../src/feishu/TurnReports.ts"
import * as LocalDatabase from "../../src/sql/LocalDatabase.ts"
import { AwaitedTurns } from "../../src/threads/AwaitedTurns.ts"
import * as LiveTurns from "../../src/threads/LiveTurns.ts"
import { Feishu } from "../support/feishu.ts"

const assistant = AssistantName.make("shop")
const surface = Schema.decodeUnknownSync(ChatSurface)("feishu:oc_1")
const thread = ThreadId.make("00000000-0000-7000-8000-000000000001")
const turn = { assistant, surface, handle: Handle.make("k7m2"), turn: TurnId.make("t1") }

const setUp = Effect.fnUntraced(function* (progress: Progress = "sparing") {
  const feishu = yield* Effect.acquireRelease(Effect.promise(Feishu.start), (started) =>
    Effect.promise(() => started.close()),
  )
  const clock = yield* Effect.clock
  feishu.rateClock = () => clock.unsafeCurrentTimeMillis()
  const state = { awaited: true, callsUnderWay: 0 }
  const counted =
    (call) =>
    (...args) =>
      Effect.acquireUseRelease(
        Effect.sync(() => state.callsUnderWay++),
        () => call(...args),
        () => Effect.sync(() => state.callsUnderWay--),
      )
  const api = Layer.effect(
    FeishuApi.FeishuApi,
    Effect.map(FeishuApi.FeishuApi, (real) => ({
      ...real,
      send: counted(real.send),
      patch: counted(real.patch),
      recall: counted(real.recall),
    })),
  ).pipe(Layer.provide(FeishuApi.layer))
  /** The test clock stands still while Feishu is being called. */
  const callsAnswered = Effect.promise(async () => {
    do await setImmediate()
    while (state.callsUnderWay > 0)
  })
  const awaited = Layer.mock(AwaitedTurns, {
    inThread: () => Effect.sync(() => (state.awaited ? [{ ...turn, thread, messageId: null }] : [])),
  })

  const ALLY_HOME = yield* (yield* FileSystem.FileSystem).makeTempDirectoryScoped()
  const services = yield* TurnReports.layer.pipe(
    Layer.provideMerge(Replies.layer),
    Layer.provideMerge(Layer.mergeAll(Connections.layer, LiveTurns.layer, api, awaited)),
    Layer.provideMerge(LocalDatabase.layer),
    Layer.build,
    Effect.withConfigProvider(ConfigProvider.fromJson({ ALLY_HOME })),
  )
  const sql = Context.get(services, SqlClient.SqlClient)
  yield* sql`INSERT INTO assistants ${sql.insert({ name: assistant, workspaces: '["/"]', codex_home: "home" })}`
  const secrets = { appSecret: Redacted.make(feishu.appSecret), webhook: null }
  const app = { assistant, appId: feishu.appId, origin: feishu.url, botId: "ou_bot", language: "en", progress } as const
  yield* Context.get(services, Connections.Connections).save({ ...app, ...secrets })
  yield* sql`INSERT INTO feishu_chats ${sql.insert({ assistant, surface, last_message_id: "om_1" })}`

  const replies = Context.get(services, Replies.Replies)
  const { tell } = Context.get(services, TurnReports.TurnReports)
  const { hear, hearText } = Context.get(services, LiveTurns.LiveTurns)
  const pass = (seconds: number) =>
    Effect.repeatN(Effect.all([callsAnswered, TestClock.adjust("1 second"), callsAnswered]), seconds - 1)
  const params = { threadId: thread, turnId: turn.turn }
  const begun = { method: "item/started", params: { ...params, item: { type: "agentMessage", id: "i1", text: "" } } }
  hearText(begun)
  const write = Effect.map(hear(begun), () =>
    hearText({ method: "item/agentMessage/delta", params: { ...params, delta: "so " } }),
  )
  return {
    feishu,
    calls: () => feishu.calls.map(({ endpoint }) => endpoint).filter((endpoint) => endpoint !== "token"),
    state,
    replies,
    pass,
    chat: () => [...feishu.progress, ...feishu.replies],
    show: (card: Card, key = "key") =>
      Effect.zipRight(
        replies.show(assistant, surface, key, () => card),
        pass(5),
      ),
    /** Codex writes a word every five seconds. */
    work: (seconds: number) =>
      Effect.repeatN(Effect.all([tell(turn, { _tag: "Working", thread }), write, pass(5)]), seconds / 5 - 1),
    start: tell(turn, { _tag: "Working", thread }),
    finish: Effect.zipRight(tell(turn, { _tag: "Answered", answer: "**42**" }), pass(1)),
  }
}, Effect.provide(NodeFileSystem.layer))

it.scoped.each([
  [0, 1],
  [15, 3],
  [600, 10],
  [660, 10],
] as const)("a turn of %s s costs few calls and one token, and ends with nothing busy", ([seconds, cost]) =>
  Effect.gen(function* () {
    const { feishu, calls, chat, start, work, finish, pass } = yield* setUp()
    yield* seconds === 0 ? start : work(seconds)
    if (seconds > 0) expect(chat()[0]?.text).toMatch(/^\[k7m2\] Working · .* s\nWriting\nso/)
    yield* finish
    yield* pass(20)
    expect(calls()).toHaveLength(cost)
    expect(feishu.calls.filter(({ code }) => code === 0)).toHaveLength(cost + 1)
    expect(chat().at(-1)?.text).toBe("[k7m2]\n**42**")
    expect(chat().filter(({ colour, buttons }) => colour === "wathet" || buttons.length > 0)).toEqual([])
  }),
)

it.scoped("a lively card follows the turn closely, but skips updates with no news", () =>
  Effect.gen(function* () {
    const { calls, chat, work, pass, replies } = yield* setUp("lively")
    yield* work(30)
    expect(calls()).toHaveLength(6)
    yield* pass(25)
    expect(calls()).toHaveLength(6)
    expect((yield* replies.clicked(assistant, chat()[0]?.buttons[0]?.value))?.action).toBe("stop k7m2 t1")
  }),
)

it.scoped("answers a turn of 11 minutes whose last card update is refused, and withdraws the card", () =>
  Effect.gen(function* () {
    const { feishu, chat, work, finish, pass } = yield* setUp()
    yield* work(660)
    expect(chat()).toMatchObject([{ colour: "wathet", buttons: [{ label: "Stop" }] }])
    feishu.inject({ endpoint: "patch", code: 230099, times: Infinity })
    yield* finish
    yield* pass(5)
    expect(chat().map(({ text }) => text)).toEqual(["[k7m2]\n**42**"])
  }),
)

it.scoped("answers at once while progress updates keep failing, and closes the card later", () =>
  Effect.gen(function* () {
    const { feishu, chat, work, finish, pass } = yield* setUp()
    const mend = feishu.inject({ endpoint: "patch", status: 503, times: Infinity })
    yield* work(120)
    yield* finish
    expect(chat()[1]?.text).toBe("[k7m2]\n**42**")
    mend()
    yield* pass(61)
    expect(chat()[0]?.text).toBe("[k7m2] Done · 2 min 0 s")
  }),
)

it.scoped("closes the card of a chat that will not hear of the turn's end", () =>
  Effect.gen(function* () {
    const { state, chat, work, pass } = yield* setUp()
    yield* work(5)
    state.awaited = false
    yield* pass(15)
    expect(chat()).toMatchObject([{ colour: "grey", buttons: [] }])
  }),
)

const asking = (code: string, ...actions: Array<string>): Card => ({
  title: "Run this?",
  tone: "waiting",
  body: [{ code }],
  buttons: actions.map((action) => ({ label: action, style: "default", action })),
})

it.scoped("a click on an old version never means a new button, and old cards are forgotten", () =>
  Effect.gen(function* () {
    const { chat, show, replies } = yield* setUp()
    yield* replies.amend(assistant, surface, "never shown", () => asking("ls"))
    yield* show(asking("ls", "deny", "approve"))
    const [deny, approve] = chat()[0]!.buttons.map(({ value }) => replies.clicked(assistant, value))
    yield* show(asking("ls", "approve"))
    expect(chat()).toHaveLength(1)
    expect(yield* deny!).toBeUndefined()
    expect(yield* approve!).toEqual({ surface, key: "key", action: "approve" })

    yield* TestClock.adjust("15 days")
    yield* show(asking("ls", "approve"), "key 2")
    expect((yield* replies.withButtons("key")).map(({ key }) => key)).toEqual(["key 2"])
  }),
)

it.scoped("shows the newest version of a card whose first response was lost", () =>
  Effect.gen(function* () {
    const { feishu, chat, show } = yield* setUp()
    const mend = feishu.inject({ loseResponse: true, times: Infinity })
    yield* show(asking("ls", "approve"))
    mend()
    yield* show(asking("ls"))
    expect(chat()).toMatchObject([{ buttons: [] }])
  }),
)

it.scoped("posts a card that is too large whole and once, with its buttons after it", () =>
  Effect.gen(function* () {
    const { chat, show } = yield* setUp()
    const diff = Array.from({ length: 6000 }, (_, line) => `+line ${line}`).join("\n")
    yield* show(asking(diff, "approve"))
    expect(chat().at(-1)).toMatchObject({ text: "Run this?", buttons: [{ label: "approve" }] })
    yield* show({ ...asking(diff), title: "Approved" })
    expect(chat().at(-1)).toMatchObject({ text: "Approved", buttons: [] })
    expect(chat().flatMap(({ text }) => text.match(/^\+line.*/gm) ?? [])).toEqual(diff.split("\n"))
  }),
)

it.scoped("offers no button for a command that could not be shown", () =>
  Effect.gen(function* () {
    const { feishu, chat, show } = yield* setUp()
    feishu.inject({ code: 230022, times: Infinity, when: ({ body }) => body.content.includes("forbidden") })
    yield* show(asking("echo forbidden", "approve"))
    expect(chat()).toMatchObject([{ text: expect.stringContaining("content audit"), buttons: [] }])
  }),
)
