import * as Effect from "effect/Effect"
import { realpathSync, statSync } from "node:fs"
import { resolve } from "node:path"
import { WorkspaceMissing } from "../domain/errors.ts"

/** The folder's real path, which is how Codex records it. */
export const existingFolder = (folder: string): Effect.Effect<string, WorkspaceMissing> =>
  Effect.try(() => (statSync(folder).isDirectory() ? realpathSync(folder) : undefined)).pipe(
    Effect.flatMap(Effect.fromNullable),
    Effect.mapError(() => new WorkspaceMissing({ workspace: resolve(folder) })),
  )
