import * as SqlClient from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schedule from "effect/Schedule"
import type { Scope } from "effect/Scope"
import type { YieldWrap } from "effect/Utils"
import { describe, expect, test } from "vitest"
import { textSource } from "../../scripts/bench/text.ts"
import { Visibility } from "../../src/cloud/repo/Visibility.ts"
import { indexRound } from "../../src/cloud/search/indexer.ts"
import { bucketsOf, listOfToken, pksUnder } from "../../src/cloud/search/postings.ts"
import { addSegment, pkTable } from "../../src/cloud/search/segments.ts"
import * as Search from "../../src/cloud/SearchIndex.ts"
import { TaskId, TeamId, UserId } from "../../src/domain/recordIds.ts"
import { parseSearch, searchTokens, snippetOf } from "../../src/domain/search.ts"
import * as ServerDatabase from "../../src/cloud/ServerDatabase.ts"
import { engines, freshDatabase } from "../support/postgres.ts"

const [author, reader, team] = [UserId.make("author"), UserId.make("reader"), TeamId.make("team")]

/** A server's index, with rows written straight to the tables so that a test chooses their pks. */
const replica = Effect.fnUntraced(function* (url: string) {
  const context = yield* Layer.build(Layer.provideMerge(Layer.fresh(Search.layer), ServerDatabase.layer(url)))
  const [sql, index] = yield* Effect.provide(Effect.all([SqlClient.SqlClient, Search.SearchIndex]), context)
  yield* sql`INSERT INTO scopes (id) VALUES (${author}), (${reader}), (${team}) ON CONFLICT DO NOTHING`
  const listing = (scope: string, task: string, owner: string) =>
    sql`INSERT INTO listings VALUES (${scope}, ${task}, ${owner}, 'project', '{}', 0, 0, 0) ON CONFLICT DO NOTHING`
  const store = Effect.fnUntraced(
    function* (owner: UserId, events: Array<[pk: number, task: string, text: string]>, bytes: number = 0) {
      for (const [pk, task, text] of events) {
        yield* sql`INSERT INTO tasks (id, owner, head) VALUES (${task}, ${owner}, ${task}) ON CONFLICT DO NOTHING`
        yield* listing(owner, task, owner)
        yield* sql`INSERT INTO events VALUES (${pk}, ${task}, 'turn', 'prompt', ${pk}, 0, 0, 0, 0, 0, 0, 0, ${bytes}, ${text})`
      }
      yield* index.enqueue(owner, sql`SELECT pk, bytes FROM events WHERE pk IN ${sql.in(events.map(([pk]) => pk))}`)
    },
    (work) => sql.withTransaction(work),
  )
  const remove = (task: string) =>
    sql.withTransaction(Effect.zipRight(index.forget(TaskId.make(task)), sql`DELETE FROM events WHERE task = ${task}`))
  const indexed = Effect.zipRight(
    index.wake,
    Effect.repeat(sql`SELECT 1 FROM search_segments WHERE buckets = 0`, {
      until: (rows) => rows.length === 0,
      schedule: Schedule.spaced(10),
    }),
  )
  const page = Effect.fnUntraced(function* (user: UserId, typed: string, limit = 50, after?: string, scope?: TeamId) {
    const view = yield* Effect.provide(Visibility.of(user, scope), context)
    const { hits, next } = yield* index.find(view, parseSearch(typed)!, { where: sql`1 = 1`, limit, after })
    return { tasks: hits.map(({ task }): string => task), next }
  })
  /** Of the events that any bucket lists under a word. */
  const indexedPks = (word: string) => {
    const [token] = searchTokens(parseSearch(word)!)
    const lists = sql<{ list: Uint8Array | null }>`
      SELECT ${listOfToken(sql)} AS list FROM search_segments s CROSS JOIN ${pkTable(sql, [token!])}`
    return Effect.map(lists, (rows) =>
      rows.flatMap(({ list }) => (list ? pksUnder(token!, list, 0, Infinity).flat() : [])),
    )
  }
  return { sql, index, listing, store, remove, indexed, page, indexedPks }
})

test("a list gives back every pk under its task, however many and far apart", () => {
  const pks = [1, 128, 256, ...Array.from({ length: 3000 }, (_, at) => 1000 + at * at), 2 ** 31, 2 ** 50]
  const events = pks.map((pk, at) => ({ pk, task: `task${at % 7}`, text: "word word" }))
  const [bucket] = bucketsOf(events, 1)
  expect(pksUnder(searchTokens(parseSearch("word")!)[0]!, bucket!.postings, 0, Infinity)).toEqual(
    Array.from({ length: 7 }, (_, task) => pks.filter((_, at) => at % 7 === task).reverse()),
  )
})

