import { expect, it } from "vitest"
import { ago, clipToWidth, printable, printableJson, table } from "../../src/cli/kit/text.ts"

it("aligns columns with Chinese two cells wide", () => {
  const rows = [
    ["商店", "a"],
    ["blog1", "b"],
  ]
  expect(table(rows)).toBe("商店   a\nblog1  b")
})

it("keeps a row on one line and free of escapes", () => {
  expect(table([["a", "one\ntwo\r\x1b]52;c;x\x07"]])).toBe("a  one two  ]52;c;x")
  expect(printable("a\x9b2Jb\u202ec\nd")).toBe("a 2Jb c\nd")
})

it("escapes control characters in JSON without changing the value", () => {
  const value = { title: "a\x1b\x9b\u202e商" }
  expect(printableJson(value)).toBe('{"title":"a\\u001b\\u009b\\u202e商"}')
  expect(JSON.parse(printableJson(value))).toEqual(value)
})

it("cuts by cells and never through a character", () => {
  expect(clipToWidth("修复登录问题", 12)).toBe("修复登录问题")
  expect(clipToWidth("修复登录问题", 6)).toBe("修复…")
  expect(clipToWidth("😀😀😀", 5)).toBe("😀😀…")
})

it.each([
  [-5_000, "just now"],
  [59_999, "just now"],
  [60_000, "1m ago"],
  [2 * 3_600_000, "2h ago"],
  [3 * 86_400_000, "3d ago"],
  [400 * 86_400_000, "1y ago"],
])("words an age of %i ms as %s", (age, words) => {
  expect(ago(0, age)).toBe(words)
})
