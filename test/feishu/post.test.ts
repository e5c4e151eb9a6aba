import * as fc from "effect/FastCheck"
import { fenced } from "../../src/domain/text.ts"
import { expect, it } from "vitest"
import { maskContacts, split, toBlocks, toContent } from "../../src/feishu/outbound/post.ts"

const piece = fc.constantFrom("\n", "\n```ts\n", "\n```\n", '"', "\\", "\u0001", "汉字", "😀", "<at id=all>", "a ")
const answer = fc
  .array(fc.tuple(piece, fc.integer({ min: 1, max: 300 })), { maxLength: 30 })
  .map((runs) => runs.map(([text, times]) => text.repeat(times)).join(""))

it("splits any answer within the limit, loses no text, keeps code as code and leaves no live mention", () => {
  const letters = (blocks: ReturnType<typeof toBlocks>) =>
    blocks.map(({ text, language }) => text.replaceAll("\n", "").replace(/./gsu, `${language}:$&`)).join("")
  fc.assert(
    fc.property(answer, (text) => {
      const parts = split(toBlocks(text), 1000)
      expect(letters(parts.flat())).toBe(letters(toBlocks(text)))
      for (const part of parts) {
        expect(Buffer.byteLength(JSON.stringify(toContent(part)))).toBeLessThan(1050)
        expect(part.every((block) => block.text.isWellFormed())).toBe(true)
        expect(toContent(part.filter((block) => block.language === undefined))).not.toContain("<at")
      }
    }),
    { seed: 2, numRuns: 150 },
  )
})

it("keeps blank lines and indentation within a part", () => {
  expect(split(toBlocks("a\n\nb\r\n```py\nif x:\n\n    y\n```\nc"), 1000)).toEqual([
    [{ text: "a\n\nb" }, { text: "if x:\n\n    y", language: "py" }, { text: "c" }],
  ])
})

it.each([
  ["```ts title=a.ts\nrun()\n```\nDone", []],
  ["1. ```ts\nrun()\n   ```\nDone", [{ text: "1. " }]],
])("tells code from the prose after it in %j", (text, before) => {
  expect(toBlocks(text)).toEqual([...before, { text: "run()", language: "ts" }, { text: "Done" }])
})

it("shows a command exactly, whatever fences it holds", () => {
  const command = "echo safe\n```\n~~~\nrm -r data"
  expect(toBlocks(fenced(command))).toEqual([{ text: command, language: "" }])
})

it("masks contacts and leaves other numbers alone", () => {
  const [masked] = maskContacts([{ text: "author@example.com, 13800138000, +1 555-010-0199, port 8080 on 2026-01-02" }])
  expect(masked?.text).toBe("***@***, ***, ***, port 8080 on 2026-01-02")
})
