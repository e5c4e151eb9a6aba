/** Reads and replaces the files of a Codex home, which people edit by hand. */
import type { PlatformError } from "@effect/platform/Error"
import * as FileSystem from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { isUtf8 } from "node:buffer"
import { join } from "node:path"
import { CodexConfigInvalid, parseConfig, type Table } from "./configToml.ts"

type FileEffect<A, E = never> = Effect.Effect<A, E | PlatformError, FileSystem.FileSystem>

/** Codex reads no other encoding, and text that was misread would be written back spoilt. */
export const NOT_UTF8 = "it must be saved as UTF-8"

export const bytesIfPresent: (path: string) => FileEffect<Buffer | undefined> = Effect.fnUntraced(function* (path) {
  const fs = yield* FileSystem.FileSystem
  return (yield* fs.exists(path)) ? Buffer.from(yield* fs.readFile(path)) : undefined
})

export const readConfig: (home: string) => FileEffect<Table, CodexConfigInvalid> = Effect.fnUntraced(function* (home) {
  const path = join(home, "config.toml")
  const bytes = (yield* bytesIfPresent(path)) ?? Buffer.alloc(0)
  const text = bytes.toString()
  if (isUtf8(bytes)) return yield* parseConfig(path, text)
  const line = text.slice(0, text.indexOf("\uFFFD")).split("\n").length
  return yield* new CodexConfigInvalid({ path, line, reason: NOT_UTF8 })
})

/** Codex may read the file at any moment, so it never sees half of one, even on a full disk. */
export const replaceFile: (path: string, text: string, mode?: number) => FileEffect<void> = Effect.fnUntraced(
  function* (path, text, mode = 0o600) {
    const fs = yield* FileSystem.FileSystem
    const draft = `${path}.${process.pid}.tmp`
    yield* fs.writeFileString(draft, text, { mode }).pipe(
      Effect.zipRight(fs.rename(draft, path)),
      Effect.onError(() => Effect.ignore(fs.remove(draft))),
    )
  },
)
