/** The sync API. The server, the uploader, the CLI and the OpenAPI document all derive from this. */
import * as HttpApi from "@effect/platform/HttpApi"
import * as HttpApiEndpoint from "@effect/platform/HttpApiEndpoint"
import * as HttpApiGroup from "@effect/platform/HttpApiGroup"
import * as HttpApiMiddleware from "@effect/platform/HttpApiMiddleware"
import * as HttpApiSchema from "@effect/platform/HttpApiSchema"
import * as HttpApiSecurity from "@effect/platform/HttpApiSecurity"
import * as OpenApi from "@effect/platform/OpenApi"
import * as Context from "effect/Context"
import * as Schema from "effect/Schema"
import manifest from "../../package.json" with { type: "json" }
import { DeviceId, InviteId, PlanId, ProjectId, TeamId, UserId } from "../domain/recordIds.ts"
import { Role } from "../domain/teamRules.ts"
import { Account, Capabilities, Credentials, PasswordChange, Session, User } from "./accounts.ts"
import * as Errors from "./errors.ts"
import { ExportQuery } from "./export.ts"
import { Label, TaskRef, wireId } from "./fields.ts"
import { Confirmed, Plan, PlanRequest } from "./plans.ts"
import {
  Changes,
  EventPage,
  FeedQuery,
  PageQuery,
  Project,
  ScopeQuery,
  SearchQuery,
  TaskPage,
  TaskQuery,
} from "./reads.ts"
import { AuditPage, Shares } from "./shares.ts"
import {
  Invite,
  InviteCode,
  InvitePreview,
  InviteRequest,
  Member,
  NewInvite,
  SignUp,
  Team,
  Versioned,
} from "./teams.ts"
import { Batch, BatchResult, CheckIn, Deletions, Device, Policy, Proof } from "./uploads.ts"

/** Who is calling. `session` is the hash of their token. */
export class Caller extends Context.Tag("ally/Caller")<Caller, { readonly user: UserId; readonly session: string }>() {}

/** A request without an Authorization header may bring its token in the cookie that `Browser` sets. */
export class Authentication extends HttpApiMiddleware.Tag<Authentication>()("ally/Authentication", {
  provides: Caller,
  failure: Schema.Union(Errors.NotSignedIn, Errors.InvalidRequest, Errors.RateLimited, Errors.ServerUnavailable),
  security: { bearer: HttpApiSecurity.bearer },
}) {}

const { del, get, patch, post } = HttpApiEndpoint
const device = HttpApiSchema.param("device", wireId(DeviceId))
const plan = HttpApiSchema.param("plan", wireId(PlanId))
const project = HttpApiSchema.param("project", wireId(ProjectId))
const task = HttpApiSchema.param("task", TaskRef)
const team = HttpApiSchema.param("team", wireId(TeamId))
const member = HttpApiSchema.param("member", wireId(UserId))
const invite = HttpApiSchema.param("invite", wireId(InviteId))

class Open extends HttpApiGroup.make("open")
  .add(get("capabilities")`/capabilities`.addSuccess(Capabilities))
  .add(post("signIn")`/sessions`.setPayload(Credentials).addSuccess(Session).addError(Errors.WrongCredentials)) {}

/** For whoever holds an invite's code, which travels in the body so that no log of URLs has it. */
class Invited extends HttpApiGroup.make("invited")
  .add(post("preview")`/invites/preview`.setPayload(InviteCode).addSuccess(InvitePreview))
  .add(
    post("signUp")`/invites/sign-up`
      .setPayload(SignUp)
      .addSuccess(Session)
      .addError(Errors.NameTaken)
      .addError(Errors.LimitReached)
      .addError(Errors.WrongCredentials)
      .addError(Errors.NotFound),
  )
  .addError(Errors.InviteRefused) {}

/** Signing in and up for the reader: the token goes into a cookie, and not into the answer. */
class Browser extends HttpApiGroup.make("browser")
  .add(post("signIn")`/browser/sessions`.setPayload(Credentials).addSuccess(User))
  .add(
    post("signUp")`/browser/sign-up`
      .setPayload(SignUp)
      .addSuccess(User)
      .addError(Errors.InviteRefused)
      .addError(Errors.NameTaken)
      .addError(Errors.LimitReached)
      .addError(Errors.NotFound),
  )
  .addError(Errors.WrongCredentials) {}

class Accounts extends HttpApiGroup.make("account")
  .add(get("me")`/account`.addSuccess(Account))
  .add(patch("rename")`/account`.setPayload(Schema.Struct({ displayName: Label })).addSuccess(Account))
  // Ends the account's other sessions.
  .add(post("changePassword")`/account/password`.setPayload(PasswordChange).addError(Errors.WrongCredentials))
  .add(del("signOut")`/sessions/current`)
  .middleware(Authentication) {}

class Plans extends HttpApiGroup.make("plans")
  .add(post("prepare")`/plans`.setPayload(PlanRequest).addSuccess(Plan).addError(Errors.DeviceInactive))
  .add(
    post("confirm")`/plans/${plan}/confirm`
      .setPayload(Schema.Struct({ hash: Label }))
      .addSuccess(Confirmed)
      .addError(Errors.PlanRefused),
  )
  .addError(Errors.ShareRefused)
  .addError(Errors.NotFound)
  .middleware(Authentication) {}

