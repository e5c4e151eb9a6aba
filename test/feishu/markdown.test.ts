import * as fc from "effect/FastCheck"
import { expect, it } from "vitest"
import { toCardMarkdown } from "../../src/feishu/outbound/markdown.ts"
import { splitMarkdown } from "../../src/feishu/outbound/markdownParts.ts"
import { wireBytes } from "../../src/feishu/outbound/post.ts"
import { markdownNodes, withoutEntities } from "../support/feishuContent.ts"

const breaks = ["\n", "\n\n", "\r\n", "\n```\n", "\n~~~\n", "\n  ```\n", "\n> ", "\n- ", "\n    "]
const signs = ["`", "*", "[", "]", "(", "!", "|", '"', "\\", "\u0001", "汉字", "😀", "word "]
const refused = ["<at id=all></at>", "<AT\nid=all>", "<div>", "![a](./a.png)", "![r]", "\n[r]: x\n"]
const kept = ["[site](https://example.com)", "<https://example.com>", "\n| a | b |\n| - | - |\n| 1 | 2 |\n"]
const piece = fc.constantFrom(...breaks, ...signs, ...refused, ...kept)
const answer = fc
  .array(fc.tuple(piece, fc.constantFrom(1, 1, 1, 2, 5, 90)), { maxLength: 40, size: "max" })
  .map((runs) => runs.map(([text, times]) => text.repeat(times)).join(""))

/** Cuts add fences and table headers, so what was written must be a subsequence of what is shown. */
const isWithin = (written: string, shown: string) => {
  let at = 0
  return Array.from(written).every((letter) => (at = shown.indexOf(letter, at) + 1) > 0)
}

it("keeps any answer within a card's limits, loses no text and leaves no live mention or image", () => {
  fc.assert(
    fc.property(answer, (text) => {
      const parts = splitMarkdown(text, 1000)
      expect(isWithin(text.replace(/[\s`~]/g, ""), parts.join(""))).toBe(true)
      for (const part of parts) {
        const rewritten = toCardMarkdown(part)
        if (rewritten === undefined) continue
        const unescaped = (each: string) => each.replace(/[\\<>\u2060]/g, "")
        expect(unescaped(withoutEntities(rewritten))).toBe(unescaped(part))
        expect(wireBytes(rewritten)).toBeLessThanOrEqual(1000)
        expect(rewritten.isWellFormed()).toBe(true)
        expect(rewritten).not.toMatch(/<at\b/i)
        const kinds = markdownNodes(rewritten).map(({ type }) => type)
        expect(kinds.filter((kind) => /^(image|html)/.test(kind))).toEqual([])
        expect(kinds.filter((kind) => kind === "table").length).toBeLessThanOrEqual(3)
      }
    }),
    { seed: 5, numRuns: 200 },
  )
})

it.each([
  ["**a** `x<y>` List<T>", "**a** `x<y>` List&#60;T>"],
  ["```ts\nf[0](a < b)\n```", "```ts\nf[0](a < b)\n```"],
  ["[site](https://example.com) <https://example.com>", "[site](https://example.com) https://example.com"],
  ["![a](./a.png) [b.ts](/src/b.ts:3)", "&#33;[a&#93;(./a.png) [b.ts&#93;(/src/b.ts:3)"],
])("rewrites %j", (written, shown) => expect(toCardMarkdown(written)).toBe(shown))

it("cuts between paragraphs, and carries a fence or a table's header over a cut", () => {
  const paragraphs = ["a", "b", "c"].map((letter) => `${letter.repeat(300)}\n${letter.repeat(300)}`)
  expect(splitMarkdown(paragraphs.join("\n\n"), 1000)).toEqual(paragraphs)
  const code = splitMarkdown(`\`\`\`py\n${"x = 1\n".repeat(300)}\`\`\``, 1000)
  expect(code.map((part) => /^```py\n(x = 1\n)+```$/.test(part))).toEqual([true, true, true])
  const table = splitMarkdown(`| a |\n| - |\n${"| 1 |\n".repeat(300)}`, 1000)
  expect(table.map((part) => part.startsWith("| a |\n| - |\n| 1 |"))).toEqual([true, true, true])
})

it.each([">", "- ", "[", "[a]("])("keeps a deep nest of %j from the parser", (mark) =>
  expect(toCardMarkdown(`${mark.repeat(5000)}<b>`)).toBeUndefined(),
)
