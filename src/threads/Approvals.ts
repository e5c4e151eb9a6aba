import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { asksOf, declineReply, gistOf, replyOf } from "../codex/approvals.ts"
import type { CodexClient, ServerRequest } from "../codex/CodexClient.ts"
import type { RequestId } from "../codex/protocol.ts"
import { type Ask, type FileChange, type Response, responseTo } from "../domain/ask.ts"
import { randomId } from "../domain/digest.ts"
import type { OwnedElsewhere } from "../domain/errors.ts"
import { readHandle } from "../domain/handle.ts"
import { type AssistantName, Handle, type ThreadId } from "../domain/ids.ts"
import { steadyMillis } from "../domain/steadyTime.ts"
import { type HostedSurface, isHosted } from "../domain/surface.ts"
import { Audience, type Notice, type Outcome } from "./Audience.ts"
import { OwnerArbiter } from "./OwnerArbiter.ts"
import type { ManagedThread } from "./ThreadRegistry.ts"

export class NothingToDecide extends Schema.TaggedError<NothingToDecide>()("NothingToDecide", {}) {}

/** Several threads wait for this surface's decision, and it named none. */
export class AmbiguousApproval extends Schema.TaggedError<AmbiguousApproval>()("AmbiguousApproval", {
  handles: Schema.Array(Handle),
}) {}

/** An approval was given for a question, or words for an approval. The request still waits. */
export class UnfitResponse extends Schema.TaggedError<UnfitResponse>()("UnfitResponse", {
  wanted: Schema.Literal("decision", "answer"),
}) {}

export interface Verdict {
  readonly assistant: AssistantName
  readonly surface: HostedSurface
  readonly response: Response
  /** As typed. */
  readonly handle?: string | undefined
  /** The key that the request was shown under. A button gives it, so that it can answer no other. */
  readonly request?: string | undefined
  /** How many milliseconds ago it was given. It cannot be about anything shown since. */
  readonly age?: number | undefined
}

export interface Decided {
  readonly handle: Handle
  /** As Codex got it: an option's number has become its label. */
  readonly response: Response
}

export type DecideError = NothingToDecide | AmbiguousApproval | UnfitResponse | OwnedElsewhere | SqlError

export interface Shown {
  /** Random, and new each time that something is shown. */
  readonly request: string
  readonly ask: Ask
  readonly surface: HostedSurface
  /** In steady time. */
  readonly at: number
}

/** Codex's open requests. They live as long as their app-server does, and so are kept in memory. */
export class Approvals extends Context.Tag("ally/Approvals")<
  Approvals,
  {
    /** Notes a file change. Its diff is neither in the request that follows nor yet in Codex's history. */
    readonly proposed: (thread: ThreadId, itemId: string, changes: ReadonlyArray<FileChange>) => void
    /** Notes a request, and says whether it is new. `present` shows it. */
    readonly opened: (codex: CodexClient, thread: ManagedThread, request: ServerRequest) => boolean
    /** Somebody has answered, or the turn has ended. */
    readonly resolved: (codex: CodexClient, id: RequestId) => Effect.Effect<void, SqlError>
    /** Drops what is known of a thread that the host no longer follows. */
    readonly forget: (thread: ThreadId) => Effect.Effect<void, SqlError>
    /** Drops the requests of app-servers that have died. */
    readonly dropDead: Effect.Effect<void, SqlError>
    /**
     * Shows the thread's oldest request to its owner, if the host speaks for that. Declines what cannot be shown, and all
     * that waits for an owner who is out of reach.
     */
    readonly present: (thread: ManagedThread) => Effect.Effect<void, SqlError>
    /** What the thread's owner is being asked now. */
    readonly shownIn: (thread: ThreadId) => Shown | undefined
    /** Whether a request is open, though it may be the terminal that shows it. */
    readonly waitsIn: (thread: ThreadId) => boolean
    /** Answers the request that this surface was shown, once. */
    readonly decide: (verdict: Verdict) => Effect.Effect<Decided, DecideError>
  }
>() {}

interface Open {
  readonly codex: CodexClient
  readonly thread: ManagedThread
  readonly request: ServerRequest
  /** One request may hold several questions, which are asked in turn. */
  readonly responses: Array<Response>
  shown: Shown | undefined
}

