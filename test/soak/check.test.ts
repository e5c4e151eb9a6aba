import { expect, it } from "vitest"
import { check } from "../../scripts/soak/check.ts"
import { emptyHistory } from "../../scripts/soak/history.ts"

const sound = () => ({
  ...emptyHistory("ana"),
  claims: [{ surface: "chat", handle: "aaaa", began: 0, ended: 1, confirmed: true }],
  messages: [{ text: "msg1", surface: "chat", began: 10, ended: 13 }],
  modelCalls: [{ at: 11, thread: "A", texts: ["msg1"], opens: true }],
  commands: [{ surface: "chat", began: 0 }],
  replies: [
    { at: 1, surface: "chat", text: "Started thread aaaa in shop." },
    { at: 12, surface: "chat", text: "[aaaa]\necho: msg1" },
  ],
  threads: [{ id: "A", handle: "aaaa", owner: "chat", boundTo: ["chat"] }],
  captured: [{ text: "evt1", task: "T", author: "ana", device: "laptop", team: "shop" }],
  acks: [{ text: "evt1", at: 5 }],
  memberships: [{ member: "bo", team: "shop", began: 0, ended: Infinity }],
  reads: [
    { reader: "ana", team: undefined, texts: ["evt1"], began: 10, ended: 11, whole: true, final: false },
    { reader: "bo", team: "shop", texts: ["evt1"], began: 10, ended: 11, whole: true, final: true },
  ],
  journals: { laptop: ["evt1"] },
})

function breachesAfter(change) {
  const history = sound()
  change(history)
  return check(history).flatMap(({ breaches }) => breaches)
}

const rival = { surface: "terminal", handle: "aaaa", began: 2, ended: 3, confirmed: true }
const revoke = { kind: "revoke", task: "T", began: 6, ended: 7 }

it.each([
  ["msg1 never reached the model", (h) => h.modelCalls.pop()],
  ["msg1 reached the model more than once", (h) => h.modelCalls.push(h.modelCalls[0])],
  ["chat never heard how the turn of msg1 ended", (h) => h.replies.pop()],
  ["chat got the answer to msg1 more than once", (h) => h.replies.push(h.replies[1])],
  ["a command of chat acted twice", (h) => h.replies.push({ ...h.replies[0], at: 20 })],
  [
    "a command of chat acted twice",
    (h) => h.replies.push({ at: 2, surface: "chat", text: "This chat now writes to aaaa." }),
  ],
  ["evt1 is missing from what ana reads", (h) => h.reads[0].texts.pop()],
  ["ana read evt1 more than once", (h) => h.reads[0].texts.push("evt1")],
  ["evt1 is in the journal of laptop 0 times", (h) => h.journals.laptop.pop()],
  ["chat wrote msg1 to aaaa, which it did not own", (h) => h.claims.push(rival)],
  ["msg1 was for bbbb and went to aaaa", (h) => h.claims.push({ ...rival, surface: "chat", handle: "bbbb" })],
  ["chat chose aaaa and has undefined", (h) => h.threads[0].boundTo.pop()],
  ["bo read evt1 in shop", (h) => h.stops.push(revoke)],
  ["bo read evt1 in shop", (h) => (h.memberships[0].ended = 9)],
  ["bo read evt1 in shop", (h) => (h.captured[0].team = undefined)],
  ["ana read evt1 in their record", (h) => h.stops.push({ ...revoke, kind: "delete" })],
])("the soak's checker finds that %s", (breach, change) => expect(breachesAfter(change).join()).toContain(breach))

it("the soak's checker accepts a sound history, and either order of what overlapped", () => {
  expect(breachesAfter(() => {})).toEqual([])
  expect(breachesAfter((h) => h.claims.push({ ...rival, began: 0, ended: 12 }))).toEqual([])
  expect(breachesAfter((h) => h.stops.push({ ...revoke, ended: 12 }))).toEqual([])
})
