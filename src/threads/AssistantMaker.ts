import * as FileSystem from "@effect/platform/FileSystem"
import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { resolve } from "node:path"
import { CodexHomeBusy, isServed } from "../codex/controlSocket.ts"
import { type Assistant, assistantNameFor, readAssistantName } from "../domain/assistant.ts"
import type { InvalidAssistantName, WorkspaceMissing } from "../domain/errors.ts"
import { AssistantName } from "../domain/ids.ts"
import { Assistants, copySetUp, type HomeError, ownHome } from "./Assistants.ts"
import { HostSignal } from "./HostSignal.ts"
import { existingFolder } from "./workspace.ts"

export class AssistantExists extends Schema.TaggedError<AssistantExists>()("AssistantExists", {
  assistant: AssistantName,
}) {}

export class CodexHomeTaken extends Schema.TaggedError<CodexHomeTaken>()("CodexHomeTaken", {
  home: Schema.String,
  assistant: AssistantName,
}) {}

export class CodexHomeMissing extends Schema.TaggedError<CodexHomeMissing>()("CodexHomeMissing", {
  home: Schema.String,
}) {}

export type AddAssistantError =
  | InvalidAssistantName
  | AssistantExists
  | WorkspaceMissing
  | CodexHomeMissing
  | CodexHomeTaken
  | CodexHomeBusy
  | HomeError
  | SqlError

export interface NewAssistant {
  readonly name: string
  readonly workspace: string
  /** An existing home to use as it is. Without one, a new home starts from the user's own set-up. */
  readonly codexHome?: string | undefined
}

/** What else a new assistant's Codex home needs, which the record beside this folder knows. */
export class NewHomes extends Context.Tag("ally/NewHomes")<
  NewHomes,
  { readonly prepare: (home: string) => Effect.Effect<void> }
>() {}

export class AssistantMaker extends Context.Tag("ally/AssistantMaker")<
  AssistantMaker,
  {
    readonly add: (assistant: NewAssistant) => Effect.Effect<Assistant, AddAssistantError>
    /** Makes an assistant for `folder` if there is none at all, and gives it; otherwise nothing. */
    readonly addFirst: (folder: string) => Effect.Effect<Assistant | undefined, AddAssistantError>
  }
>() {}

type Needs = SqlClient.SqlClient | Assistants | NewHomes | HostSignal | FileSystem.FileSystem

const make: Effect.Effect<AssistantMaker["Type"], never, Needs> = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient
  const fs = yield* FileSystem.FileSystem
  const signal = yield* HostSignal
  const newHomes = yield* NewHomes
  const { list } = yield* Assistants

  const refuseClash = Effect.fnUntraced(function* (name: AssistantName, home: string | undefined) {
    for (const other of yield* list) {
      if (other.name === name) return yield* new AssistantExists({ assistant: name })
      if (other.codexHome === home) return yield* new CodexHomeTaken({ home, assistant: other.name })
    }
  })

  const homeFor = Effect.fnUntraced(function* (name: AssistantName, existing: string | undefined) {
    if (existing === undefined) {
      const home = yield* ownHome(name)
      yield* fs.makeDirectory(home, { recursive: true, mode: 0o700 })
      yield* Effect.provideService(copySetUp(home), FileSystem.FileSystem, fs)
      return yield* fs.realPath(home)
    }
    const home = yield* Effect.mapError(
      existingFolder(existing),
      () => new CodexHomeMissing({ home: resolve(existing) }),
    )
    yield* refuseClash(name, home)
    return (yield* isServed(home)) ? yield* new CodexHomeBusy({ home }) : home
  })

  const add = Effect.fn("AssistantMaker.add")(function* (input: NewAssistant) {
    const name = yield* readAssistantName(input.name)
    const workspace = yield* existingFolder(input.workspace)
    yield* refuseClash(name, undefined)
    const assistant: Assistant = { name, workspaces: [workspace], codexHome: yield* homeFor(name, input.codexHome) }
    yield* sql.withTransaction(
      Effect.zipRight(
        refuseClash(name, assistant.codexHome),
        sql`INSERT INTO assistants (name, workspaces, codex_home)
            VALUES (${name}, ${JSON.stringify(assistant.workspaces)}, ${assistant.codexHome})`,
      ),
    )
    yield* signal.notify
    yield* newHomes.prepare(assistant.codexHome)
    return assistant
  })

  const addFirst = Effect.fn("AssistantMaker.addFirst")(
    function* (folder: string) {
      return (yield* list).length > 0 ? undefined : yield* add({ name: assistantNameFor(folder), workspace: folder })
    },
    Effect.catchTag("AssistantExists", () => Effect.succeed(undefined)),
  )

  return { add, addFirst }
})

export const layer: Layer.Layer<AssistantMaker, never, Needs> = Layer.effect(AssistantMaker, make)
