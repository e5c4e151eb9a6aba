import { expect, it, vi } from "vitest"
import { gatherPieces } from "../../src/codex/answerPieces.ts"

const piece = (turnId, delta) =>
  JSON.stringify({ method: "item/agentMessage/delta", params: { threadId: `of ${turnId}`, turnId, delta } })

it("joins each turn's pieces, and hands them on before any later frame or after a moment", async () => {
  const heard = []
  const took = gatherPieces(({ params }) => heard.push([params.turnId, params.delta]))
  expect([piece("a", "你"), piece("b", "x"), piece("a", "好")].map(took)).toEqual([true, true, true])
  expect(heard).toEqual([])
  expect(took('{"method":"turn/completed"}')).toBe(false)
  expect(heard.splice(0)).toEqual([
    ["a", "你好"],
    ["b", "x"],
  ])
  took(piece("a", "!"))
  await vi.waitFor(() => expect(heard).toEqual([["a", "!"]]), 10_000)
})
