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
import { join } from "node:path"
import type { CodexConfigInvalid } from "../codex/configToml.ts"
import type { Refreshed } from "../codex/home.ts"
import { Assistant, type AssistantChoiceError, namedAssistant, selectAssistant } from "../domain/assistant.ts"
import type { UnknownAssistant, WorkspaceMissing } from "../domain/errors.ts"
import { allyHome } from "../sql/home.ts"
import type { AssistantName } from "../domain/ids.ts"
import { rowsOf } from "../sql/rows.ts"
import { HostSignal } from "./HostSignal.ts"
import { existingFolder } from "./workspace.ts"

export type HomeError = CodexConfigInvalid | PlatformError | ConfigError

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

/** Where Ally makes an assistant's Codex home. */
export const ownHome = (name: AssistantName): Effect.Effect<string, ConfigError> =>
  Effect.map(allyHome, (home) => join(home, "assistants", name))

/** Brings the user's own Codex set-up into a home. */
export const copySetUp: (to: string) => Effect.Effect<Refreshed, HomeError, FileSystem.FileSystem> = Effect.fnUntraced(
  function* (to) {
    const { refreshHome, userCodexHome } = yield* Effect.promise(() => import("../codex/home.ts"))
    return yield* refreshHome({ from: yield* userCodexHome, to })
  },
)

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

  const addWorkspace = Effect.fn("Assistants.addWorkspace")(function* (name: string, folder: string) {
    const workspace = yield* existingFolder(folder)
    const assistant = yield* get(name)
    if (assistant.workspaces.includes(workspace)) return assistant
    const workspaces: Assistant["workspaces"] = [...assistant.workspaces, workspace]
    yield* sql`UPDATE assistants SET workspaces = ${JSON.stringify(workspaces)} WHERE name = ${assistant.name}`
    return { ...assistant, workspaces }
  }, sql.withTransaction)

  const refresh = Effect.fn("Assistants.refresh")(
    function* (assistant: Assistant) {
      const own = yield* Effect.option(existingFolder(yield* ownHome(assistant.name)))
      return Option.contains(own, assistant.codexHome) ? yield* copySetUp(assistant.codexHome) : { kept: [] }
    },
    Effect.provideService(FileSystem.FileSystem, fs),
  )

  const remove = Effect.fn("Assistants.remove")(function* (assistant: Assistant) {
    yield* sql`DELETE FROM assistants WHERE name = ${assistant.name}`
    yield* signal.notify
  })

  return { list, get, select, addWorkspace, refresh, remove }
})

export const layer: Layer.Layer<Assistants, never, Needs> = Layer.effect(Assistants, make)
