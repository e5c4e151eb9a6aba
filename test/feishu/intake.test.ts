// Images, files and quotes, from the webhook to what the model is sent.
import { existsSync, readdirSync, readFileSync, statSync, utimesSync } from "node:fs"
import { dirname, join } from "node:path"
import { crc32, deflateSync } from "node:zlib"
import { afterAll, beforeAll, expect, it } from "vitest"
import { AUTHOR, createBotWorld } from "../support/bot.ts"
import { eventually } from "../support/eventually.ts"

let bot
beforeAll(async () => void (bot = await createBotWorld()))
afterAll(() => bot.close())

function onePixel() {
  const chunk = (type, data) => {
    const framed = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)])
    framed.writeUInt32BE(data.length)
    framed.writeUInt32BE(crc32(framed.subarray(4, -4)), data.length + 8)
    return framed
  }
  const header = chunk("IHDR", Buffer.from([0, 0, 0, 1, 0, 0, 0, 1, 8, 2, 0, 0, 0]))
  const pixels = chunk("IDAT", deflateSync(Buffer.from([0, 255, 0, 0])))
  return Buffer.concat([Buffer.from("89504e470d0a1a0a", "hex"), header, pixels, chunk("IEND", Buffer.alloc(0))])
}

const ofKind = (type, content, more = {}) => ({
  ...more,
  message: { message_type: type, content: JSON.stringify(content) },
})

it("a post's indented code, link and image all reach Codex intact", async () => {
  bot.feishu.resources.set("img_1", onePixel())
  const content = [
    [{ tag: "a", text: "the bug", href: "https://example.com/1" }],
    [{ tag: "code_block", language: "PYTHON", text: "if a:\n    b()\n" }],
    [{ tag: "img", image_key: "img_1" }],
  ]
  await bot.feishu.privateChat(AUTHOR, "oc_post").send("", ofKind("post", { title: "", content }))
  const { userTexts, body } = await bot.model.request("")
  expect(userTexts).toContain("[the bug](https://example.com/1)\n```python\nif a:\n    b()\n```")
  expect(JSON.stringify(body.input)).toContain("data:image/png;base64,")
})

it("a quote stays in the chat's own thread, with the quoted text as context", async () => {
  const group = bot.feishu.group("oc_quote", AUTHOR)
  await group.ask("first", { expect: "echo: first" })
  const id = await group.send("it fails\non Mondays", { from: "ou_colleague", mention: "nobody" })
  await group.send("why?", { message: { root_id: id, parent_id: id } })
  const { userTexts } = await bot.model.request("why?")
  expect(userTexts).toEqual(["first", "why?\n\nIn reply to:\n> it fails\n> on Mondays"])
})

it("a topic's first message goes along once", async () => {
  const topic = bot.feishu.group("oc_topics", AUTHOR).topic("omt_1")
  const id = await topic.send("login is slow", { from: "ou_colleague", mention: "nobody" })
  const message = { root_id: id, parent_id: id }
  await topic.ask("look into it", { message, expect: "echo" })
  await topic.send("and then?", { message })
  const { userTexts } = await bot.model.request("and then?")
  expect(userTexts).toEqual(["look into it\n\nIn reply to:\n> login is slow", "and then?"])
})

it("what cannot be passed on whole is refused by name, and leaves nothing behind", async () => {
  const chat = bot.feishu.privateChat(AUTHOR, "oc_refused")
  const before = bot.model.requests.length
  bot.feishu.resources.set("file_huge", Buffer.alloc(50 * 2 ** 20 + 1))
  const huge = ofKind("file", { file_key: "file_huge", file_name: "a.zip" }, { messageId: "om_huge" })
  expect(await chat.ask("", huge)).toContain("50 MiB")
  expect(existsSync(join(bot.allyHome, "downloads", "om_huge"))).toBe(false)
  expect(await chat.ask("", ofKind("image", { image_key: "img_gone" }))).toContain("234003")
  expect(await chat.ask("", ofKind("audio", { file_key: "file_1" }))).toContain("another kind (audio)")
  expect(await chat.ask("this", { message: { parent_id: "om_gone" } })).toContain("quoted message could not be read")
  expect(bot.model.requests.length).toBe(before)
})

it("an image is never dropped unsaid, beside a command or for coming late", async () => {
  const chat = bot.feishu.privateChat(AUTHOR, "oc_unsaid")
  const content = [[{ tag: "text", text: "/new" }], [{ tag: "img", image_key: "img_1" }]]
  expect.soft(await chat.ask("", ofKind("post", { content }))).toContain("nothing was done")
  const late = ofKind("image", { image_key: "img_1" }, { writtenAt: Date.now() - 3600_000 })
  expect(await chat.ask("", late)).toContain("“image” was written")
})

it("a file is saved privately outside the workspace, whatever its name, and is gone after a week", async () => {
  bot.feishu.resources.set("file_log", Buffer.from("第一行\n"))
  const chat = bot.feishu.privateChat(AUTHOR, "oc_file")
  await chat.ask("", ofKind("file", { file_key: "file_log", file_name: "../../错误 $(x).log" }, { expect: "echo" }))
  const path = (await bot.model.request("Attached file: ")).prompt.replace("Attached file: ", "")
  expect(dirname(dirname(path))).toBe(join(bot.allyHome, "downloads"))
  expect([readFileSync(path, "utf8"), statSync(path).mode & 0o777]).toEqual(["第一行\n", 0o600])
  expect(readdirSync(bot.workspace)).toEqual([])

  utimesSync(dirname(path), 0, Date.now() / 1000 - 8 * 86_400)
  await bot.json(["stop", "--force"])
  await bot.startHost()
  await eventually(() => !existsSync(dirname(path)))
})
