import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Iterable from "effect/Iterable"
import * as Layer from "effect/Layer"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import type { CodexClient } from "../codex/CodexClient.ts"
import { type CodexError, isTurnOver } from "../codex/errors.ts"
import { followText, turnsSinceCrash } from "../codex/threads.ts"
import type { Assistant } from "../domain/assistant.ts"
import {
  type EpochRevoked,
  NotBound,
  type OwnedElsewhere,
  ThreadArchived,
  type UnknownHandle,
} from "../domain/errors.ts"
import { Handle, type TurnId } from "../domain/ids.ts"
import { makeLanes } from "../domain/lanes.ts"
import type { HostedSurface } from "../domain/surface.ts"
import { Approvals } from "./Approvals.ts"
import { Audience } from "./Audience.ts"
import { AwaitedTurns } from "./AwaitedTurns.ts"
import { BindingService } from "./BindingService.ts"
import { CodexAccess } from "./CodexAccess.ts"
import { HostSignal } from "./HostSignal.ts"
import { LiveTurns } from "./LiveTurns.ts"
import { type OpenError, openThread } from "./openThread.ts"
import { OwnerArbiter } from "./OwnerArbiter.ts"
import { type CreateError, ThreadActions } from "./ThreadActions.ts"
import { type ManagedThread, ThreadRegistry } from "./ThreadRegistry.ts"
import { TurnWatcher } from "./TurnWatcher.ts"

export class NoRunningTurn extends Schema.TaggedError<NoRunningTurn>()("NoRunningTurn", { handle: Handle }) {}

/** Codex crashed and may or may not have this message, so only its writer can decide to send it again. */
export class MaybeTaken extends Schema.TaggedError<MaybeTaken>()("MaybeTaken", { handle: Handle }) {}

export interface Prompt {
  readonly assistant: Assistant
  readonly surface: HostedSurface
  /** The surface's own id for the message. Codex stores it, and the answer refers to it. */
  readonly messageId: string
  readonly text: string
  /** Paths of image files, which Codex reads as it takes the message. */
  readonly images?: ReadonlyArray<string> | undefined
  /** The thread that the writer has on screen. Without it, the surface's bound thread, or a new one. */
  readonly handle?: string | undefined
  /** True for a second try, or a message that an earlier host left unfinished. If Codex has it, it is not sent again. */
  readonly recovered: boolean
  /** Runs in the transaction that notes who awaits the answer, before any notice of this turn. */
  readonly alongside?: ((sent: Sent) => Effect.Effect<void, SqlError>) | undefined
}

export interface Sent {
  readonly handle: Handle
  /** The surface had no thread, so this message began one. */
  readonly created: boolean
  /** The message joined a turn that was running. */
  readonly steered: boolean
  /** That turn goes on only once its request has been answered. */
  readonly waiting: boolean
}

/** A turn that a Stop button was shown for. */
export interface RunningTurn {
  readonly handle: Handle
  readonly turn: TurnId
}

/** A `waiting` turn goes on once its owner has answered a request. */
export type ThreadState = "idle" | "running" | "waiting"

export type PromptError =
  NotBound | UnknownHandle | OwnedElsewhere | EpochRevoked | MaybeTaken | CreateError | OpenError
export type InterruptError = NotBound | UnknownHandle | OwnedElsewhere | NoRunningTurn | CodexError | SqlError

/** Writing to a thread from a surface that the host speaks for. Answers come back through `Audience`. */
export class Conversations extends Context.Tag("ally/Conversations")<
  Conversations,
  {
    /** Sends a plain message to the surface's thread, which it must own. Returns once Codex has taken it. */
    readonly prompt: (prompt: Prompt) => Effect.Effect<Sent, PromptError>
    /** Stops that very turn, or else the one that runs in the surface's thread. `TurnInterrupted` follows. */
    readonly interrupt: (
      assistant: Assistant,
      surface: HostedSurface,
      only?: RunningTurn,
    ) => Effect.Effect<Handle, InterruptError>
    /** Whichever surface owns the thread. */
    readonly stateOf: (handle: Handle) => Effect.Effect<ThreadState, UnknownHandle | SqlError>
    /** Answers the approval or question that the surface was shown. */
    readonly decide: Approvals["Type"]["decide"]
  }
>() {}

/**
 * Codex stores a message's id but does not deduplicate on it. It also stores the text a moment before the id, so a turn
 * that died may hold a message that cannot be found in it.
 */
const turnHolding = Effect.fnUntraced(function* (codex: CodexClient, thread: ManagedThread, messageId: string) {
  const turns = yield* turnsSinceCrash(codex, thread, 5, "full")
  const holding = turns.find(({ items }) =>
    items.some((item) => item.type === "userMessage" && item.clientId === messageId),
  )
  const lastDied = turns[0]?.status === "interrupted" && turns[0].completedAt == null
  if (holding === undefined && lastDied) return yield* new MaybeTaken({ handle: thread.handle })
  return holding?.id
})

const MESSAGES_REMEMBERED = 1000

type Needs =
  | SqlClient.SqlClient
  | ThreadActions
  | ThreadRegistry
  | BindingService
  | OwnerArbiter
  | AwaitedTurns
  | Approvals
  | Audience
  | LiveTurns
  | TurnWatcher
  | CodexAccess
  | HostSignal

