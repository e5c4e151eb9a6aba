import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schedule from "effect/Schedule"
import type { CodexError } from "../codex/errors.ts"
import type { Turn } from "../codex/protocol.ts"
import { answerOf, promptOf } from "../codex/turnText.ts"
import { recentTurns, startThread, unfollow } from "../codex/threads.ts"
import { endWriter, type WriterNotEnded } from "../codex/writerLock.ts"
import type { Assistant } from "../domain/assistant.ts"
import {
  type LoginRequired,
  NotBound,
  type UnknownHandle,
  type WorkspaceMissing,
  type InvalidTitle,
  type ThreadArchived,
} from "../domain/errors.ts"
import { readHandle } from "../domain/handle.ts"
import type { ThreadId } from "../domain/ids.ts"
import { type SelectionError, selectThread } from "../domain/selection.ts"
import { isHosted, type Surface } from "../domain/surface.ts"
import { isVeiled, type Thread, veiled, type Viewer } from "../domain/thread.ts"
import { readTitle } from "../domain/title.ts"
import { AwaitedTurns } from "./AwaitedTurns.ts"
import { BindingService } from "./BindingService.ts"
import { CodexAccess } from "./CodexAccess.ts"
import { HostSignal } from "./HostSignal.ts"
import { type Listing, listingOf } from "./listing.ts"
import { type OpenError, openThread, requireLogin } from "./openThread.ts"
import { OwnerArbiter } from "./OwnerArbiter.ts"
import { type ManagedThread, type ThreadChange, ThreadRegistry } from "./ThreadRegistry.ts"
import { existingFolder } from "./workspace.ts"

/** Where a thread left off: its last turn. */
export interface Recap {
  readonly prompt: string
  readonly answer: string
  readonly status: Turn["status"]
}

/** A thread that a surface has just come to own. */
export interface Opened {
  readonly thread: Thread
  /** For launching the terminal UI. Never shown. */
  readonly codexId: ThreadId
  /** Absent for a thread with no turn, and for a group that has not held it before. */
  readonly recap: Recap | undefined
}

interface Opening {
  readonly assistant: Assistant
  /** The surface that asks, and will own the thread. */
  readonly viewer: Viewer
  /** The terminal's `PATH`, for the thread's commands. */
  readonly shellPath?: string | undefined
  /** Runs in the transaction that changes thread, binding and owner: all of it happens, or none. */
  readonly alongside?: ((opened: Opened) => Effect.Effect<void, SqlError>) | undefined
}

export interface Creation extends Opening {
  readonly workspace: string
  readonly title?: string | undefined
}

export interface Takeover extends Opening {
  /** As typed. */
  readonly handle?: string | undefined
  /** Ends a Codex that holds the thread outside the relay. */
  readonly force?: boolean | undefined
}

export type CreateError = WorkspaceMissing | InvalidTitle | LoginRequired | ThreadArchived | CodexError | SqlError
export type TakeoverError = SelectionError | OpenError | WriterNotEnded | SqlError

/** What a person can do with threads, the same on every surface. */
export class ThreadActions extends Context.Tag("ally/ThreadActions")<
  ThreadActions,
  {
    /** `new`: a managed thread that the asking surface owns and, unless it is the terminal, is bound to. */
    readonly create: (creation: Creation) => Effect.Effect<Opened, CreateError>
    /** `continue` and `/takeover`: the same for an existing thread. A running turn goes on. */
    readonly takeOver: (takeover: Takeover) => Effect.Effect<Opened, TakeoverError>
    /** The thread that a takeover would choose, as this viewer may see it. It changes nothing. */
    readonly select: (
      assistant: Assistant,
      viewer: Viewer,
      handle: string | undefined,
    ) => Effect.Effect<Thread, SelectionError | SqlError>
    /** Newest first, as this viewer may see them; with `archived`, those too. It needs no host. */
    readonly list: (
      assistant: Assistant,
      viewer: Viewer,
      options?: { readonly archived?: boolean },
    ) => Effect.Effect<Listing, SqlError>
    /** The thread that the surface is bound to, whoever owns it. It changes nothing. */
    readonly bound: (assistant: Assistant, surface: Surface) => Effect.Effect<Thread, NotBound | SqlError>
    readonly rename: (handle: string, title: string) => Effect.Effect<Thread, UnknownHandle | InvalidTitle | SqlError>
    /** An archived thread is no candidate. It keeps its handle, its owner and its bindings. */
    readonly setArchived: (handle: string, archived: boolean) => Effect.Effect<Thread, UnknownHandle | SqlError>
  }
>() {}

type Needs =
  SqlClient.SqlClient | ThreadRegistry | BindingService | OwnerArbiter | AwaitedTurns | CodexAccess | HostSignal

