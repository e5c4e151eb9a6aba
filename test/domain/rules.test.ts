import { describe, expect, it } from "@effect/vitest"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Fiber from "effect/Fiber"
import * as Logger from "effect/Logger"
import { isStreamedOutput, threadsWrittenBy } from "../../src/codex/relayRules.ts"
import {
  assistantNameFor,
  readAssistantName,
  selectAssistant,
  workspaceByName,
  workspaceForFolder,
} from "../../src/domain/assistant.ts"
import { randomHandle, readHandle } from "../../src/domain/handle.ts"
import { makeLanes } from "../../src/domain/lanes.ts"
import { logFailure } from "../../src/domain/logFailure.ts"
import { clip, oneLine } from "../../src/domain/text.ts"
import { readTitle } from "../../src/domain/title.ts"

const outcome = (either) =>
  Either.match(either, { onLeft: (error) => error._tag, onRight: (value) => value.name ?? value })

describe("handles", () => {
  it.effect("have 4 to 6 characters, none of them a look-alike", () =>
    Effect.gen(function* () {
      for (let collisions = 0; collisions < 300; collisions++) {
        expect(yield* randomHandle(collisions % 12)).toMatch(/^[a-hjkmnp-z][2-9][a-hjkmnp-z2-9]{2,4}$/)
      }
    }),
  )

  it.each(["K7MP", " `k7mp` ", "ｋ７ｍｐ", "k7 mp", "「k7mp」。", "<k7mp>", "k7mp\u200b\r\n"])("read %j", (typed) =>
    expect(readHandle(typed)).toBe("k7mp"),
  )
})

describe("assistants and workspaces", () => {
  const shop = { name: "shop", workspaces: ["/a/shop", "/a/shop/vendor/Lib", "/b/lib"], codexHome: "/h1" }
  const blog = { name: "blog", workspaces: ["/a/blog", "/b/lib"], codexHome: "/h2" }

  it.each([
    [[], undefined, "/a/shop", "NoAssistant"],
    [[shop], undefined, "/elsewhere", "shop"],
    [[shop, blog], undefined, "/a/blog/posts", "blog"],
    [[shop, blog], undefined, "/a/blogger", "AmbiguousAssistant"],
    [[shop, blog], undefined, "/b/lib", "AmbiguousAssistant"],
    [[shop, blog], " ＳＨＯＰ", "/a/blog", "shop"],
    [[shop], "sho", "/a/shop", "UnknownAssistant"],
  ])("choice %#", (assistants, name, folder, expected) =>
    expect(outcome(selectAssistant(assistants, name, folder))).toBe(expected),
  )

  it("a new thread works in the innermost workspace, and elsewhere only when the assistant was named", () => {
    expect(outcome(workspaceForFolder(shop, "/a/shop/vendor/Lib/src", false))).toBe("/a/shop/vendor/Lib")
    expect(outcome(workspaceForFolder(shop, "/tmp", true))).toBe("/a/shop")
    expect(outcome(workspaceForFolder(shop, "/tmp", false))).toBe("OutsideWorkspaces")
  })

  it("a chat names a workspace by the end of its path, unless that fits two", () => {
    expect(outcome(workspaceByName(shop, "`Vendor/lib/`"))).toBe("/a/shop/vendor/Lib")
    expect(workspaceByName(shop, "lib").left).toMatchObject({ ambiguous: true })
    expect(workspaceByName(shop, "/etc").left).toMatchObject({ ambiguous: false })
  })

  it("names are safe in a path and in a shell", () => {
    for (const name of ["../up", "a b", "$(x)", "-flag", ""]) expect(Either.isLeft(readAssistantName(name))).toBe(true)
    expect(["/x/My Shop (old)", "/x/商城", "/"].map(assistantNameFor)).toEqual(["my-shop-old", "商城", "main"])
  })
})

describe("text", () => {
  it("is cut between characters", () => expect(clip("😀😀😀😀", 3)).toBe("😀😀…"))
  it("loses line ends and control characters in a list", () => expect(oneLine(" a\r\n\x1b[2Jb ", 20)).toBe("a [2Jb"))
  it("a title is whole or refused", () =>
    expect([" ", "字".repeat(121), "字".repeat(120)].map((title) => outcome(readTitle(title)))).toEqual([
      "InvalidTitle",
      "InvalidTitle",
      "字".repeat(120),
    ]))
})

describe("the relay's rules", () => {
  const id = "01a2d772-9797-7a01-ac9f-4f7ac1aa15c3"

  it("count any unknown method as a write, however it names the thread", () => {
    for (const params of [
      { threadId: id.toUpperCase() },
      { threadId: id.replaceAll("-", "") },
      { conversationId: `urn:uuid:${id}` },
      { targetThreadIds: [`{${id}}`] },
    ]) {
      expect(threadsWrittenBy("thread/notYetInvented", params)).toEqual([id])
    }
    expect(threadsWrittenBy("thread/turns/list", { threadId: id })).toEqual([])
  })

  it("never take a request for streamed output", () => {
    expect(isStreamedOutput(Buffer.from('{"method":"item/agentMessage/delta","params":{}}'))).toBe(true)
    expect(isStreamedOutput(Buffer.from('{"method":"item/x/delta","id":1,"params":{}}'))).toBe(false)
    expect(isStreamedOutput(Buffer.from('{"method":"item/x/ask","params":{"a":"delta"},"id":1}'))).toBe(false)
  })
})

describe("lanes", () => {
  it.scoped("keep order under one key, past a failure and an interrupted waiter, while other keys go on", () =>
    Effect.gen(function* () {
      const lanes = yield* makeLanes()
      const gate = yield* Deferred.make()
      const seen = []
      const note = (name) => Effect.sync(() => seen.push(name))
      yield* lanes.submit("a", Effect.all([gate, note("first"), Effect.fail("no")]))
      const waiter = yield* Effect.fork(lanes.run("a", note("never")))
      yield* Effect.yieldNow()
      yield* Fiber.interrupt(waiter)
      yield* lanes.submit("a", note("second"))
      yield* lanes.run("b", note("other"))
      yield* Deferred.succeed(gate, undefined)
      yield* lanes.run("a", note("third"))
      expect(seen).toEqual(["other", "first", "second", "third"])
    }),
  )
})

it.effect("a defect is logged without its message, even the lines of that which look like a stack", () =>
  Effect.gen(function* () {
    const logged = []
    const keep = Logger.replace(
      Logger.defaultLogger,
      Logger.make(({ message }) => logged.push(message)),
    )
    yield* Effect.provide(logFailure(Effect.die(new Error("Cannot read:\n    at the secret plan"))), keep)
    expect(JSON.stringify(logged)).toContain("rules.test.ts")
    expect(JSON.stringify(logged)).not.toContain("secret")
  }),
)
