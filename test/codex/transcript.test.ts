// `record/backfill` holds this form to the real Codex. Here are the cases that it cannot be made to write on demand.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { wholeAnswers } from "../../src/codex/transcript.ts"

const start = (turn_id) => ({ type: "task_started", turn_id })
const said = (turn_id, phase, text) => ({ turn_id, item: { type: "AgentMessage", content: [{ text }], phase } })

function transcript(...payloads) {
  const folder = mkdtempSync(join(tmpdir(), "ally-transcript-"))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const path = join(folder, "rollout.jsonl")
  writeFileSync(path, payloads.map((payload) => `${JSON.stringify({ payload })}\n`).join(""))
  return path
}

it("gives each answer its own pieces, and no remark and nothing of another turn", () => {
  const path = transcript(
    start("unrecorded"),
    said("unrecorded", "partial_answer", "secret"),
    start("one"),
    said("one", "partial_answer", "a"),
    said("one", "commentary", "looking"),
    said("one", "final_answer", "b"),
    said("one", "partial_answer", "c"),
    said("one", "final_answer", "d"),
    start("two"),
    said("two", "partial_answer", "e"),
    said("two", "partial_answer", "f"),
  )
  const whole = wholeAnswers()
  expect([whole(path, "one", "b"), whole(path, "one", "d")]).toEqual(["a\n\nb", "c\n\nd"])
  expect([whole(path, "two", "f"), whole(path, "two", "")]).toEqual(["e\n\nf", "e\n\nf"])
})

it.each([
  [31, "first\n\nlast"],
  [32, "last"],
])("finds a piece only within 32 MiB: after %d MiB of output the answer is %j", (mebibytes, answer) => {
  const output = { output: "x".repeat(mebibytes * 2 ** 20) }
  const path = transcript(start("t"), said("t", "partial_answer", "first"), output, said("t", "final_answer", "last"))
  expect(wholeAnswers()(path, "t", "last")).toBe(answer)
})

it("keeps the hook's text where there is no transcript to read", () => {
  const paths = ["", tmpdir(), `${transcript()}.gone`, transcript("partial_answer", { type: "AgentMessage" })]
  expect(paths.map((path) => wholeAnswers()(path, "t", "last"))).toEqual(paths.map(() => "last"))
})
