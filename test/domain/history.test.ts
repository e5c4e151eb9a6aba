import * as Either from "effect/Either"
import { expect, it } from "vitest"
import { batchHash, rootFrom, treeOf } from "../../src/domain/manifest.ts"
import { typedDate } from "../../src/domain/typedDate.ts"

it.each([
  "2026-12-31",
  " 2026/12/31\r\n",
  "2026.12.31",
  "20261231",
  "2026年12月31日",
  "2026 年 12 月 31 号",
  "26年12月31日",
  "２０２６／１２／３１",
  "２０２６年１２月３１日",
  "31/12/2026",
  "12/31/2026",
  "31 Dec 2026",
  "December 31st, 2026",
])("reads %j as the last day of 2026, from local midnight", (typed) => {
  expect(Either.getOrThrow(typedDate(typed))).toBe(new Date(2026, 11, 31).getTime())
})

it.each([
  ["03/04/2026", { _tag: "AmbiguousDate", readings: ["2026-03-04", "2026-04-03"] }],
  ["26-12-31", { _tag: "AmbiguousDate", readings: ["2026-12-31", "2031-12-26"] }],
  ...["2026-02-30", "2026-13-01", "2026-12-00", "31 Foo 2026", "12/31", ""].map((typed) => [
    typed,
    { _tag: "InvalidDate" },
  ]),
])("refuses %j", (typed, error) => {
  expect(Either.merge(typedDate(typed))).toMatchObject({ ...error, typed })
})

it("leads from every batch of a manifest to its root, and from no other", () => {
  for (let size = 1; size <= 33; size++) {
    const batches = Array.from({ length: size }, (_, at) => batchHash([`event ${at}`]))
    const { root, pathOf } = treeOf(batches)
    batches.forEach((batch, at) => {
      expect(rootFrom(batch, pathOf(at))).toBe(root)
      expect(rootFrom(batchHash([`event ${at}`, "another"]), pathOf(at))).not.toBe(root)
    })
  }
})
