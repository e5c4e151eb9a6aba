import * as Schema from "effect/Schema"
import { AssistantName, Handle } from "./ids.ts"
import { Surface } from "./surface.ts"
import { Thread, UnattachedThread } from "./thread.ts"

export class NoCandidates extends Schema.TaggedError<NoCandidates>()("NoCandidates", {
  assistant: AssistantName,
  action: Schema.Literal("continue", "attach"),
}) {}

export class AmbiguousCandidates extends Schema.TaggedError<AmbiguousCandidates>()("AmbiguousCandidates", {
  assistant: AssistantName,
  candidates: Schema.Array(Schema.Union(Thread, UnattachedThread)),
}) {}

export class UnknownHandle extends Schema.TaggedError<UnknownHandle>()("UnknownHandle", { handle: Schema.String }) {}

export class ThreadArchived extends Schema.TaggedError<ThreadArchived>()("ThreadArchived", { handle: Handle }) {}

export class NotBound extends Schema.TaggedError<NotBound>()("NotBound", {}) {}

export class OwnedElsewhere extends Schema.TaggedError<OwnedElsewhere>()("OwnedElsewhere", {
  handle: Handle,
  owner: Surface,
}) {}

/** A Codex that does not go through Ally's relay has the thread open. */
export class HeldByAnotherProcess extends Schema.TaggedError<HeldByAnotherProcess>()("HeldByAnotherProcess", {
  handle: Handle,
  pid: Schema.NullOr(Schema.Number),
}) {}

/** A right to write was outdated by a later change. `scope` names the counter, and `subject` what it counts for. */
export class EpochRevoked extends Schema.TaggedError<EpochRevoked>()("EpochRevoked", {
  scope: Schema.Literal("owner"),
  subject: Schema.String,
  epoch: Schema.Number,
}) {}

export class WorkspaceMissing extends Schema.TaggedError<WorkspaceMissing>()("WorkspaceMissing", {
  workspace: Schema.String,
}) {}

/** A chat named a workspace that the assistant does not have, or a name that fits several. */
export class UnknownWorkspace extends Schema.TaggedError<UnknownWorkspace>()("UnknownWorkspace", {
  typed: Schema.String,
  ambiguous: Schema.Boolean,
  workspaces: Schema.Array(Schema.String),
}) {}

export class OutsideWorkspaces extends Schema.TaggedError<OutsideWorkspaces>()("OutsideWorkspaces", {
  assistant: AssistantName,
  folder: Schema.String,
}) {}

export class NoAssistant extends Schema.TaggedError<NoAssistant>()("NoAssistant", {}) {}

export class UnknownAssistant extends Schema.TaggedError<UnknownAssistant>()("UnknownAssistant", {
  assistant: Schema.String,
  known: Schema.Array(AssistantName),
}) {}

export class AmbiguousAssistant extends Schema.TaggedError<AmbiguousAssistant>()("AmbiguousAssistant", {
  candidates: Schema.Array(AssistantName),
}) {}

export class InvalidAssistantName extends Schema.TaggedError<InvalidAssistantName>()("InvalidAssistantName", {
  typed: Schema.String,
}) {}

export class InvalidTitle extends Schema.TaggedError<InvalidTitle>()("InvalidTitle", { limit: Schema.Number }) {}

export class LoginRequired extends Schema.TaggedError<LoginRequired>()("LoginRequired", { assistant: AssistantName }) {}

export class PortInUse extends Schema.TaggedError<PortInUse>()("PortInUse", {
  port: Schema.Number,
  /** The flag that chooses another. */
  flag: Schema.String,
}) {}
