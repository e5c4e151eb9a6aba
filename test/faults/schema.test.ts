// What Ally takes Codex's protocol to be, against the schema that the installed Codex generates.
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { beforeAll, expect, it } from "vitest"
import { asksOf, declineReply, replyOf } from "../../src/codex/approvals.ts"
import { notificationMethods, results, Turn, unwantedNotifications } from "../../src/codex/protocol.ts"
import { READ_METHODS, threadsWrittenBy } from "../../src/codex/relayRules.ts"
import { test } from "../support/fixtures.ts"
import { CODEX, createWorld } from "../support/world.ts"

let root: string
const schema = (kind: "stable" | "experimental", name: string) =>
  JSON.parse(readFileSync(join(root, kind, `${name}.json`), "utf8"))

/** Each method, with the name and the fields of its parameters. */
function methodsIn(kind: "stable" | "experimental", name: string) {
  const { oneOf, definitions } = schema(kind, name)
  const methods = new Map<string, { type: string; fields: Array<string> }>()
  for (const { properties } of oneOf) {
    const type = (properties.params?.anyOf?.[0] ?? properties.params)?.$ref?.split("/").at(-1)
    methods.set(properties.method.enum[0], { type, fields: Object.keys(definitions[type]?.properties ?? {}) })
  }
  return methods
}

/** Follows as much of JSON Schema as Codex's answers use, and allows no field that the schema does not name. */
function fits(value, node, definitions): boolean {
  const within = (inner, of = value) => fits(of, inner, definitions)
  if (node === true) return true
  if (node.$ref) return within(definitions[node.$ref.split("/").at(-1)])
  if (node.allOf) return node.allOf.every((inner) => within(inner))
  if (node.oneOf ?? node.anyOf) return (node.oneOf ?? node.anyOf).some((inner) => within(inner))
  if (node.enum) return node.enum.includes(value)
  if (node.type === undefined) return true
  const type = value === null ? "null" : Array.isArray(value) ? "array" : typeof value
  if (![node.type].flat().includes(type)) return false
  if (type === "array") return value.every((item) => within(node.items, item))
  if (type !== "object") return true
  const fieldFits = ([name, field]) => {
    const inner = node.properties?.[name] ?? node.additionalProperties
    return Boolean(inner) && within(inner, field)
  }
  return (node.required ?? []).every((name) => name in value) && Object.entries(value).every(fieldFits)
}

beforeAll(async () => {
  const world = await createWorld()
  root = world.root
  const generate = ["app-server", "generate-json-schema", "--out"]
  await Promise.all([
    world.run(CODEX, [...generate, join(root, "stable")]),
    world.run(CODEX, [...generate, join(root, "experimental"), "--experimental"]),
  ])
  return () => world.close()
})

const unknownTo = (known: Map<string, unknown>, ours: Iterable<string>) => [...ours].filter((name) => !known.has(name))

it("calls, hears and opts out of only what the stable protocol has", () => {
  expect(unknownTo(methodsIn("stable", "ClientRequest"), Object.keys(results))).toEqual([])
  const notifications = [...notificationMethods, ...Object.values(unwantedNotifications).flat()]
  expect(unknownTo(methodsIn("stable", "ServerNotification"), notifications)).toEqual([])
  const { control, text } = unwantedNotifications
  expect([...notificationMethods].filter((method) => control.includes(method) && text.includes(method))).toEqual([])
  expect(new Set(Turn.fields.status.literals)).toEqual(
    new Set(schema("stable", "ServerNotification").definitions.TurnStatus.enum),
  )
})

it("lets a terminal that does not own a thread use only methods that exist, and gates all others that name it", () => {
  const methods = methodsIn("experimental", "ClientRequest")
  expect(unknownTo(methods, READ_METHODS)).toEqual([])
  expect([...READ_METHODS].filter((method) => !/\/(read|list|get)$/.test(method)).sort()).toEqual([
    "app/installed",
    "thread/fork",
    "thread/readState/update",
    "thread/resume",
    "thread/searchOccurrences",
    "thread/unsubscribe",
  ])
  const passing = [...methods]
    .filter(([method]) => !READ_METHODS.has(method))
    .flatMap(([method, { fields }]) =>
      fields.filter(
        (field) => /thread|conversation/i.test(field) && !threadsWrittenBy(method, { [field]: "a" }).length,
      ),
    )
  // None of these names a thread to write in. A field that a later Codex adds must be judged, and listed or gated.
  expect(new Set(passing)).toEqual(
    new Set(["threadSource", "minConsolidatedThreads", "includeAttachedThreads", "threads"]),
  )
})

it("has an answer that Codex can read for every request", () => {
  const shown: Array<string> = []
  const questions = [{ id: "q", question: "Which?", options: null }]
  for (const [method, { type }] of methodsIn("experimental", "ServerRequest")) {
    const request = { id: 1, method, params: { threadId: "t", command: "ls", questions } }
    const asks = asksOf(request, () => [])
    const replies = [declineReply(request)]
    if (asks.length > 0) {
      shown.push(method)
      replies.push(replyOf(asks, [asks[0].kind === "question" ? { answer: "this" } : "accept"]))
    }
    const response = schema("experimental", type.replace(/Params$/, "Response"))
    for (const reply of replies) {
      expect("error" in reply ? asks.length === 0 : fits(reply.result, response, response.definitions), method).toBe(
        true,
      )
    }
    if (asks.length > 0) expect(fits({ decision: "perhaps" }, response, response.definitions), method).toBe(false)
  }
  expect(shown).toHaveLength(3)
  expect(unknownTo(methodsIn("stable", "ServerRequest"), shown)).toEqual([])
})

it.each([
  ["item/commandExecution/requestApproval", "networkApprovalContext", { host: "a.example", protocol: "https" }],
  ["item/fileChange/requestApproval", "grantRoot", "/"],
])("does not offer %s for approval when its %s asks for more than is shown", (method, field, value) => {
  expect(methodsIn("stable", "ServerRequest").get(method).fields).toContain(field)
  const asks = (given) => asksOf({ id: 1, method, params: { threadId: "t", command: "ls", [field]: given } }, () => [])
  expect([asks(null).length, asks(value).length]).toEqual([1, 0])
})

test("an answer that the model gives in pieces reaches the chat whole", async ({ bot }) => {
  bot.model.script("explain", () => ({ partial: "First, the cause.", text: "Then, the cure." }))
  const whole = /First, the cause\.\s+Then, the cure\./
  const handle = /^\[(\w+)/.exec(await bot.chat.ask("explain", { expect: whole }))![1]
  const watcher = bot.feishu.privateChat(bot.chat.user, "oc_watcher")
  await watcher.ask(`/watch ${handle}`)
  await bot.chat.send("explain again")
  await watcher.next(whole)
})
