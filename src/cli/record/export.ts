/** `ally export`. */
import * as NodeSink from "@effect/platform-node/NodeSink"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import { resolve } from "node:path"
import type { ExportFormat } from "../../protocol/export.ts"
import { Collector } from "../../record/Collector.ts"
import { exportJournal, type JournalError } from "../../record/exportJournal.ts"
import type { Journal } from "../../record/Journal.ts"
import { type ServerUnreachable, SyncClient } from "../../record/SyncClient.ts"
import { action, ExitWith, WrongUsage } from "../kit/command.ts"
import { expandHome, parsedOption, textOption } from "../kit/options.ts"
import { CommonFlags, result } from "../kit/output.ts"
import { readingOptions, scopeToRead } from "./taskOptions.ts"
import { printable } from "../kit/text.ts"

const spellings = new Map<string, ExportFormat>([
  ["jsonl", "jsonl"],
  ["markdown", "markdown"],
  ["md", "markdown"],
])

/** The file appears whole or not at all, and replaces none. */
const save = Effect.fnUntraced(function* <E, R>(text: Stream.Stream<string, E, R>, file: string) {
  const fs = yield* FileSystem
  if (yield* fs.exists(file)) return yield* new WrongUsage({ problem: `${file} exists. Choose another --output` })
  const draft = `${file}.${process.pid}.part`
  yield* Stream.run(Stream.encodeText(text), fs.sink(draft, { flag: "wx", mode: 0o600 })).pipe(
    Effect.zipRight(fs.rename(draft, file)),
    Effect.onError(() => Effect.ignore(fs.remove(draft))),
  )
  yield* result({ file, bytes: Number((yield* fs.stat(file)).size) }, `Exported to ${file}.`)
})

/** A reader that has had enough, as `head` has, is no failure. */
const print = <E, R>(text: Stream.Stream<string, E, R>): Effect.Effect<void, E | ExitWith, R> =>
  Stream.run(
    process.stdout.isTTY ? Stream.map(text, printable) : text,
    NodeSink.fromWritable(
      () => process.stdout,
      (error) => new ExitWith({ exitCode: String(error).includes("EPIPE") ? 0 : 1 }),
      { endOnDone: false },
    ),
  )

export const exportAll = action(
  {
    team: readingOptions.team,
    local: readingOptions.local,
    format: parsedOption("format", "FORMAT", "jsonl (the default) or markdown", "jsonl or markdown", (typed) =>
      spellings.get(typed),
    ),
    output: textOption("output", "FILE", "Write this new file, not stdout"),
  },
  Effect.fn("ally export")(function* ({ format = "jsonl", output, ...input }) {
    const asDocument = (yield* CommonFlags).json && Option.isNone(output)
    if (asDocument && format !== "jsonl") {
      return yield* new WrongUsage({ problem: "Markdown with --json needs --output FILE" })
    }
    const scope = yield* scopeToRead({ ...input, follow: false })
    if (scope === undefined) yield* (yield* Collector).drain
    const all: Stream.Stream<string, JournalError | ServerUnreachable, Journal> = scope
      ? yield* (yield* SyncClient).download(scope.account, { team: scope.team, format })
      : exportJournal(format)
    if (Option.isSome(output)) return yield* save(all, resolve(expandHome(output.value)))
    const document = Stream.intersperseAffixes(Stream.splitLines(all), {
      start: '{"events":[',
      middle: ",",
      end: "]}\n",
    })
    yield* print(asDocument ? document : all)
  }),
)
