// The queue and its cards on a test clock. Feishu is a record of calls here, read by the stand-in's own rules.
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
import { AssistantName, Handle, ThreadId, TurnId } from "../../src/domain/ids.ts"
import { ChatSurface } from "../../src/domain/surface.ts"
import type { Card } from "../../src/feishu/card.ts"
import * as Connections from "../../src/feishu/Connections.ts"
import { FeishuApi } from "../../src/feishu/FeishuApi.ts"
import { FeishuError } from "../../src/feishu/FeishuError.ts"
import * as Replies from "../../src/feishu/Replies.ts"
import type { Progress } from "../../src/feishu/settings.ts"
import * as TurnReports from "../../src/feishu/TurnReports.ts"
import * as LocalDatabase from "../../src/sql/LocalDatabase.ts"
import { AwaitedTurns } from "../../src/threads/AwaitedTurns.ts"
import * as LiveTurns from "../../src/threads/LiveTurns.ts"
import { Refused, render, type Shown } from "../support/feishuContent.ts"

const assistant = AssistantName.make("shop")
const surface = Schema.decodeUnknownSync(ChatSurface)("feishu:oc_1")
const thread = ThreadId.make("00000000-0000-7000-8000-000000000001")
const turn = { assistant, surface, handle: Handle.make("k7m2"), turn: TurnId.make("t1") }

type Fault = (call: string, content: string) => FeishuError["reason"] | false

const setUp = Effect.fnUntraced(function* (progress: Progress = "sparing") {
  const calls: Array<string> = []
  const messages = new Map<string, Shown>()
  const state = { fault: (() => false) as Fault, loseResponse: false, awaited: true }
  const call = (name: string, id: string, type: string, content: string) =>
    Effect.suspend(() => {
      calls.push(name)
      const shown = render(type, content)
      const reason = state.fault(name, content)
      if (reason || shown instanceof Refused) return new FeishuError({ reason: reason || "Refused", message: "no" })
      if (name === "patch" || !messages.has(id)) messages.set(id, shown)
      return state.loseResponse ? new FeishuError({ reason: "Unavailable", message: "lost" }) : Effect.succeed(id)
    })
  const api = Layer.mock(FeishuApi, {
    send: (_, { uuid, type, content }) => call("send", uuid, type, content),
    patch: (_, id, content) => call("patch", id, "interactive", content),
    recall: (_, id) => Effect.sync(() => messages.delete(id)),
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
  const secrets = { appSecret: Redacted.make("secret"), webhook: null }
  const app = { assistant, appId: "cli_1", origin: "", botId: "ou_bot", language: "en", progress } as const
  yield* Context.get(services, Connections.Connections).save({ ...app, ...secrets })

  const replies = Context.get(services, Replies.Replies)
  const { tell } = Context.get(services, TurnReports.TurnReports)
  const { hear } = Context.get(services, LiveTurns.LiveTurns)
  const pass = (seconds: number) => Effect.repeatN(TestClock.adjust("1 second"), seconds - 1)
  const write = hear({
    method: "item/agentMessage/delta",
    params: { threadId: thread, turnId: turn.turn, delta: "so " },
  })
  return {
    calls,
    state,
    replies,
    pass,
    chat: () => [...messages.values()],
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
] as const)("a turn of %s s costs few calls and ends with nothing busy", ([seconds, cost]) =>
  Effect.gen(function* () {
    const { calls, chat, start, work, finish, pass } = yield* setUp()
    yield* seconds === 0 ? start : work(seconds)
    if (seconds > 0) expect(chat()[0]?.text).toMatch(/^\[k7m2\] Working · .* s\nThinking\nso/)
    yield* finish
    yield* pass(20)
    expect(calls).toHaveLength(cost)
    expect(chat().at(-1)?.text).toBe("[k7m2]\n**42**")
    expect(chat().filter(({ colour, buttons }) => colour === "wathet" || buttons.length > 0)).toEqual([])
  }),
)

it.scoped("a lively card follows the turn closely, but skips updates with no news", () =>
  Effect.gen(function* () {
    const { calls, chat, work, pass, replies } = yield* setUp("lively")
    yield* work(30)
    expect(calls).toHaveLength(6)
    yield* pass(25)
    expect(calls).toHaveLength(6)
    expect((yield* replies.clicked(assistant, chat()[0]?.buttons[0]?.value))?.action).toBe("stop k7m2 t1")
  }),
)

it.scoped("withdraws a progress card whose last update is refused", () =>
  Effect.gen(function* () {
    const { state, chat, work, finish } = yield* setUp()
    yield* work(5)
    state.fault = (call) => call === "patch" && "Refused"
    yield* finish
    expect(chat().map(({ text }) => text)).toEqual(["[k7m2]\n**42**"])
  }),
)

it.scoped("answers at once while progress updates keep failing, and closes the card later", () =>
  Effect.gen(function* () {
    const { state, chat, work, finish, pass } = yield* setUp()
    state.fault = (call) => call === "patch" && "Unavailable"
    yield* work(120)
    yield* finish
    expect(chat()[1]?.text).toBe("[k7m2]\n**42**")
    state.fault = () => false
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
    const { state, chat, show } = yield* setUp()
    state.loseResponse = true
    yield* show(asking("ls", "approve"))
    state.loseResponse = false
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
    const { state, chat, show } = yield* setUp()
    state.fault = (_, content) => content.includes("forbidden") && "Audited"
    yield* show(asking("echo forbidden", "approve"))
    expect(chat()).toMatchObject([{ text: expect.stringContaining("content audit"), buttons: [] }])
  }),
)
