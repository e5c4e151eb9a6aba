/** `ally export`. */
import * as NodeSink from "@effect/platform-node/NodeSink"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { extname } from "node:path"
import type { ExportFormat } from "../../protocol/export.ts"
import { Collector } from "../../record/Collector.ts"
import { exportJournal, type JournalError } from "../../record/history/exportJournal.ts"
import type { Journal } from "../../record/Journal.ts"
import { type ExportCutShort, SyncClient } from "../../record/SyncClient.ts"
import { action, ExitWith, WrongUsage } from "../kit/command.ts"
import { newFile, writeWhole } from "../kit/newFile.ts"
import { parsedOption, pathOption } from "../kit/options.ts"
import { CommonFlags, result } from "../kit/output.ts"
import { readingOptions, scopeToRead } from "./taskOptions.ts"
import { printable } from "../kit/text.ts"

const spellings = new Map<string, ExportFormat>([
  ["jsonl", "jsonl"],
  ["markdown", "markdown"],
  ["md", "markdown"],
])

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
    format: parsedOption(
      "format",
      "FORMAT",
      "jsonl or markdown; jsonl unless given, or unless FILE ends in .md",
      "jsonl or markdown",
      (typed) => spellings.get(typed),
    ),
    output: pathOption("output", "FILE", "Write this new file, not stdout"),
  },
  Effect.fn("ally export")(function* ({ output, ...input }) {
    const file = output === undefined ? undefined : yield* newFile("--output", output)
    const format =
      input.format ??
      spellings.get(
        extname(file ?? "")
          .slice(1)
          .toLowerCase(),
      ) ??
      "jsonl"
    const asDocument = (yield* CommonFlags).json && file === undefined
    if (asDocument && format !== "jsonl") {
      return yield* new WrongUsage({ problem: "Markdown with --json needs --output FILE" })
    }
    const scope = yield* scopeToRead(input)
    if (scope === undefined) yield* (yield* Collector).drain
    const all: Stream.Stream<string, JournalError | ExportCutShort, Journal> = scope
      ? yield* (yield* SyncClient).download(scope.account, { team: scope.team, format })
      : exportJournal(format)
    if (file !== undefined) {
      yield* writeWhole(file, all)
      const { size } = yield* (yield* FileSystem).stat(file)
      return yield* result({ file, bytes: Number(size) }, `Exported to ${file}.`)
    }
    const document = Stream.intersperseAffixes(Stream.splitLines(all), {
      start: '{"events":[',
      middle: ",",
      end: "]}\n",
    })
    yield* print(asDocument ? document : all)
  }),
)
