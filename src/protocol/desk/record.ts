import * as HttpApiEndpoint from "@effect/platform/HttpApiEndpoint"
import * as HttpApiGroup from "@effect/platform/HttpApiGroup"
import * as HttpApiSchema from "@effect/platform/HttpApiSchema"
import * as Schema from "effect/Schema"
import { Handle } from "../../domain/ids.ts"
import { ProjectId, TaskId, TeamId } from "../../domain/recordIds.ts"
import { LocalReason } from "../../domain/stamping.ts"
import { Obstacle, SyncState } from "../../domain/syncState.ts"
import { Plan } from "../plans.ts"
import { PageQuery, SearchQuery, Task, TaskEvent } from "../reads.ts"
import { TeamName } from "../teams.ts"

const maybeText = Schema.NullOr(Schema.String)
const Reasons = Schema.Record({ key: Schema.String, value: Schema.Number })

export const Health = Schema.Struct({
  state: SyncState,
  acked: Schema.Number,
  pending: Schema.Number,
  rejected: Schema.Number,
  expired: Schema.Number,
  lost: Schema.Number,
  local: Schema.Number,
  reasons: Schema.Struct({ rejected: Reasons, expired: Reasons, lost: Reasons, local: Reasons }),
  unconfirmed: Schema.Number,
  device: Schema.NullOr(Schema.Struct({ name: maybeText })),
  lastHookAt: maybeText,
  lastUploadAt: maybeText,
  lastError: Schema.NullOr(Schema.Struct({ code: Obstacle })),
  homes: Schema.Array(Schema.Struct({ path: Schema.String, notRecorded: maybeText })),
  /** Those that are signed in. */
  accounts: Schema.Array(Schema.Struct({ fullName: Schema.String, url: Schema.String, active: Schema.Boolean })),
})
export type Health = typeof Health.Type

export const DeskProject = Schema.Struct({
  id: ProjectId,
  alias: Schema.String,
  folder: Schema.String,
  excluded: Schema.Boolean,
  team: Schema.NullOr(TeamName),
})
export type DeskProject = typeof DeskProject.Type

const JournalTask = Schema.Struct({
  ...Task.fields,
  handle: Schema.NullOr(Handle),
  staysLocal: Schema.NullOr(LocalReason),
  excluded: Schema.Boolean,
})

/** A row's folder would not do: it may lead to another project by now. */
const OneProject = Schema.Struct({ project: ProjectId })

const ExclusionSubject = Schema.Union(
  OneProject,
  Schema.Struct({ folder: Schema.String }),
  Schema.Struct({ task: TaskId }),
)
export type ExclusionSubject = typeof ExclusionSubject.Type

const { get, post } = HttpApiEndpoint
const task = HttpApiSchema.param("task", Schema.String)

export class RecordGroup extends HttpApiGroup.make("record")
  .add(get("health")`/health`.addSuccess(Health))
  .add(post("enableCapture")`/capture/enable`)
  .add(post("disableCapture")`/capture/disable`)
  .add(post("switchAccount")`/account`.setPayload(Schema.Struct({ fullName: Schema.String })))
  .add(post("planSync")`/sync/plan`.setPayload(Schema.Struct({ deviceName: Schema.String })).addSuccess(Plan))
  .add(post("enableSync")`/sync/enable`.setPayload(Plan))
  .add(post("syncNow")`/sync/now`)
  .add(post("pause")`/sync/pause`)
  .add(post("resume")`/sync/resume`)
  .add(get("projects")`/projects`.addSuccess(Schema.Array(DeskProject)))
  .add(
    post("setExcluded")`/exclusions`.setPayload(Schema.Struct({ subject: ExclusionSubject, excluded: Schema.Boolean })),
  )
  .add(get("teams")`/teams`.addSuccess(Schema.Array(TeamName)))
  .add(
    post("planShare")`/share/plan`.setPayload(Schema.Struct({ ...OneProject.fields, team: TeamId })).addSuccess(Plan),
  )
  .add(post("share")`/share/confirm`.setPayload(Plan.pick("id", "hash")))
  .add(post("revoke")`/share/revoke`.setPayload(OneProject))
  .add(
    get("tasks")`/tasks`
      .setUrlParams(
        Schema.Struct({
          ...PageQuery.pick("cursor", "limit").fields,
          search: Schema.optional(SearchQuery.fields.search),
        }),
      )
      .addSuccess(Schema.Struct({ tasks: Schema.Array(JournalTask), next: maybeText })),
  )
  .add(
    get("task")`/tasks/${task}`
      .setUrlParams(PageQuery.pick("cursor"))
      .addSuccess(Schema.Struct({ task: JournalTask, events: Schema.Array(TaskEvent), next: maybeText })),
  )
  .prefix("/record") {}
