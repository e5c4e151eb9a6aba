import type { SqlError } from "@effect/sql/SqlError"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { approvalOf, type Decision, decisionReply, declineReply } from "../codex/approvals.ts"
import type { CodexClient, ServerRequest } from "../codex/CodexClient.ts"
import type { FileChange, RequestId } from "../codex/protocol.ts"
import type { OwnedElsewhere } from "../domain/errors.ts"
import { readHandle } from "../domain/handle.ts"
import { type AssistantName, Handle, type ThreadId } from "../domain/ids.ts"
import { type HostedSurface, isHosted } from "../domain/surface.ts"
import { Audience, type Notice } from "./Audience.ts"
import { OwnerArbiter } from "./OwnerArbiter.ts"
import type { ManagedThread } from "./ThreadRegistry.ts"

export class NothingToDecide extends Schema.TaggedError<NothingToDecide>()("NothingToDecide", {}) {}

/** Several threads wait for this surface's decision, and it named none. */
export class AmbiguousApproval extends Schema.TaggedError<AmbiguousApproval>()("AmbiguousApproval", {
  handles: Schema.Array(Handle),
}) {}

export interface Verdict {
  readonly assistant: AssistantName
  readonly surface: HostedSurface
  readonly decision: Decision
  /** As typed. */
  readonly handle?: string | undefined
  /** When the verdict arrived, by this machine's clock. It cannot be about anything shown later. */
  readonly receivedAt: number
}

export type DecideError = NothingToDecide | AmbiguousApproval | OwnedElsewhere | SqlError

/** Codex's open requests. They live as long as their app-server does, and so are kept in memory. */
export class Approvals extends Context.Tag("ally/Approvals")<
  Approvals,
  {
    /** Notes a file change. Its diff is neither in the request that follows nor yet in Codex's history. */
    readonly proposed: (thread: ThreadId, itemId: string, changes: ReadonlyArray<FileChange>) => void
    /** Notes a request. `present` shows it. */
    readonly opened: (codex: CodexClient, thread: ManagedThread, request: ServerRequest) => void
    /** Somebody has answered, or the turn has ended. */
    readonly resolved: (codex: CodexClient, id: RequestId) => void
    /** Drops what is known of a thread that the host no longer follows. */
    readonly forget: (thread: ThreadId) => void
    /** Shows the thread's oldest request to its owner, if the host speaks for that, and declines what cannot be shown. */
    readonly present: (thread: ManagedThread) => Effect.Effect<void, SqlError>
    /** `/approve` and `/deny`: answers the request that this surface was shown, once, and gives its thread's handle. */
    readonly decide: (verdict: Verdict) => Effect.Effect<Handle, DecideError>
  }
>() {}

interface Open {
  readonly codex: CodexClient
  readonly thread: ManagedThread
  readonly request: ServerRequest
  shown: { readonly surface: HostedSurface; readonly at: number } | undefined
}

export const make: Effect.Effect<Approvals["Type"], never, Audience | OwnerArbiter> = Effect.gen(function* () {
  const audience = yield* Audience
  const arbiter = yield* OwnerArbiter
  const requests = new Set<Open>()
  const proposals = new Map<ThreadId, Map<string, ReadonlyArray<FileChange>>>()

  const drop = (matches: (open: Open) => boolean): void =>
    requests.forEach((open) => (matches(open) || !open.codex.isOpen()) && requests.delete(open))

  const resolved: Approvals["Type"]["resolved"] = (codex, id) =>
    drop((open) => open.codex === codex && open.request.id === id)

  // One at a time per thread, so that a bare `/approve` has one meaning.
  const present = Effect.fn("Approvals.present")(function* ({ id, assistant, handle, owner: surface }: ManagedThread) {
    for (const open of requests) {
      if (open.thread.id !== id || !open.codex.isOpen()) continue
      if (!isHosted(surface)) open.shown = undefined
      if (!isHosted(surface) || open.shown?.surface === surface) return
      const tell = (notice: Notice): Effect.Effect<void, SqlError> =>
        audience.tell({ assistant, surface, handle, messageId: null, notice })
      const approval = approvalOf(open.request, (itemId) => proposals.get(id)?.get(itemId))
      if (approval !== undefined) {
        yield* tell({ _tag: "ApprovalAsked", approval })
        open.shown = { surface, at: yield* Clock.currentTimeMillis }
        return
      }
      requests.delete(open)
      yield* tell({ _tag: "RequestDeclined", method: open.request.method })
      yield* open.codex.respond(open.request.id, declineReply(open.request))
    }
  })

  const decide = Effect.fn("Approvals.decide")(function* (verdict: Verdict) {
    const { assistant, surface, handle, receivedAt } = verdict
    const meant = [...requests].filter(
      ({ codex, thread, shown }) =>
        codex.isOpen() &&
        thread.assistant === assistant &&
        shown?.surface === surface &&
        shown.at <= receivedAt &&
        (handle === undefined || thread.handle === readHandle(handle)),
    )
    const [open, another] = meant
    if (open === undefined) return yield* new NothingToDecide()
    if (another !== undefined)
      return yield* new AmbiguousApproval({ handles: meant.map(({ thread }) => thread.handle) })
    yield* arbiter.held(open.thread.handle, surface)
    if (!requests.delete(open)) return yield* new NothingToDecide()
    yield* open.codex.respond(open.request.id, decisionReply(verdict.decision))
    return open.thread.handle
  })

  return {
    proposed: (thread, itemId, changes) => {
      proposals.set(thread, (proposals.get(thread) ?? new Map()).set(itemId, changes))
    },
    // Codex replays a request to a connection that resumes the thread again.
    opened: (codex, thread, request) => {
      const known = [...requests].some((open) => open.codex === codex && open.request.id === request.id)
      if (!known) requests.add({ codex, thread, request, shown: undefined })
    },
    resolved,
    forget: (thread) => {
      proposals.delete(thread)
      drop((open) => open.thread.id === thread)
    },
    present,
    decide,
  }
})

export const layer: Layer.Layer<Approvals, never, Audience | OwnerArbiter> = Layer.effect(Approvals, make)