export const layer: Layer.Layer<Conversations, never, Needs> = Layer.scoped(
  Conversations,
  Effect.gen(function* () {
    const sql = yield* SqlClient.SqlClient
    const actions = yield* ThreadActions
    const registry = yield* ThreadRegistry
    const bindings = yield* BindingService
    const arbiter = yield* OwnerArbiter
    const awaited = yield* AwaitedTurns
    const watcher = yield* TurnWatcher
    const access = yield* CodexAccess
    const signal = yield* HostSignal
    const [approvals, audience, live] = yield* Effect.all([Approvals, Audience, LiveTurns])
    const surfaces = yield* makeLanes<string>()
    // Codex's history lacks a steer until the model has read it, so a second try is first looked for here.
    const taken = new Map<string, { readonly turn: TurnId; readonly noted?: Sent }>()

    const boundThread = (
      assistant: Assistant,
      surface: HostedSurface,
    ): Effect.Effect<ManagedThread, NotBound | SqlError> =>
      Effect.filterOrFail(bindings.boundThread(assistant.name, surface), Predicate.isNotUndefined, () => new NotBound())

    const startTurn = Effect.fnUntraced(function* (codex: CodexClient, thread: ManagedThread, prompt: Prompt) {
      if (thread.archived) return yield* new ThreadArchived({ handle: thread.handle })
      const claim = yield* arbiter.held(thread.handle, prompt.surface)
      yield* openThread(codex, prompt.assistant, thread)
      yield* followText(codex, thread)
      // Loading can take seconds, in which another surface may have taken over.
      yield* arbiter.confirm(claim)
      const { turn } = yield* codex.request("turn/start", {
        threadId: thread.id,
        clientUserMessageId: prompt.messageId,
        input: [
          ...(prompt.text === "" ? [] : [{ type: "text", text: prompt.text, text_elements: [] }]),
          ...(prompt.images ?? []).map((path) => ({ type: "localImage", path })),
        ],
      })
      codex.begunTurns.set(thread.id, turn.id)
      return turn.id
    })

    const send = Effect.fnUntraced(function* (thread: ManagedThread, prompt: Prompt, created: boolean) {
      const { surface, messageId } = prompt
      // One message can mention the bots of two assistants.
      const key = `${thread.assistant} ${messageId}`
      const known = taken.get(key)
      if (known?.noted) return known.noted
      const codex = yield* access.client(prompt.assistant)
      const earlier =
        known?.turn ?? (prompt.recovered && !created ? yield* turnHolding(codex, thread, messageId) : undefined)
      const running = yield* awaited.inThread(thread.id)
      const turn = earlier ?? (yield* startTurn(codex, thread, prompt))
      taken.set(key, { turn })
      const { id, handle, assistant } = thread
      const steered = running.some((each) => each.turn === turn)
      const sent: Sent = { handle, created, steered, waiting: approvals.waitsIn(id) }
      yield* sql.withTransaction(
        Effect.all([
          awaited.add({ thread: thread.id, turn, surface, messageId }),
          registry.focus(thread.id, { latestPrompt: prompt.text }),
          prompt.alongside?.(sent) ?? Effect.void,
          audience.tell({ assistant, surface, handle, turn, messageId, notice: { _tag: "Working", thread: id } }),
        ]),
      )
      taken.set(key, { turn, noted: sent })
      for (const oldest of Iterable.take(taken.keys(), taken.size - MESSAGES_REMEMBERED)) taken.delete(oldest)
      // That turn may be over, and then no notification will come for it.
      if (earlier !== undefined) yield* signal.notify
      return sent
    })

    const prompt = Effect.fn("Conversations.prompt")(
      function* (message: Prompt) {
        const { assistant, surface, handle } = message
        const created = handle === undefined && (yield* bindings.boundThread(assistant.name, surface)) === undefined
        if (created) {
          yield* actions.create({ assistant, viewer: { surface, group: false }, workspace: assistant.workspaces[0] })
        }
        const thread = yield* handle === undefined ? boundThread(assistant, surface) : registry.byHandle(handle)
        return yield* watcher.exclusively(thread.id, send(thread, message, created))
      },
      // Two first messages at once must make one thread.
      (sending, { assistant, surface }) => surfaces.run(`${assistant.name} ${surface}`, sending),
    )

    const interrupt = Effect.fn("Conversations.interrupt")(function* (
      assistant: Assistant,
      surface: HostedSurface,
      only?: RunningTurn,
    ) {
      const { id: threadId, handle } = yield* only ? registry.byHandle(only.handle) : boundThread(assistant, surface)
      const codex = yield* access.client(assistant)
      const running = (yield* awaited.inThread(threadId)).findLast(({ turn }) => turn === (only?.turn ?? turn))
      yield* arbiter.held(handle, surface)
      if (running === undefined) return yield* new NoRunningTurn({ handle })
      yield* Effect.catchIf(codex.request("turn/interrupt", { threadId, turnId: running.turn }), isTurnOver, () =>
        Effect.fail(new NoRunningTurn({ handle })),
      )
      return handle
    })

    const stateOf = Effect.fn("Conversations.stateOf")(function* (handle: Handle) {
      const { id } = yield* registry.byHandle(handle)
      if (approvals.waitsIn(id)) return "waiting"
      return live.current(id) !== undefined || (yield* awaited.inThread(id)).length > 0 ? "running" : "idle"
    })

    return { prompt, interrupt, stateOf, decide: approvals.decide }
  }),
)
