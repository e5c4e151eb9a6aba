import * as Either from "effect/Either"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { describe, expect, it } from "vitest"
import { Command, parseCommand } from "../../src/feishu/inbound/commands.ts"
import { lateness } from "../../src/feishu/inbound/lateness.ts"
import { addressedTo, MessageEvent } from "../../src/feishu/inbound/message.ts"
import { defaultLanguage, readAppId, readDomain } from "../../src/feishu/settings.ts"

describe("commands as people type them", () => {
  it.each([
    ["/new", Command.New({ workspace: undefined })],
    [" ／ＮＥＷ\u3000My App ", Command.New({ workspace: "My App" })],
    ["\ufeff/Threads\r\n", Command.Threads({ archived: false })],
    ["/threads ALL", Command.Threads({ archived: true })],
    ["/ stop", Command.Stop({})],
    ["/stop。", Command.Stop({})],
    ["/takeover", Command.Takeover({ handle: undefined, force: false })],
    ["/takeover force", Command.Takeover({ handle: undefined, force: true })],
    ["/TakeOver\u00a0`K7MP`  FORCE", Command.Takeover({ handle: "`K7MP`", force: true })],
    ["/approve", Command.Decide({ response: "accept", handle: undefined })],
    ["/deny k7mp", Command.Decide({ response: "decline", handle: "k7mp" })],
    ["/approve only the first", Command.Misused({ name: "approve" })],
    ["/takover", Command.Unknown({ name: "takover", meant: "takeover" })],
    ["/takover k7mp", Command.Unknown({ name: "takover", meant: "takeover" })],
    ["/anwser use both of them", Command.Unknown({ name: "anwser", meant: "answer" })],
    ["/compact", Command.Unknown({ name: "compact", meant: undefined })],
    ["/answer：用第二个\n再跑测试", Command.Decide({ response: { answer: "用第二个\n再跑测试" }, handle: undefined })],
    ["/answer [k7mp] 2", Command.Decide({ response: { answer: "2" }, handle: "k7mp" })],
    ["/answer [left, right]", Command.Decide({ response: { answer: "[left, right]" }, handle: undefined })],
    ["/answer", Command.Misused({ name: "answer" })],
    ["/rename修复结账", Command.Rename({ title: "修复结账" })],
    ["/archive page is blank", Command.Misused({ name: "archive" })],
    ["/attach ALL", Command.AttachAll()],
    ["/unwatch all", Command.Unwatch({ handle: undefined })],
    ["  ", Command.Help()],
  ])("%j", (text, command) => expect(parseCommand(text)).toEqual(command))

  it.each([
    "/etc/hosts is wrong",
    "/new/file.ts",
    "/stop.sh",
    "/tmp is full",
    "/tmp",
    "/tmp目录满了",
    "/news page is blank",
    "/shop is down",
    "// why?",
    "please /stop",
    "/",
  ])("%j is a prompt", (text) => expect(parseCommand(text)).toEqual(Command.Prompt({ text })))
})

describe("messages", () => {
  const bot = { key: "@_user_1", id: { open_id: "ou_bot" }, name: "Ally" }
  const colleague = { key: "@_user_10", id: { open_id: "ou_colleague" }, name: "Colleague" }
  const read = (type: string, content: unknown, fields: object = {}, senderType = "user") => {
    const event = Schema.decodeUnknownSync(MessageEvent)({
      sender: { sender_id: { open_id: "ou_author" }, sender_type: senderType },
      message: {
        message_id: "om_1",
        chat_id: "oc_1",
        chat_type: "group",
        thread_id: "",
        create_time: "1000",
        message_type: type,
        content: JSON.stringify(content),
        mentions: [bot, colleague],
        ...fields,
      },
    })
    return Option.getOrUndefined(addressedTo("ou_bot", event))
  }

  it("drops the bot's mention and names other people", () => {
    expect(read("text", { text: "@_user_1 ask @_user_10" })).toMatchObject({
      text: "ask @Colleague",
      topicId: undefined,
    })
  })

  it("keeps a post's indented code and links, and its image", () => {
    const content = [
      [
        { tag: "at", user_id: "@_user_1" },
        { tag: "text", text: " see " },
        { tag: "a", text: "this", href: "https://example.com" },
      ],
      [{ tag: "code_block", language: "PYTHON", text: "if a:\n    b()\n" }],
      [{ tag: "img", image_key: "img_1" }],
    ]
    expect(read("post", { title: "", content })).toMatchObject({
      text: "see [this](https://example.com)\n```python\nif a:\n    b()\n```",
      attachments: [{ kind: "image", key: "img_1" }],
    })
  })

  it("ignores other bots, and group messages that do not mention this one", () => {
    expect(read("text", { text: "hi" }, {}, "app")).toBeUndefined()
    expect(read("text", { text: "@_user_10 hi" }, { mentions: [colleague] })).toBeUndefined()
    expect(read("text", { text: "@_all hi" }, { mentions: null, chat_type: "topic_group" })).toBeUndefined()
  })
})

it.each([
  [1_000, undefined, 601_000, undefined],
  [1_000, undefined, 601_001, "stale"],
  [1_000, 1_001, 2_000, "superseded"],
  [1_000, 1_000, 2_000, undefined],
  [9_000, 1_000, 2_000, undefined],
])("written at %d, rebound at %s, seen at %d: %s", (writtenAt, reboundAt, now, expected) =>
  expect(lateness({ writtenAt, reboundAt, now })).toBe(expected),
)

it("reads settings as pasted, and never sends the secret over plain HTTP to another machine", () => {
  expect(Either.map(readDomain(" Lark "), defaultLanguage)).toEqual(Either.right("en"))
  expect(Either.map(readDomain("feishu"), defaultLanguage)).toEqual(Either.right("zh"))
  expect(readDomain("https://open.example.com/")).toEqual(Either.right("https://open.example.com"))
  expect(["http://open.example.com", "slack", ""].map(readDomain).filter(Either.isRight)).toEqual([])
  expect(readAppId(" `cli_a1B2` \r\n")).toEqual(Either.right("cli_a1B2"))
  expect(Either.isLeft(readAppId("ou_a1b2"))).toBe(true)
})
