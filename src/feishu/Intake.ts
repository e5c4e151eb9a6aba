import { FileSystem } from "@effect/platform/FileSystem"
import type { SqlError } from "@effect/sql/SqlError"
import * as Clock from "effect/Clock"
import type { ConfigError } from "effect/ConfigError"
import * as Context from "effect/Context"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import { join } from "node:path"
import { logFailure } from "../domain/logFailure.ts"
import { rootReason } from "../sql/errors.ts"
import { allyHome } from "../sql/home.ts"
import { type Connection, Connections } from "./Connections.ts"
import { type Attachment, readContent } from "./inbound/content.ts"
import { FeishuApi } from "./FeishuApi.ts"
import { retryBriefly } from "./FeishuError.ts"
import { type Entry, Inbox, surfaceOf } from "./Inbox.ts"

/** A message is run whole or not at all, since Codex would act on the part that it got. */
export class InputRefused extends Schema.TaggedError<InputRefused>()("InputRefused", {
  problem: Schema.Literal("unsupported", "tooLarge", "download", "quote"),
  detail: Schema.String,
}) {}

export interface Input {
  /** What the person wrote, then the paths of files, then what they quoted. */
  readonly text: string
  readonly images: ReadonlyArray<string>
}

/** Fetches what a message refers to. Downloads lie in Ally's home, outside every workspace, for a week. */
export class Intake extends Context.Tag("ally/feishu/Intake")<
  Intake,
  {
    /** All that Codex is to get of a message: its text, its images and files, and what it quotes. */
    readonly gather: (entry: Entry) => Effect.Effect<Input, InputRefused | SqlError>
  }
>() {}

const MAX_MEBIBYTES = 50

/** Codex may come back to a file in a later turn. */
const KEPT_FOR = Duration.days(7)

/** The end of a name holds its extension. Sixty characters fit every file system's limit in bytes. */
const fileName = ({ name }: Attachment, index: number): string =>
  `${index + 1}-${Array.from(name.replace(/[^\p{L}\p{N}._-]+/gu, "_"))
    .slice(-60)
    .join("")}`

type Needs = FileSystem | Connections | FeishuApi | Inbox

export const make: Effect.Effect<Intake["Type"], ConfigError, Needs | Scope.Scope> = Effect.gen(function* () {
  const [fs, connections, api, inbox] = yield* Effect.all([FileSystem, Connections, FeishuApi, Inbox])
  const root = join(yield* allyHome, "downloads")

  const sweep = Effect.gen(function* () {
    const oldest = (yield* Clock.currentTimeMillis) - Duration.toMillis(KEPT_FOR)
    for (const name of (yield* fs.exists(root)) ? yield* fs.readDirectory(root) : []) {
      const { mtime } = yield* fs.stat(join(root, name))
      if (Option.exists(mtime, (at) => at.getTime() < oldest)) yield* fs.remove(join(root, name), { recursive: true })
    }
  })
  yield* Effect.forkScoped(Effect.repeat(logFailure(sweep), Schedule.spaced("6 hours")))

  const quotedBy = Effect.fnUntraced(function* (app: Connection, { assistant, message }: Entry) {
    const { parentId, topicId } = message
    if (parentId === undefined) return undefined
    const fetched = retryBriefly(api.message(app, parentId)).pipe(
      Effect.mapError((error) => new InputRefused({ problem: "quote", detail: error.message })),
      Effect.map(({ msg_type: type, body, mentions = [], deleted }) => ({
        id: parentId,
        ...readContent({ type: deleted ? "recalled" : type, json: body?.content ?? "", mentions }, app.botId),
      })),
      Effect.filterOrFail(
        ({ unsupported }) => unsupported === undefined,
        ({ unsupported = "" }) => new InputRefused({ problem: "quote", detail: `(${unsupported})` }),
      ),
    )
    if (topicId === undefined) return yield* fetched
    // Nobody chose to quote a topic's first message. It goes along once, to say what the topic is about.
    const heardBefore = (yield* inbox.history(assistant, surfaceOf(message))) !== undefined
    return heardBefore ? undefined : yield* Effect.orElseSucceed(fetched, () => undefined)
  })

  const download = Effect.fnUntraced(
    function* (app: Connection, folder: string, wanted: ReadonlyArray<Attachment & { readonly of: string }>) {
      let bytes = 0
      const count = ({ length }: Uint8Array): Effect.Effect<void, InputRefused> =>
        (bytes += length) > MAX_MEBIBYTES * 2 ** 20
          ? new InputRefused({ problem: "tooLarge", detail: `${MAX_MEBIBYTES} MiB` })
          : Effect.void
      yield* fs.makeDirectory(folder, { recursive: true, mode: 0o700 })
      return yield* Effect.forEach(wanted, (attachment, index) => {
        const path = join(folder, fileName(attachment, index))
        const arriving = Stream.tap(api.download(app, attachment.of, attachment), count)
        return Effect.as(Stream.run(arriving, fs.sink(path, { mode: 0o600 })), { ...attachment, path })
      })
    },
    (downloading, _, folder) =>
      retryBriefly(downloading).pipe(
        Effect.onError(() => Effect.ignore(fs.remove(folder, { recursive: true }))),
        Effect.mapError((error) =>
          error._tag === "InputRefused" ? error : new InputRefused({ problem: "download", detail: rootReason(error) }),
        ),
      ),
  )

  const gather = Effect.fn("Intake.gather")(function* (entry: Entry) {
    const { message } = entry
    if (message.unsupported) return yield* new InputRefused({ problem: "unsupported", detail: message.unsupported })
    if (message.parentId === undefined && message.attachments.length === 0) return { text: message.text, images: [] }

    const app = yield* Effect.catchTag(
      connections.get(entry.assistant),
      "FeishuNotConnected",
      () => new InputRefused({ problem: "download", detail: "" }),
    )
    const quoted = yield* quotedBy(app, entry)
    const wanted = [message, ...(quoted ? [quoted] : [])].flatMap(({ id, attachments }) =>
      attachments.map((attachment) => ({ ...attachment, of: id })),
    )
    const saved = wanted.length === 0 ? [] : yield* download(app, join(root, message.id), wanted)
    const pathsOf = (kind: Attachment["kind"]) => saved.filter((each) => each.kind === kind).map(({ path }) => path)
    const paragraphs = [
      message.text,
      ...pathsOf("file").map((path) => `Attached file: ${path}`),
      quoted?.text ? `In reply to:\n${quoted.text.replace(/^/gm, "> ")}` : "",
    ]
    return { text: paragraphs.filter((text) => text !== "").join("\n\n"), images: pathsOf("image") }
  })

  return { gather }
})

export const layer: Layer.Layer<Intake, ConfigError, Needs> = Layer.scoped(Intake, make)
