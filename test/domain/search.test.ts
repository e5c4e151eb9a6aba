import * as fc from "effect/FastCheck"
import { expect, test } from "vitest"
import { parseSearch, searchTokens, snippetOf, visitTokens } from "../../src/domain/search.ts"

const found = (text: string, typed: string) => {
  const snippet = snippetOf(text, parseSearch(typed)!)
  return snippet?.matches.map(([start, end]) => snippet.text.slice(start, end))
}

test.each([
  ["修复登录页面的问题", "登录", ["登录"]],
  ["修复登录页面的问题", "页", ["页"]],
  ["修复登录页面的问题", "登录页面\u3000问题", ["登录页面", "问题"]],
  ["𠮷野家", "𠮷", ["𠮷"]],
  ["调用getUserName失败", "getusername", ["getUserName"]],
  ["调用getUserName失败", "USER", ["User"]],
  ["调用getUserName失败", "user_name失败", ["UserName失败"]],
  ["MAX_RETRY_COUNT", "retryCount", ["RETRY_COUNT"]],
  ["parseHTTPResponse", "http", ["HTTP"]],
  ["__init__", "init", ["__init__"]],
  ["ＡＰＩ１ and api1", "Ａpi1", ["ＡＰＩ１", "api1"]],
  ["cafe\u0301", "CAFÉ", ["cafe\u0301"]],
  ["deploy", "de\u200bploy", ["deploy"]],
  ["this or that", '"this" OR (that*)', ["this", "or", "that"]],
])("in %j, %j is found", (text, typed, matches) => {
  expect(found(text, typed)).toEqual(matches)
})

test.each([
  ["登录，录页", "登录页"],
  ["only one word", "one two"],
  ["concatenate", "cat"],
  ["this", "this OR that"],
])("in %j, %j is not found", (text, typed) => {
  expect(found(text, typed)).toBeUndefined()
})

test.each(["", " \u3000", "*:&|!()'\"", "___", "。，", "\0\ud800"])("%j holds nothing to search for", (typed) => {
  expect(parseSearch(typed)).toBeUndefined()
})

test("a snippet is one short line of whole characters", () => {
  const text = `${"😀".repeat(99)}\n\n\x1b needle\t${"😀".repeat(200)} needle`
  const search = parseSearch("needle")!
  expect(snippetOf(text, search)?.text).toMatch(/^…😀{10} needle 😀{50,70}…$/u)
})

test("a word at a snippet's end is marked as far as it is shown, and only if the whole word matches", () => {
  expect(found(`needle${" ".repeat(151)}needle`, "needle")).toEqual(["needle", "nee"])
  expect(found(`needle${" ".repeat(149)}needlework`, "needle")).toEqual(["needle"])
})

test("a text that matches has all the tokens of the search, and matches itself", () => {
  const text = fc.array(fc.constantFrom(..."aAbB1_ Ａ登录页𠮷ｶﾞΣé。"), { maxLength: 12 }).map((list) => list.join(""))
  const property = fc.property(text, fc.nat(12), fc.nat(12), (text, from, to) => {
    const whole = parseSearch(text)
    if (whole) expect(snippetOf(text, whole)).toBeDefined()
    const search = parseSearch(text.slice(from, to))
    const tokens: Array<number> = []
    visitTokens(text, (token) => tokens.push(token))
    if (search && snippetOf(text, search)) expect(tokens).toEqual(expect.arrayContaining([...searchTokens(search)]))
  })
  fc.assert(property, { seed: 1, numRuns: 2000 })
})

test("following the clue finds just what reading every word does", () => {
  const texts = (alphabet: Array<string>) =>
    fc.array(fc.constantFrom(...alphabet), { maxLength: 12 }).map((list) => list.join(""))
  const text = fc.oneof(
    texts([..."aAbBkK1_ .登录页，。", " ".repeat(90)]),
    texts([..."aAkK\u212aſs_＿ Ａ登录⻚ﬁΣé⑴㈠𠮷😀。", "\ud800"]),
  )
  const property = fc.property(text, fc.nat(12), fc.nat(12), text, (typed, from, to, more) => {
    const search = parseSearch(typed.slice(from, to))
    if (search) expect(snippetOf(more + typed, search)).toEqual(snippetOf(more + typed, { ...search, clue: /./gs }))
  })
  fc.assert(property, { seed: 1, numRuns: 6000 })
})
