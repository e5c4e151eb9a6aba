import * as FileSystem from "@effect/platform/FileSystem"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import * as SqlClient from "@effect/sql/SqlClient"
import { expect, layer } from "@effect/vitest"
import * as ConfigProvider from "effect/ConfigProvider"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import * as TestClock from "effect/TestClock"
import { AssistantName } from "../../src/domain/ids.ts"
import * as Access from "../../src/feishu/Access.ts"
import * as Connections from "../../src/feishu/Connections.ts"
import * as Inbox from "../../src/feishu/Inbox.ts"
import * as LocalDatabase from "../../src/sql/LocalDatabase.ts"

const database = Layer.unwrapScoped(
  Effect.gen(function* () {
    const ALLY_HOME = yield* (yield* FileSystem.FileSystem).makeTempDirectoryScoped()
    return Layer.provide(LocalDatabase.layer, Layer.setConfigProvider(ConfigProvider.fromJson({ ALLY_HOME })))
  }),
).pipe(Layer.provide(NodeFileSystem.layer))

const connect = Effect.fnUntraced(function* (name: string, appId = `cli_${name}`) {
  const sql = yield* SqlClient.SqlClient
  const assistant = AssistantName.make(name)
  yield* sql`INSERT OR IGNORE INTO assistants ${sql.insert({ name, workspaces: '["/"]', codex_home: name })}`
  const secret = Redacted.make("secret")
  const secrets = { appSecret: secret, webhook: null }
  const connections = yield* Connections.Connections
  yield* connections.save({
    assistant,
    appId,
    origin: "",
    botId: "ou_bot",
    language: "en",
    progress: "sparing",
    ...secrets,
  })
  return assistant
})

const message = (id: string) => ({
  id,
  chatId: "oc_1",
  inGroup: false,
  sender: "ou_author",
  writtenAt: 0,
  text: "hello",
  attachments: [],
})

layer(Layer.provideMerge(Layer.merge(Access.layer, Connections.layer), database))("Feishu's tables", (it) => {
  it.effect("a pairing code expires after ten minutes", () =>
    Effect.gen(function* () {
      const [assistant, access] = [yield* connect("expiry"), yield* Access.Access]
      const redeemAfter = Effect.fnUntraced(function* (seconds: number) {
        const { code } = yield* access.offerCode(assistant)
        yield* TestClock.adjust(seconds * 1000)
        return yield* access.redeem(assistant, `ou_${seconds}`, Redacted.value(code))
      })
      expect([yield* redeemAfter(601), yield* redeemAfter(599)]).toEqual(["refused", "allowed"])
      expect(yield* access.people(assistant)).toEqual(["ou_599"])
    }),
  )

  it.effect("people outlast new secrets, but neither another app nor their assistant", () =>
    Effect.gen(function* () {
      const [assistant, access] = [yield* connect("people"), yield* Access.Access]
      yield* access.allow(assistant, "ou_author")
      yield* connect("people")
      expect(yield* access.people(assistant)).toEqual(["ou_author"])
      yield* connect("people", "cli_other")
      expect(yield* access.people(assistant)).toEqual([])

      yield* access.allow(assistant, "ou_author")
      yield* (yield* SqlClient.SqlClient)`DELETE FROM assistants WHERE name = ${assistant}`
      expect(yield* access.people(assistant)).toEqual([])
    }),
  )

  it.scoped("the next host takes up what was acknowledged and not settled", () =>
    Effect.gen(function* () {
      const assistant = yield* connect("inbox")
      const first = yield* Inbox.make
      yield* Effect.forEach(["om_1", "om_2"], (id) => first.accept(assistant, message(id)))
      yield* first.settle(yield* first.take)

      const next = yield* Inbox.make
      yield* Effect.forEach(["om_1", "om_2", "om_3"], (id) => next.accept(assistant, message(id)))
      expect([yield* next.take, yield* next.take]).toMatchObject([
        { message: message("om_2"), recovered: true },
        { message: message("om_3"), recovered: false },
      ])
    }),
  )
})
