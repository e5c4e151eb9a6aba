// Every parser that Ally has of its own, each with what must hold of any input. The fuzzer and the bench share them.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import assert from "node:assert/strict"
import { cursorsWith } from "../../src/cloud/repo/cursors.ts"
import { asksOf, declineReply } from "../../src/codex/approvals.ts"
import { HookPayload } from "../../src/codex/hooksPayload.ts"
import { Frame } from "../../src/codex/protocol.ts"
import { threadsWrittenBy } from "../../src/codex/relayRules.ts"
import { workspaceByName } from "../../src/domain/assistant.ts"
import { typedInvite } from "../../src/domain/inviteLink.ts"
import { mask } from "../../src/domain/masking.ts"
import { parseSearch, snippetOf, visitTokens } from "../../src/domain/search.ts"
import { serverAddress } from "../../src/domain/serverAddress.ts"
import { typedDate } from "../../src/domain/typedDate.ts"
import { parseCommand } from "../../src/feishu/inbound/commands.ts"
import { readContent } from "../../src/feishu/inbound/content.ts"
import { toCardMarkdown } from "../../src/feishu/outbound/markdown.ts"
import { splitMarkdown } from "../../src/feishu/outbound/markdownParts.ts"
import { addressedTo, MessageEvent } from "../../src/feishu/inbound/message.ts"
import { maskContacts, maxPartBytes, split, toBlocks, toContent, wireBytes } from "../../src/feishu/outbound/post.ts"
import { verify } from "../../src/feishu/verification.ts"
import { signatureHeaders } from "./feishuCrypto.ts"

export interface Parser {
  /** Good input, with `§` where text of any length may stand. */
  readonly sample: string
  /** Throws if the parser does, or if its result is unfit. */
  readonly check: (input: string) => void
}

const json = JSON.stringify
const decoded = <A, I>(schema: Schema.Schema<A, I>) => {
  const decode = Schema.decodeUnknownOption(Schema.parseJson(schema))
  return (input: string) => Option.getOrUndefined(decode(input))
}
const [frameIn, payloadIn] = [decoded(Frame), decoded(HookPayload)]

const secrets = { encryptKey: Redacted.make("key"), verificationToken: Redacted.make("token") }
const message = { message_id: "om_1", chat_id: "oc_1", chat_type: "p2p", create_time: "1", message_type: "text" }
const sender = { sender_id: { open_id: "ou_1" }, sender_type: "user" }

const cursor = cursorsWith(Buffer.alloc(32))({ reader: "r", scope: "s", accessVersion: 1 } as never, [], Schema.Number)
const sealed = cursor.seal(7)

const KEY = `sk-proj-${"aB3d".repeat(12)}`
const MARKDOWN = "# Done\n\n§\n\n- [a](https://a.example) <at id=all>\n\n|a|b|\n|-|-|\n|1|2|\n\n```ts\n§\n```\n"

export const parsers: Record<string, Parser> = {
  "webhook bodies": {
    sample: json({
      header: { event_type: "im.message.receive_v1", token: "token" },
      event: { sender, message: { ...message, content: json({ text: "§" }) } },
    }),
    check: (input) => {
      const body = Buffer.from(input)
      assert.notEqual(verify(secrets, { headers: {}, body })._tag, "Event")
      const verdict = verify(secrets, { headers: signatureHeaders("key", input), body })
      if (verdict._tag !== "Event") return
      const event = Schema.decodeUnknownOption(MessageEvent)(verdict.event)
      const read = Option.getOrUndefined(Option.flatMap(event, (each) => addressedTo("ou_bot", each)))
      if (read) assert.match(read.id + read.chatId, /^[\w-]+$/)
    },
  },
  "message content": {
    sample: json({ text: "@_user_1 §", image_key: "img_1", content: [[{ tag: "code_block", text: "§" }]] }),
    check: (input) => {
      for (const type of ["text", "post", "image", "file", "interactive"]) {
        const mentions = [{ key: "@_user_1", id: "ou_bot" }]
        for (const { key } of readContent({ type, json: input, mentions }, "ou_bot").attachments) {
          assert.match(key, /^[\w-]+$/)
        }
      }
    },
  },
  "chat commands": {
    sample: "/new a§z",
    check: (input) => {
      for (const text of [input, input.replace("new", "answer"), input.replace("new ", "")]) {
        const command = parseCommand(text)
        if (command._tag === "Prompt") assert.equal(command.text, text)
        if (command._tag === "New") workspaceByName({ workspaces: ["/shop"] } as never, command.workspace)
      }
    },
  },
  "relay frames": {
    sample: json({ id: 1, method: "turn/start", params: { threadId: "§", input: [{ type: "text", text: "§" }] } }),
    check: (input) => {
      const { id = 0, method = "", params } = frameIn(input) ?? {}
      const namesThread = typeof Object(params).threadId === "string"
      const written = threadsWrittenBy(method, params)
      if (namesThread && method.startsWith("turn/")) assert.notEqual(written.length, 0)
      assert.deepEqual(
        asksOf({ id, method, params }, () => undefined),
        [],
      )
      assert.ok(declineReply({ id, method, params }).hasOwnProperty("error"))
    },
  },
  "spool files": {
    sample: json({ hook_event_name: "UserPromptSubmit", session_id: "s", turn_id: "t", cwd: "/shop", prompt: "§" }),
    check: (input) => assert.match(payloadIn(input)?.cwd ?? "/", /^\//),
  },
  cursors: {
    sample: `${sealed}§`,
    check: (input) => assert.equal(Effect.runSync(Effect.orElseSucceed(cursor.open(input), () => 7)), 7),
  },
  search: {
    sample: "parseURL 登录 a§z",
    check: (input) => {
      visitTokens(input, (token) => token >= 0 || assert.fail())
      parseSearch(input)
      const snippet = snippetOf(input, parseSearch("登录")!)
      assert.equal(snippet !== undefined, input.includes("登录"))
    },
  },
  masking: {
    sample: `password: "§" Bearer § https://a:§@b token=§`,
    check: (input) => assert.ok(!mask(`${input}\n${KEY}`).includes(KEY)),
  },
  "Markdown for cards": {
    sample: MARKDOWN,
    check: (input) => {
      for (const part of splitMarkdown(input, maxPartBytes)) {
        assert.ok(wireBytes(part) <= maxPartBytes)
        assert.doesNotMatch(toCardMarkdown(part) ?? "", /<at\b/i)
      }
    },
  },
  "Markdown for posts": {
    sample: MARKDOWN,
    check: (input) => {
      for (const part of split(maskContacts(toBlocks(input)), maxPartBytes)) {
        assert.ok(Buffer.byteLength(json(toContent(part))) <= 30_000)
      }
    },
  },
  dates: {
    sample: "2026-§12-31",
    check: (input) => assert.ok(Number.isFinite(Either.getOrElse(typedDate(input), () => 0))),
  },
  "invite links": {
    sample: "“https://ally.example/§x/invite#abcd”",
    check: (input) => {
      const { server = input, code } = typedInvite(input)
      assert.ok(Redacted.value(code).length <= 100)
      Either.map(serverAddress(server), (address) => assert.match(address, /^https:|^http:\/\/(localhost|127\.|\[::1)/))
    },
  },
}

/** What patterns and parsers trip over when it is repeated. The last is two accents that Unicode would reorder. */
export const RUNS = [..." \n\\\"'`/<>[|-*.@:?=_aA1密", "\\n", "[a](", "a@a.", "\u0301\u0316"]

export const filled = ({ sample }: Parser, unit: string, length: number): string =>
  sample.replaceAll("§", () => unit.repeat(length / unit.length))
