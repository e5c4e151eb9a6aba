// Random actions on random surfaces, on the host's own layers and the real Codex, against a model of the rules.
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import { expect, it } from "@effect/vitest"
import * as ConfigProvider from "effect/ConfigProvider"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as FastCheck from "effect/FastCheck"
import * as Layer from "effect/Layer"
import { connect } from "../../src/codex/CodexClient.ts"
import { follow } from "../../src/codex/threads.ts"
import { hostedThreads } from "../../src/programs/host.ts"
import * as LocalDatabase from "../../src/sql/LocalDatabase.ts"
import * as AssistantMaker from "../../src/threads/AssistantMaker.ts"
import { AssistantServers } from "../../src/threads/AssistantServers.ts"
import { Audience } from "../../src/threads/Audience.ts"
import { Conversations } from "../../src/threads/Conversations.ts"
import { HostHints } from "../../src/threads/HostSignal.ts"
import { OwnerArbiter } from "../../src/threads/OwnerArbiter.ts"
import { sockets } from "../../src/threads/sockets.ts"
import { ThreadActions } from "../../src/threads/ThreadActions.ts"
import { ThreadRegistry } from "../../src/threads/ThreadRegistry.ts"
import { createWorld, eventually } from "../support/world.ts"

const SURFACES = ["terminal", "desk", "feishu:oc_a", "feishu:oc_b", "feishu:oc_b:omt_1"]
const KINDS = ["new", "takeOver", "takeOver", "takeOverAny", "write", "write", "write", "archive", "unarchive"]
const step = FastCheck.record({
  kind: FastCheck.constantFrom(...KINDS),
  surface: FastCheck.constantFrom(...SURFACES),
  pick: FastCheck.nat(1000),
})

const tagOf = (either) => (Either.isLeft(either) ? either.left._tag : "ok")

const play = Effect.fnUntraced(function* (world, seed) {
  const [actions, conversations, servers] = yield* Effect.all([ThreadActions, Conversations, AssistantServers])
  const assistant = yield* (yield* AssistantMaker.AssistantMaker).add({ name: "shop", workspace: world.workspace })
  yield* (yield* HostHints).lookAgain
  const terminal = yield* connect((yield* sockets).relay(assistant.name))

  const threads = []
  const bindings = new Map()
  const outcomes = new Set()
  const own = (thread, surface) => {
    thread.owner = surface
    if (surface !== "terminal") bindings.set(surface, thread)
  }
  const added = ({ thread, codexId }) => {
    threads.push({ handle: thread.handle, id: codexId, shellPath: null, archived: false, prompts: [] })
    return threads.at(-1)
  }

  const write = Effect.fnUntraced(function* (surface, picked, text) {
    if (surface === "terminal") {
      yield* follow(terminal, picked)
      const input = [{ type: "text", text, text_elements: [] }]
      const result = yield* Effect.either(terminal.request("turn/start", { threadId: picked.id, input }))
      return [result, picked.owner === "terminal" ? "ok" : "CodexRefused", picked]
    }
    const result = yield* Effect.either(conversations.prompt({ assistant, surface, messageId: text, text }))
    if (!bindings.has(surface)) {
      const thread = yield* actions.bound(assistant, surface)
      expect(threads.map(({ handle }) => handle)).not.toContain(thread.handle)
      const { id } = yield* (yield* ThreadRegistry).byHandle(thread.handle)
      own(added({ thread, codexId: id }), surface)
    }
    const bound = bindings.get(surface)
    return [result, bound.archived ? "ThreadArchived" : bound.owner === surface ? "ok" : "OwnedElsewhere", bound]
  })

  for (const [index, { kind, surface, pick }] of FastCheck.sample(step, { seed, numRuns: 70 }).entries()) {
    const viewer = { surface, group: false }
    // Among the latest few, so that surfaces contend.
    const picked = threads.slice(-3)[pick % Math.min(threads.length, 3)]
    const where = `seed ${seed}, step ${index}: ${kind} on ${surface}`
    if (kind === "takeOverAny" || (kind === "takeOver" && picked)) {
      const candidates = (kind === "takeOver" ? [picked] : threads).filter(({ archived }) => !archived)
      const none = kind === "takeOver" ? "ThreadArchived" : "NoCandidates"
      const expected = [none, "ok"][candidates.length] ?? "AmbiguousCandidates"
      const handle = kind === "takeOver" ? picked.handle : undefined
      expect(tagOf(yield* Effect.either(actions.takeOver({ assistant, viewer, handle }))), where).toBe(expected)
      if (expected === "ok") own(candidates[0], surface)
      outcomes.add(expected)
    } else if (kind === "new" || picked === undefined) {
      own(added(yield* actions.create({ assistant, viewer, workspace: world.workspace })), surface)
    } else if (kind === "write") {
      const text = `prompt ${index}.`
      const [result, expected, thread] = yield* write(surface, picked, text)
      expect(tagOf(result), where).toBe(expected)
      outcomes.add(expected)
      if (expected === "ok") {
        thread.prompts.push(text)
        expect((yield* Effect.promise(() => world.model.request(text))).userTexts, where).toEqual(thread.prompts)
        yield* Effect.promise(() => eventually(() => Effect.runSync(servers.runningTurns) === 0))
      }
    } else {
      picked.archived = kind === "archive"
      yield* actions.setArchived(picked.handle, picked.archived)
    }

    const listed = (yield* actions.list(assistant, viewer, { archived: true })).threads
    const state = (rows, boundTo) =>
      Object.fromEntries(rows.map((row) => [row.handle, [row.owner, row.archived, boundTo(row).toSorted()]]))
    expect(
      state(listed, (row) => row.boundTo),
      where,
    ).toEqual(state(threads, (thread) => SURFACES.filter((each) => bindings.get(each) === thread)))
  }
  expect(world.model.prompts().toSorted()).toEqual(threads.flatMap(({ prompts }) => prompts).toSorted())
  expect([...outcomes]).toEqual(expect.arrayContaining(["ok", "AmbiguousCandidates", "OwnedElsewhere"]))
})

