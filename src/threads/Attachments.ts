import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import type { CodexError } from "../codex/errors.ts"
import type { CodexThread } from "../codex/protocol.ts"
import { listThreads, readThread } from "../codex/threads.ts"
import type { Assistant } from "../domain/assistant.ts"
import type { AmbiguousCandidates, NoCandidates } from "../domain/errors.ts"
import { AssistantName } from "../domain/ids.ts"
import { onlyCandidate } from "../domain/selection.ts"
import { foldTyped, oneLine } from "../domain/text.ts"
import { type Thread, TITLE_LIMIT, type UnattachedThread } from "../domain/thread.ts"
import { CodexAccess } from "./CodexAccess.ts"
import { ThreadRegistry } from "./ThreadRegistry.ts"

/** No such thread is in the assistant's home, or it is in `folder`, which is not exactly one of its workspaces. */
export class UnknownCodexThread extends Schema.TaggedError<UnknownCodexThread>()("UnknownCodexThread", {
  assistant: AssistantName,
  reference: Schema.String,
  folder: Schema.NullOr(Schema.String),
}) {}

type Failure = CodexError | SqlError

/** Gives handles to threads that were begun without Ally. It touches no binding, and leaves a managed thread as it is. */
export class Attachments extends Context.Tag("ally/Attachments")<
  Attachments,
  {
    /** Unmanaged threads in the assistant's home whose folder is exactly one of its workspaces, newest first. */
    readonly candidates: (assistant: Assistant) => Effect.Effect<ReadonlyArray<UnattachedThread>, Failure>
    /** Attaches the only candidate. */
    readonly attachOnly: (assistant: Assistant) => Effect.Effect<Thread, NoCandidates | AmbiguousCandidates | Failure>
    /** Attaches by what `codex resume` takes, an id or a thread's name, or by that whole command as Codex prints it. */
    readonly attach: (
      assistant: Assistant,
      reference: string,
    ) => Effect.Effect<Thread, UnknownCodexThread | AmbiguousCandidates | Failure>
    /** Attaches every candidate. */
    readonly attachAll: (assistant: Assistant) => Effect.Effect<ReadonlyArray<Thread>, Failure>
  }
>() {}

const UUID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/

const asUnattached = (thread: CodexThread): UnattachedThread => ({
  codexId: thread.id,
  title: oneLine(thread.name || thread.preview, TITLE_LIMIT),
  workspace: thread.cwd,
  lastActiveAt: new Date(thread.updatedAt * 1000).toISOString(),
})

type Needs = SqlClient.SqlClient | ThreadRegistry | CodexAccess

export const make: Effect.Effect<Attachments["Type"], never, Needs> = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient
  const registry = yield* ThreadRegistry
  const access = yield* CodexAccess

  const inWorkspaces = (assistant: Assistant): Effect.Effect<ReadonlyArray<CodexThread>, CodexError> =>
    Effect.flatMap(access.client(assistant), (codex) => listThreads(codex, assistant.workspaces))

  const candidates = Effect.fn("Attachments.candidates")(function* (assistant: Assistant) {
    const threads = yield* inWorkspaces(assistant)
    const unmanaged = yield* registry.unmanaged(threads.map(({ id }) => id))
    return threads.filter(({ id }) => unmanaged.has(id)).map(asUnattached)
  })

  const register = Effect.fnUntraced(function* (assistant: Assistant, found: UnattachedThread) {
    const { codexId: id, workspace, title } = found
    const known = yield* registry.find(id)
    if (known !== undefined) return yield* registry.describe(known)
    const lastActiveAt = Date.parse(found.lastActiveAt)
    const thread = yield* registry.register({ id, assistant: assistant.name, workspace, attached: true, lastActiveAt })
    yield* registry.update(id, { codexTitle: title })
    return yield* registry.describe(thread)
  }, sql.withTransaction)

  const attachOnly = Effect.fn("Attachments.attachOnly")(function* (assistant: Assistant) {
    return yield* register(assistant, yield* onlyCandidate(assistant.name, "attach", yield* candidates(assistant)))
  })

  const matching = Effect.fnUntraced(function* (assistant: Assistant, reference: string) {
    const id = UUID.exec(foldTyped(reference))?.[0]
    if (id === undefined) {
      const wanted = foldTyped(reference).replace(/^codex\s+resume\s+|["']/g, "")
      const named = (name: string): boolean => foldTyped(name).replace(/["']/g, "") === wanted
      return (yield* inWorkspaces(assistant)).filter(({ name }) => name && named(name))
    }
    const thread = yield* readThread(yield* access.client(assistant), id)
    return thread === undefined || thread.parentThreadId || thread.ephemeral ? [] : [thread]
  })

  const attach = Effect.fn("Attachments.attach")(function* (assistant: Assistant, reference: string) {
    const unknown = (folder: string | null): UnknownCodexThread =>
      new UnknownCodexThread({ assistant: assistant.name, reference: oneLine(reference, 80), folder })
    const matches = (yield* matching(assistant, reference)).map(asUnattached)
    const found = yield* Effect.catchTag(onlyCandidate(assistant.name, "attach", matches), "NoCandidates", () =>
      unknown(null),
    )
    if (!assistant.workspaces.includes(found.workspace)) return yield* unknown(found.workspace)
    return yield* register(assistant, found)
  })

  const attachAll = Effect.fn("Attachments.attachAll")(function* (assistant: Assistant) {
    const found = yield* candidates(assistant)
    return yield* sql.withTransaction(Effect.forEach(found, (thread) => register(assistant, thread)))
  })

  return { candidates, attachOnly, attach, attachAll }
})

export const layer: Layer.Layer<Attachments, never, Needs> = Layer.effect(Attachments, make)
