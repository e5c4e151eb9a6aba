import type { PlatformError } from "@effect/platform/Error"
import * as FileSystem from "@effect/platform/FileSystem"
import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import type { ConfigError } from "effect/ConfigError"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { join, resolve } from "node:path"
import { CodexHomeBusy, isServed } from "../codex/controlSocket.ts"
import type { CodexConfigInvalid, Refreshed } from "../codex/home.ts"
import {
  Assistant,
  type AssistantChoiceError,
  assistantNameFor,
  namedAssistant,
  readAssistantName,
  selectAssistant,
} from "../domain/assistant.ts"
import { type InvalidAssistantName, type UnknownAssistant, type WorkspaceMissing } from "../domain/errors.ts"
import { allyHome } from "../sql/home.ts"
import { AssistantName } from "../domain/ids.ts"
import { rowsOf } from "../sql/rows.ts"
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

type HomeError = CodexConfigInvalid | PlatformError | ConfigError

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

export class Assistants extends Context.Tag("ally/Assistants")<
  Assistants,
  {
    readonly list: Effect.Effect<ReadonlyArray<Assistant>, SqlError>
    /** By its name, however it was typed. */
    readonly get: (name: string) => Effect.Effect<Assistant, UnknownAssistant | SqlError>
    /** The named assistant, or with no name the only one that fits `folder`. */
    readonly select: (
      name: string | undefined,
      folder: string,
    ) => Effect.Effect<Assistant, AssistantChoiceError | SqlError>
    readonly add: (assistant: NewAssistant) => Effect.Effect<Assistant, AddAssistantError>
    /** Makes an assistant for `folder` if there is none at all, and gives it; otherwise nothing. */
    readonly addFirst: (folder: string) => Effect.Effect<Assistant | undefined, AddAssistantError>
    readonly addWorkspace: (
      name: string,
      folder: string,
    ) => Effect.Effect<Assistant, UnknownAssistant | WorkspaceMissing | SqlError>
    /** Takes in later changes to the user's own set-up. A home that Ally did not make is left as it is. */
    readonly refresh: (assistant: Assistant) => Effect.Effect<Refreshed, HomeError>
    /** Forgets the assistant with its threads' handles, its bindings and its bot. Its Codex home stays on disk. */
    readonly remove: (assistant: Assistant) => Effect.Effect<void, SqlError>
  }
>() {}

const assistantRows = rowsOf(
  Schema.Struct({ ...Assistant.fields, workspaces: Schema.parseJson(Assistant.fields.workspaces) }),
)

const ownHome = (name: AssistantName): Effect.Effect<string, ConfigError> =>
  Effect.map(allyHome, (home) => join(home, "assistants", name))

type Needs = SqlClient.SqlClient | HostSignal | FileSystem.FileSystem

export const make: Effect.Effect<Assistants["Type"], never, Needs> = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient
  const fs = yield* FileSystem.FileSystem
  const signal = yield* HostSignal

  const list = assistantRows(sql`SELECT name, workspaces, codex_home AS codexHome FROM assistants ORDER BY name`)

  const select = Effect.fn("Assistants.select")(function* (name: string | undefined, folder: string) {
    return yield* selectAssistant(yield* list, name, folder)
  })

  const get = Effect.fn("Assistants.get")(function* (name: string) {
    return yield* namedAssistant(yield* list, name)
  })

  const copySetUp = Effect.fnUntraced(
    function* (to: string) {
      const { refreshHome, userCodexHome } = yield* Effect.promise(() => import("../codex/home.ts"))
      return yield* refreshHome({ from: yield* userCodexHome, to })
    },
    Effect.provideService(FileSystem.FileSystem, fs),
  )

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
      yield* copySetUp(home)
      return yield* fs.realPath(home)
    }
    const home = yield* Effect.mapError(
      existingFolder(existing),
      () => new CodexHomeMissing({ home: resolve(existing) }),
    )
    yield* refuseClash(name, home)
    return (yield* isServed(home)) ? yield* new CodexHomeBusy({ home }) : home
  })

  const add = Effect.fn("Assistants.add")(function* (input: NewAssistant) {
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
    return assistant
  })

  const addFirst = Effect.fn("Assistants.addFirst")(
    function* (folder: string) {
      return (yield* list).length > 0 ? undefined : yield* add({ name: assistantNameFor(folder), workspace: folder })
    },
    Effect.catchTag("AssistantExists", () => Effect.succeed(undefined)),
  )

  const addWorkspace = Effect.fn("Assistants.addWorkspace")(function* (name: string, folder: string) {
    const workspace = yield* existingFolder(folder)
    const assistant = yield* get(name)
    if (assistant.workspaces.includes(workspace)) return assistant
    const workspaces: Assistant["workspaces"] = [...assistant.workspaces, workspace]
    yield* sql`UPDATE assistants SET workspaces = ${JSON.stringify(workspaces)} WHERE name = ${assistant.name}`
    return { ...assistant, workspaces }
  }, sql.withTransaction)

  const refresh = Effect.fn("Assistants.refresh")(function* (assistant: Assistant) {
    const own = yield* Effect.option(existingFolder(yield* ownHome(assistant.name)))
    return Option.contains(own, assistant.codexHome) ? yield* copySetUp(assistant.codexHome) : { kept: [] }
  })

  const remove = Effect.fn("Assistants.remove")(function* (assistant: Assistant) {
    yield* sql`DELETE FROM assistants WHERE name = ${assistant.name}`
    yield* signal.notify
  })

  return { list, get, select, add, addFirst, addWorkspace, refresh, remove }
})

export const layer: Layer.Layer<Assistants, never, Needs> = Layer.effect(Assistants, make)