const inHost = (work, tell = () => Effect.void) =>
  Effect.gen(function* () {
    const world = yield* Effect.acquireRelease(Effect.promise(createWorld), (made) => Effect.promise(made.close))
    const settings = new Map(Object.entries({ ...world.env, CODEX_HOME: world.codexHome }))
    const host = AssistantMaker.layer.pipe(
      Layer.provide(Layer.succeed(AssistantMaker.NewHomes, { prepare: () => Effect.void })),
      Layer.provideMerge(hostedThreads),
      Layer.provide([
        LocalDatabase.layer,
        NodeFileSystem.layer,
        Layer.succeed(Audience, { tell, reaches: () => Effect.succeed(true) }),
      ]),
    )
    yield* work(world).pipe(
      Effect.scoped,
      Effect.provide(host),
      Effect.withConfigProvider(ConfigProvider.fromMap(settings)),
    )
  })

for (const seed of [1, 2, 3]) {
  it.scopedLive(`nothing is guessed, no binding moves by itself and only the owner writes (seed ${seed})`, () =>
    inHost((world) => play(world, seed)),
  )
}

it.scopedLive("a turn that has only just begun is not taken for lost when the host looks again", () => {
  const ends = []
  const manyAtOnce = Effect.fnUntraced(function* (world) {
    const [conversations, { lookAgain }] = yield* Effect.all([Conversations, HostHints])
    const assistant = yield* (yield* AssistantMaker.AssistantMaker).add({ name: "shop", workspace: world.workspace })
    yield* lookAgain
    const ask = (chat, messageId) =>
      Effect.zipRight(
        conversations.prompt({ assistant, surface: `feishu:oc_${chat}`, messageId, text: messageId }),
        lookAgain,
      )
    const chats = Array.from({ length: 10 }, (_, chat) => chat)
    for (const round of [1, 2, 3]) {
      yield* Effect.forEach(chats, (chat) => ask(chat, `${chat} ${round}`), { concurrency: "unbounded" })
      yield* Effect.promise(() => eventually(() => ends.length === round * chats.length))
    }
    expect(new Set(ends)).toEqual(new Set(["Answered"]))
  })
  return inHost(manyAtOnce, ({ notice }) => Effect.sync(() => notice._tag !== "Working" && ends.push(notice._tag)))
})

it.scopedLive("a message that mentions two assistants reaches each of them", () =>
  inHost(
    Effect.fnUntraced(function* (world) {
      const [conversations, maker, hints] = yield* Effect.all([Conversations, AssistantMaker.AssistantMaker, HostHints])
      const handles = new Set()
      for (const [name, workspace] of Object.entries({ shop: world.workspace, blog: world.otherWorkspace })) {
        const assistant = yield* maker.add({ name, workspace })
        yield* hints.lookAgain
        const prompt = { assistant, surface: "feishu:oc_a", messageId: "om_1", text: "for both" }
        handles.add((yield* conversations.prompt(prompt)).handle)
      }
      expect(handles.size).toBe(2)
      yield* Effect.promise(() => eventually(() => world.model.prompts().length === 2))
    }),
  ),
)

it.scopedLive("T19 a message is refused when its thread is taken over while Codex loads it", () =>
  inHost(
    Effect.fnUntraced(function* (world) {
      const [actions, conversations, servers] = yield* Effect.all([ThreadActions, Conversations, AssistantServers])
      const assistant = yield* (yield* AssistantMaker.AssistantMaker).add({ name: "shop", workspace: world.workspace })
      yield* (yield* HostHints).lookAgain
      const viewer = { surface: "feishu:oc_a", group: false }
      const { thread, codexId } = yield* actions.create({ assistant, viewer, workspace: world.workspace })

      const codex = servers.current(assistant.name)
      const { request } = codex
      const takeOver = (yield* OwnerArbiter).claim(thread.handle, "terminal")
      codex.followed.delete(codexId)
      codex.request = (method, params) =>
        Effect.zipLeft(request(method, params), method === "thread/resume" ? takeOver : Effect.void)

      const prompt = { assistant, surface: viewer.surface, messageId: "late", text: "late" }
      expect(tagOf(yield* Effect.either(conversations.prompt(prompt)))).toBe("EpochRevoked")
    }),
  ),
)
