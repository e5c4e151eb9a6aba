import * as FastCheck from "effect/FastCheck"
import { expect, it } from "vitest"
import { cutToLimit } from "../../src/domain/event.ts"
import { outlineOf, STALE_AFTER_MILLIS, summarize } from "../../src/domain/taskSummary.ts"

const event = (turnOrder, position, kind) => ({ turnOrder, position, kind, text: `${kind} ${turnOrder}.${position}` })
const outline = (events, silentFor = 0) => outlineOf(events.reduce(summarize, undefined), silentFor)

it("A16 a summary does not depend on the order of arrival", () => {
  const events = [
    event(1, 0, "prompt"),
    event(1, 2, "interrupt"),
    event(2, 0, "prompt"),
    event(2, 4, "answer"),
    event(2, 5, "prompt"),
  ]
  const shuffled = FastCheck.shuffledSubarray(events, { minLength: events.length })
  for (const arrival of FastCheck.sample(shuffled, { seed: 1, numRuns: 100 })) {
    expect(outline(arrival)).toEqual({
      title: "prompt 1.0",
      preview: "answer 2.4",
      state: "turn_finished",
      eventCount: 5,
    })
  }
})

it("A27 a turn without an end goes stale, and one with an end never does", () => {
  const open = [event(1, 1, "answer"), event(2, 0, "prompt")]
  expect(outline(open, STALE_AFTER_MILLIS).state).toBe("working")
  expect(outline(open, STALE_AFTER_MILLIS + 1).state).toBe("stale")
  expect(outline([...open, event(2, 3, "interrupt")], Infinity).state).toBe("interrupted")
})

it("text is cut after 65,536 characters, never inside one", () => {
  expect(cutToLimit("😀".repeat(65_536)).cut).toBe(false)
  expect(cutToLimit(`a${"😀".repeat(65_536)}`)).toEqual({ text: `a${"😀".repeat(65_535)}`, cut: true })
})