class Devices extends HttpApiGroup.make("devices")
  .add(get("list")`/devices`.addSuccess(Schema.Struct({ devices: Schema.Array(Device) })))
  .add(post("pause")`/devices/${device}/pause`.addSuccess(Device))
  .add(post("resume")`/devices/${device}/resume`.addSuccess(Device))
  // For good. It also ends the sessions that the device has used.
  .add(post("revoke")`/devices/${device}/revoke`.addSuccess(Device))
  .add(post("checkIn")`/devices/${device}/check-in`.setPayload(CheckIn).addSuccess(Policy))
  .add(
    post("upload")`/devices/${device}/events`.setPayload(Batch).addSuccess(BatchResult).addError(Errors.LeaseNotHeld),
  )
  .add(post("release")`/devices/${device}/release`.setPayload(Proof))
  .addError(Errors.NotFound)
  .addError(Errors.DeviceInactive)
  .middleware(Authentication) {}

/** Every endpoint here reads through the one predicate. */
class Reads extends HttpApiGroup.make("reads")
  .add(get("tasks")`/tasks`.setUrlParams(TaskQuery).addSuccess(TaskPage))
  // It changes nothing. The words travel in the body so that no log of URLs has them.
  .add(post("search")`/search`.setPayload(SearchQuery).addSuccess(TaskPage))
  .add(get("task")`/tasks/${task}`.setUrlParams(PageQuery).addSuccess(EventPage))
  .add(
    get("projects")`/projects`.setUrlParams(ScopeQuery).addSuccess(Schema.Struct({ projects: Schema.Array(Project) })),
  )
  .add(get("members")`/teams/${team}/members`.addSuccess(Schema.Struct({ members: Schema.Array(Member) })))
  .add(get("shares")`/shares`.addSuccess(Shares))
  .add(get("audit")`/audit`.setUrlParams(PageQuery).addSuccess(AuditPage).addError(Errors.RoleRequired))
  .add(
    get("export")`/export`
      .setUrlParams(ExportQuery)
      .addSuccess(HttpApiSchema.Text({ contentType: "application/jsonl" }))
      .annotate(
        OpenApi.Description,
        "Streamed. A whole export ends with an empty line in JSONL, and with `<!-- end ID -->` in Markdown, where ID is the X-Ally-Export header.",
      ),
  )
  .add(get("changes")`/changes`.setUrlParams(FeedQuery).addSuccess(Changes))
  .add(
    get("stream")`/stream`
      .setUrlParams(FeedQuery)
      .addSuccess(HttpApiSchema.Text({ contentType: "text/event-stream" }))
      .annotate(
        OpenApi.Description,
        "Server-sent events. Each `changes` event holds what /changes answers. `ended` says that the reader's access has.",
      ),
  )
  .addError(Errors.NotFound)
  .addError(Errors.InvalidCursor)
  .middleware(Authentication) {}

class Records extends HttpApiGroup.make("records")
  .add(del("deleteTask")`/tasks/${task}`)
  .add(post("deleteTasks")`/deletions`.setPayload(Deletions))
  .add(patch("renameProject")`/projects/${project}`.setPayload(Schema.Struct({ alias: Label })))
  .add(del("revokeTask")`/tasks/${task}/share`)
  .add(del("revokeProject")`/projects/${project}/share`)
  .add(post("linkTask")`/tasks/${task}/links`.setPayload(Schema.Struct({ other: TaskRef })))
  .add(del("unlinkTask")`/tasks/${task}/links`)
  .add(post("linkProject")`/projects/${project}/links`.setPayload(Schema.Struct({ other: wireId(ProjectId) })))
  .add(del("unlinkProject")`/projects/${project}/links`)
  .addError(Errors.NotFound)
  .middleware(Authentication) {}

class Teams extends HttpApiGroup.make("teams")
  .add(get("list")`/teams`.addSuccess(Schema.Struct({ teams: Schema.Array(Team) })))
  .add(post("create")`/teams`.setPayload(Schema.Struct({ name: Label })).addSuccess(Team))
  .add(post("join")`/invites/join`.setPayload(InviteCode).addSuccess(Team).addError(Errors.InviteRefused))
  .add(post("invite")`/teams/${team}/invites`.setPayload(InviteRequest).addSuccess(NewInvite))
  .add(get("invites")`/teams/${team}/invites`.addSuccess(Schema.Struct({ invites: Schema.Array(Invite) })))
  .add(del("revokeInvite")`/teams/${team}/invites/${invite}`)
  .add(
    patch("changeRole")`/teams/${team}/members/${member}`
      .setUrlParams(Versioned)
      .setPayload(Schema.Struct({ role: Role })),
  )
  // Removing oneself is leaving. Either ends the member's shares with the team for good.
  .add(del("remove")`/teams/${team}/members/${member}`.setUrlParams(Versioned))
  .add(del("dissolve")`/teams/${team}`.setUrlParams(Versioned))
  .add(post("hide")`/teams/${team}/tasks/${task}/hide`)
  .addError(Errors.NotFound)
  .addError(Errors.RoleRequired)
  .addError(Errors.StaleVersion)
  .addError(Errors.LastOwner)
  .addError(Errors.LimitReached)
  .middleware(Authentication) {}

export class SyncApi extends HttpApi.make("ally")
  .add(Open)
  .add(Invited)
  .add(Browser)
  .add(Accounts)
  .add(Plans)
  .add(Devices)
  .add(Reads)
  .add(Records)
  .add(Teams)
  .addError(Errors.InvalidRequest)
  .addError(Errors.RequestTooLarge)
  .addError(Errors.RateLimited)
  .addError(Errors.ServerUnavailable)
  .prefix("/v1")
  .annotate(OpenApi.Title, "Ally sync API")
  .annotate(OpenApi.Version, manifest.version) {}
