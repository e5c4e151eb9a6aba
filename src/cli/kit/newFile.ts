/** Files that a command writes for the user. */
import type { PlatformError } from "@effect/platform/Error"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { dirname, resolve } from "node:path"
import type { WorkspaceMissing } from "../../domain/errors.ts"
import { existingFolder } from "../../threads/workspace.ts"
import { WrongUsage } from "./command.ts"

/** The full path of a file that `option` names for writing. Call it before the work, which a bad path would waste. */
export const newFile: (
  option: string,
  path: string,
) => Effect.Effect<string, WrongUsage | WorkspaceMissing | PlatformError, FileSystem> = Effect.fnUntraced(
  function* (option, path) {
    const file = resolve(path)
    yield* existingFolder(dirname(file))
    const taken = yield* (yield* FileSystem).exists(file)
    return taken ? yield* new WrongUsage({ problem: `${file} exists. Give ${option} the name of a new file` }) : file
  },
)

/** The file is private, and appears whole or not at all. */
export const writeWhole = <E, R>(
  file: string,
  text: Stream.Stream<string, E, R>,
): Effect.Effect<void, E | PlatformError, R | FileSystem> =>
  Effect.flatMap(FileSystem, (fs) => {
    const draft = `${file}.${process.pid}.part`
    // The sink takes a write of no bytes for a failure.
    const bytes = Stream.encodeText(Stream.filter(text, (piece) => piece !== ""))
    return Stream.run(bytes, fs.sink(draft, { flag: "wx", mode: 0o600 })).pipe(
      Effect.zipRight(fs.rename(draft, file)),
      Effect.onError(() => Effect.ignore(fs.remove(draft))),
    )
  })