type Steps = Generator<YieldWrap<Effect.Effect<unknown, unknown, Scope>>, void, never>

describe.each(engines)("search on %s", (engine) => {
  const scenario = (name: string, body: (url: string) => Steps) =>
    test(name, async ({ onTestFinished }) => {
      const { url, drop } = await freshDatabase(engine)
      onTestFinished(drop)
      await Effect.runPromise(Effect.scoped(Effect.gen(() => body(url))))
    })

  scenario("pages hold exactly what reading every text finds, in the same order", function* (url) {
    const { store, indexed, page } = yield* replica(url)
    const { text, word, random } = textSource(7)
    const extras = ["登录，录页", "登录页", "调用getUserName失败", "", "", ""]
    const events = Array.from({ length: 1200 }, (_, at): [number, string, string] => [
      1 + at * 200,
      `task${Math.floor(random() * 60)}`,
      `common ${text(100)}${extras[Math.floor(random() * extras.length)]}`,
    ])
    // The events count as large and come out of order, so that a search goes back through many segments that overlap.
    for (const first of [0, 400, 800])
      for (const lane of [0, 1, 2, 3])
        yield* store(
          author,
          events.slice(first, first + 400).filter((_, at) => at % 4 === lane),
          30_000,
        )
    yield* store(reader, [[2, "private", "common 登录页"]])
    yield* indexed
    const words = [0, 1, 40, 41, 300, 301].map(word)
    for (const typed of [
      ...words,
      `${word(0)} ${word(3)}`,
      "common",
      "登录页",
      "页",
      "user_name",
      "'common':* & !(",
      "absent",
    ]) {
      const matching = events.filter(([, , text]) => snippetOf(text, parseSearch(typed)!))
      const tasks = []
      let after
      do {
        const found = yield* page(author, typed, 13, after)
        tasks.push(...found.tasks)
        after = found.next
      } while (after)
      expect(tasks, typed).toEqual([...new Set(matching.reverse().map(([, task]) => task))])
      expect(tasks.length === 0).toBe(typed === "absent")
    }
  })

  scenario("a team's pages are exact among hidden events, false leads and linked tasks", function* (url) {
    const { sql, listing, store, indexed, page } = yield* replica(url)
    const { random } = textSource(11)
    const pick = <A>(all: Array<A>) => all[Math.floor(random() * all.length)]!
    const tasks = Array.from({ length: 40 }, (_, at) => `task${at}`)
    const events = Array.from({ length: 600 }, (_, at): [number, string, string] => [
      at + 1,
      pick(tasks),
      pick(["登录，录页", "登录，录页", "登录页", "other"]),
    ])
    for (let first = 0; first < 600; first += 100) yield* store(author, events.slice(first, first + 100), 30_000)
    yield* sql`INSERT INTO memberships VALUES (${team}, ${author}, 'member', 1), (${team}, ${reader}, 'member', 1)`
    const shared = tasks.filter((_, at) => at % 3 > 0)
    for (const task of shared) {
      yield* sql`INSERT INTO grants VALUES (${task}, ${author}, ${team}, 1, NULL, 'live', 'device', 'project', NULL)`
      yield* listing(team, task, author)
    }
    yield* sql`UPDATE events SET grant_epoch = 1 WHERE pk % 2 = 0`
    yield* sql`UPDATE tasks SET head = 'task0' WHERE id LIKE 'task1_'`
    yield* indexed
    const matching = events.filter(([, , text]) => text === "登录页").reverse()
    const views = [
      [reader, team, matching.filter(([pk, task]) => pk % 2 === 0 && shared.includes(task)).map(([, task]) => task)],
      [author, undefined, matching.map(([, task]) => task.replace(/^task1.$/, "task0"))],
    ] as const
    for (const [user, scope, expected] of views)
      for (const limit of [1, 7, 50]) {
        const found = []
        let after
        do {
          const { tasks, next } = yield* page(user, "登录页", limit, after, scope)
          found.push(...tasks)
          after = next
        } while (after)
        expect(found).toEqual([...new Set(expected)])
      }
  })

  scenario("a new match between two pages neither repeats nor hides a task", function* (url) {
    const { store, indexed, page } = yield* replica(url)
    yield* store(author, [
      [1, "b", "word"],
      [2, "a", "word"],
      [3, "b", "word"],
    ])
    yield* indexed
    const first = yield* page(author, "word", 1)
    yield* store(author, [[4, "a", "word"]])
    yield* indexed
    expect([first.tasks, yield* page(author, "word", 1, first.next)]).toEqual([
      ["b"],
      { tasks: ["a"], next: undefined },
    ])
  })

  scenario("a team finds only the events of a live grant", function* (url) {
    const { sql, listing, store, indexed, page } = yield* replica(url)
    yield* store(author, [
      [1, "shared", "word"],
      [2, "shared", "word aside"],
      [3, "private", "word"],
    ])
    yield* sql`INSERT INTO memberships VALUES (${team}, ${author}, 'member', 1), (${team}, ${reader}, 'member', 1)`
    yield* sql`INSERT INTO grants VALUES ('shared', ${author}, ${team}, 1, NULL, 'live', 'device', 'project', NULL)`
    yield* sql`UPDATE events SET grant_epoch = 1 WHERE pk = 1`
    yield* listing(team, "shared", author)
    yield* indexed
    expect((yield* page(reader, "word", 50, undefined, team)).tasks).toEqual(["shared"])
    expect((yield* page(reader, "aside", 50, undefined, team)).tasks).toEqual([])
    expect((yield* page(reader, "word")).tasks).toEqual([])
    yield* sql`UPDATE grants SET state = 'revoked'`
    expect((yield* page(reader, "word", 50, undefined, team)).tasks).toEqual([])
  })

  scenario("deleted text leaves the index, also when its pk is used again", function* (url) {
    const { store, remove, indexed, indexedPks, page } = yield* replica(url)
    yield* store(author, [
      [1, "kept", "word"],
      [2, "indexed", "word 机密"],
    ])
    yield* indexed
    expect(yield* indexedPks("机密")).toEqual([2])
    yield* remove("indexed")
    expect(yield* indexedPks("机密")).toEqual([])
    expect((yield* page(author, "word")).tasks).toEqual(["kept"])
    yield* store(author, [[2, "queued", "word 机密"]])
    yield* remove("queued")
    yield* store(reader, [[2, "other", "word"]])
    yield* indexed
    expect((yield* page(reader, "word")).tasks).toEqual(["other"])
    expect(yield* indexedPks("机密")).toEqual([])
    expect((yield* page(author, "word")).tasks).toEqual(["kept"])
  })

  scenario("a delete that races the indexer leaves no token", function* (url) {
    const { sql, index, store, remove, indexed } = yield* replica(url)
    const { text } = textSource(3)
    for (let round = 0; round < 12; round++) {
      yield* store(
        author,
        Array.from({ length: 10 }, (_, at) => [1 + round * 10 + at, `task${round}`, text(8000)]),
      )
      yield* index.wake
      yield* Effect.sleep(20 + round * 3)
      yield* remove(`task${round}`)
    }
    yield* indexed
    expect(yield* sql`SELECT 1 FROM search_buckets`).toEqual([])
  })

  scenario("a round of indexing is measured in bytes, however small the uploads", function* (url) {
    const sql = yield* Effect.provide(SqlClient.SqlClient, yield* Layer.build(ServerDatabase.layer(url)))
    yield* sql.withTransaction(Effect.repeatN(addSegment(sql, author, sql`SELECT 1 AS pk, 19800 AS bytes`), 209))
    yield* indexRound(sql, author)
    expect(yield* sql`SELECT 1 FROM search_segments`).toHaveLength(10)
  })

  scenario("each event is found as soon as it is stored, and those that come alone merge", function* (url) {
    const { sql, store, page } = yield* replica(url)
    for (let pk = 1; pk <= 40; pk++) {
      yield* store(author, [[pk, `task${pk}`, "word"]])
      expect((yield* page(author, "word")).tasks).toHaveLength(pk)
    }
    expect((yield* sql`SELECT 1 FROM search_segments`).length).toBeLessThan(6)
  })

  scenario("what one replica queued before it stopped, the next indexes", function* (url) {
    yield* Effect.scoped(Effect.flatMap(replica(url), ({ store }) => store(author, [[1, "task", "word"]])))
    const { sql, page } = yield* replica(url)
    while ((yield* sql`SELECT 1 FROM search_segments WHERE buckets = 0`).length > 0) yield* Effect.sleep(10)
    expect((yield* page(author, "word")).tasks).toEqual(["task"])
  })
})