export const make: Effect.Effect<ThreadActions["Type"], never, Needs> = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient
  const registry = yield* ThreadRegistry
  const bindings = yield* BindingService
  const arbiter = yield* OwnerArbiter
  const awaited = yield* AwaitedTurns
  const access = yield* CodexAccess
  const signal = yield* HostSignal

  const visibleTo = Effect.fnUntraced(function* (viewer: Viewer, threads: ReadonlyArray<Thread>) {
    if (!viewer.group) return threads
    const held = yield* bindings.everHeld(viewer.surface)
    return threads.flatMap((thread) => (held.has(thread.handle) ? thread : viewer.guest ? [] : veiled(thread)))
  })

  const select: ThreadActions["Type"]["select"] = Effect.fnUntraced(function* (assistant, viewer, handle) {
    const threads = yield* registry.list(assistant.name, handle === undefined ? undefined : readHandle(handle))
    return yield* selectThread(assistant.name, yield* visibleTo(viewer, threads), handle)
  })

  /** The one place where a binding or an owner changes. */
  const handOver = Effect.fnUntraced(function* (opening: Opening, thread: ManagedThread, recap: Recap | undefined) {
    const { surface } = opening.viewer
    yield* arbiter.claim(thread.handle, surface)
    if (isHosted(surface)) yield* bindings.bind(surface, thread)
    yield* registry.focus(thread.id, { shellPath: opening.shellPath })
    const opened: Opened = { thread: yield* registry.describe(thread), codexId: thread.id, recap }
    if (opening.alongside) yield* opening.alongside(opened)
    return opened
  })

  const create = Effect.fn("ThreadActions.create")(function* (creation: Creation) {
    const { assistant } = creation
    const givenTitle = creation.title === undefined ? undefined : yield* readTitle(creation.title)
    const workspace = yield* existingFolder(creation.workspace)
    const codex = yield* access.client(assistant)
    yield* requireLogin(codex, assistant)
    const id = yield* startThread(codex, workspace, creation.shellPath ?? null)
    const lastActiveAt = yield* Clock.currentTimeMillis
    return yield* Effect.gen(function* () {
      const thread = yield* registry.register({
        id,
        assistant: assistant.name,
        workspace,
        attached: false,
        lastActiveAt,
      })
      yield* registry.update(id, { givenTitle })
      return yield* handOver(creation, thread, undefined)
    }).pipe(
      sql.withTransaction,
      Effect.onError(() => Effect.ignore(unfollow(codex, id))),
    )
  })

  const takeOver = Effect.fn("ThreadActions.takeOver")(function* (takeover: Takeover) {
    const { assistant, viewer, handle } = takeover
    const chosen = yield* select(assistant, viewer, handle)
    const thread = yield* registry.byHandle(chosen.handle)
    const codex = yield* access.client(assistant)
    const open = openThread(codex, assistant, thread)
    // A dying process stops showing as the lock's holder a moment before the lock is free.
    const openOnceFree = Effect.retry(open, {
      while: ({ _tag }) => _tag === "HeldByAnotherProcess",
      schedule: Schedule.spaced("100 millis"),
      times: 50,
    })
    yield* Effect.catchTag(open, "HeldByAnotherProcess", (held): Effect.Effect<void, OpenError | WriterNotEnded> =>
      takeover.force ? Effect.zipRight(endWriter(assistant.codexHome, thread.id), openOnceFree) : held,
    )
    const [last] = yield* recentTurns(codex, thread.id, 1)
    const recap = last && { prompt: promptOf(last), answer: answerOf(last), status: last.status }
    const { surface } = viewer
    const opened = yield* sql.withTransaction(
      Effect.gen(function* () {
        if (last?.status === "inProgress" && isHosted(surface)) {
          yield* awaited.add({ thread: thread.id, turn: last.id, surface, messageId: null })
        }
        return yield* handOver(takeover, thread, isVeiled(chosen) ? undefined : recap)
      }),
    )
    yield* signal.notify
    // Codex reads PATH only when it loads a thread, so it gets the chance to load this one afresh.
    if (takeover.shellPath !== undefined && takeover.shellPath !== thread.shellPath) yield* unfollow(codex, thread.id)
    return opened
  })

  const list: ThreadActions["Type"]["list"] = Effect.fn("ThreadActions.list")(function* (assistant, viewer, options) {
    const listing = yield* Effect.provideService(listingOf(assistant, options), ThreadRegistry, registry)
    return { threads: yield* visibleTo(viewer, listing.threads), unattached: viewer.guest ? 0 : listing.unattached }
  })

  const bound = Effect.fn("ThreadActions.bound")(function* (assistant: Assistant, surface: Surface) {
    const thread = yield* bindings.boundThread(assistant.name, surface)
    return thread === undefined ? yield* new NotBound() : yield* registry.describe(thread)
  })

  const edit = Effect.fn("ThreadActions.edit")(function* (handle: string, change: ThreadChange) {
    const thread = yield* registry.byHandle(handle)
    yield* registry.update(thread.id, change)
    return yield* registry.describe(thread)
  }, sql.withTransaction)

  return {
    create,
    takeOver,
    select,
    list,
    bound,
    rename: (handle, title) => Effect.flatMap(readTitle(title), (givenTitle) => edit(handle, { givenTitle })),
    setArchived: (handle, archived) => edit(handle, { archived }),
  }
})

export const layer: Layer.Layer<ThreadActions, never, Needs> = Layer.effect(ThreadActions, make)