export const make: Effect.Effect<Approvals["Type"], never, Audience | OwnerArbiter> = Effect.gen(function* () {
  const audience = yield* Audience
  const arbiter = yield* OwnerArbiter
  const requests = new Set<Open>()
  const proposals = new Map<ThreadId, Map<string, ReadonlyArray<FileChange>>>()

  const asksIn = ({ request, thread }: Open): ReadonlyArray<Ask> =>
    asksOf(request, (itemId) => proposals.get(thread.id)?.get(itemId))

  const oldestIn = (thread: ThreadId): Open | undefined =>
    [...requests].find((open) => open.thread.id === thread && open.codex.isOpen())

  const tell = ({ thread }: Open, surface: HostedSurface, notice: Notice): Effect.Effect<void, SqlError> =>
    audience.tell({ assistant: thread.assistant, handle: thread.handle, surface, turn: null, messageId: null, notice })

  /** Takes the request off its surface at once. The effect says so there. */
  const takeDown = (open: Open, outcome: Outcome): Effect.Effect<void, SqlError> => {
    const { shown } = open
    open.shown = undefined
    return shown ? tell(open, shown.surface, { _tag: "Settled", ...shown, outcome }) : Effect.void
  }

  const drop = (matches: (open: Open) => boolean): Effect.Effect<void, SqlError> =>
    Effect.suspend(() => {
      const gone = [...requests].filter((open) => (matches(open) || !open.codex.isOpen()) && requests.delete(open))
      return Effect.forEach(gone, (open) => takeDown(open, "withdrawn"), { discard: true })
    })

  const show = Effect.fnUntraced(function* (open: Open, surface: HostedSurface, ask: Ask) {
    const shown = { request: randomId(), ask, surface, at: yield* steadyMillis }
    open.shown = shown
    // What could not be queued has not been seen, and must be neither answerable nor left unshown.
    yield* Effect.onError(tell(open, surface, { _tag: "Asked", ...shown }), () =>
      Effect.sync(() => (open.shown = undefined)),
    )
  })

  // One at a time per thread, so that a bare `/approve` has one meaning.
  const present = Effect.fn("Approvals.present")(function* ({ id, assistant, owner }: ManagedThread) {
    if (oldestIn(id) === undefined) return
    const reached = !isHosted(owner) || (yield* audience.reaches(assistant, owner))
    for (const open of requests) {
      if (open.thread.id !== id || !open.codex.isOpen()) continue
      const stays = open.shown?.surface === owner
      if (stays && reached) return
      yield* takeDown(open, stays ? "withdrawn" : "moved")
      if (!isHosted(owner)) return
      const ask = asksIn(open)[open.responses.length]
      if (ask !== undefined && reached) return yield* show(open, owner, ask)
      requests.delete(open)
      yield* open.codex.respond(open.request.id, declineReply(open.request))
      yield* tell(open, owner, { _tag: "RequestDeclined", gist: gistOf(open.request) })
    }
  })

  const decide = Effect.fn("Approvals.decide")(function* (verdict: Verdict) {
    const { assistant, surface, handle, request, age = 0 } = verdict
    const givenAt = (yield* steadyMillis) - age
    const meant = [...requests].filter(
      ({ codex, thread, shown }) =>
        codex.isOpen() &&
        thread.assistant === assistant &&
        shown?.surface === surface &&
        shown.at <= givenAt &&
        shown.request === (request ?? shown.request) &&
        (handle === undefined || thread.handle === readHandle(handle)),
    )
    const [open, another] = meant
    const shown = open?.shown
    if (open === undefined || shown === undefined) return yield* new NothingToDecide()
    if (another) return yield* new AmbiguousApproval({ handles: meant.map(({ thread }) => thread.handle) })
    const response = responseTo(shown.ask, verdict.response)
    if (response === undefined) {
      return yield* new UnfitResponse({ wanted: shown.ask.kind === "question" ? "answer" : "decision" })
    }
    yield* arbiter.held(open.thread.handle, surface)
    if (open.shown !== shown) return yield* new NothingToDecide()

    const settled = takeDown(open, response)
    open.responses.push(response)
    const asks = asksIn(open)
    const next = response === "decline" ? undefined : asks[open.responses.length]
    if (next === undefined) {
      requests.delete(open)
      yield* open.codex.respond(open.request.id, replyOf(asks, open.responses))
    }
    yield* settled
    if (next !== undefined && open.shown === undefined) yield* show(open, surface, next)
    return { handle: open.thread.handle, response }
  })

  return {
    proposed: (thread, itemId, changes) => {
      proposals.set(thread, (proposals.get(thread) ?? new Map()).set(itemId, changes))
    },
    // Codex replays a request to a connection that resumes the thread again.
    opened: (codex, thread, request) => {
      const known = [...requests].some((open) => open.codex === codex && open.request.id === request.id)
      if (!known) requests.add({ codex, thread, request, responses: [], shown: undefined })
      return !known
    },
    resolved: (codex, id) => drop((open) => open.codex === codex && open.request.id === id),
    forget: (thread) =>
      Effect.map(
        drop((open) => open.thread.id === thread),
        () => void proposals.delete(thread),
      ),
    dropDead: drop(() => false),
    present,
    shownIn: (thread) => oldestIn(thread)?.shown,
    waitsIn: (thread) => oldestIn(thread) !== undefined,
    decide,
  }
})

export const layer: Layer.Layer<Approvals, never, Audience | OwnerArbiter> = Layer.effect(Approvals, make)
