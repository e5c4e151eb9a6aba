/** `ally project`. */
import * as Effect from "effect/Effect"
import { shortId, typedLabel } from "../../domain/naming.ts"
import { Accounts } from "../../record/Accounts.ts"
import { findProject } from "../../record/sync/serverLookups.ts"
import { SyncClient } from "../../record/SyncClient.ts"
import { eachUsing, ReadingServices, RecordServices } from "../bundles.ts"
import { command, group } from "../kit/command.ts"
import { argument } from "../kit/options.ts"
import { result } from "../kit/output.ts"
import { tableOr } from "../kit/text.ts"
import { inScope, optionalTeam } from "../teams/teamOptions.ts"

const projectArgument = argument("PROJECT", "Its alias or id, as `ally project list` shows")

const list = command(
  "list",
  "List your projects on the server, or a team's",
  { team: optionalTeam },
  Effect.fn("ally project list")(function* (input) {
    const { account, team } = yield* inScope(input.team)
    const { projects } = yield* (yield* SyncClient).call(account, (api) => api.reads.projects({ urlParams: { team } }))
    const rows = projects.map(({ id, owner, device, taskCount, alias }) => [
      shortId(id),
      team ? `${owner}'s ${device}` : device,
      String(taskCount),
      alias,
    ])
    const none = "No projects yet. One appears with its first uploaded task."
    yield* result({ projects }, tableOr(none, ["ID", "DEVICE", "TASKS", "ALIAS"], rows))
  }),
)

const rename = command(
  "rename",
  "Give a project another alias on the server",
  {
    project: projectArgument,
    alias: argument("ALIAS", "What readers see from now on"),
  },
  Effect.fn("ally project rename")(function* (input) {
    const alias = yield* typedLabel("project alias", input.alias)
    const account = yield* (yield* Accounts).current
    const project = yield* findProject(account, input.project)
    const request = { path: { project: project.id }, payload: { alias } }
    yield* (yield* SyncClient).call(account, (api) => api.records.renameProject(request))
    yield* result({ ...project, alias }, `Renamed ${project.alias} on ${project.device} to ${alias}.`)
  }),
)

const link = command(
  "link",
  "Show two devices' projects as one",
  {
    project: projectArgument,
    other: argument("OTHER", "The project that becomes part of it"),
  },
  Effect.fn("ally project link")(function* (input) {
    const account = yield* (yield* Accounts).current
    const [project, other] = [yield* findProject(account, input.project), yield* findProject(account, input.other)]
    const request = { path: { project: project.id }, payload: { other: other.id } }
    yield* (yield* SyncClient).call(account, (api) => api.records.linkProject(request))
    const words = `You now see ${other.alias} on ${other.device} as part of ${project.alias}. No team sees more than it did.`
    yield* result({ id: project.id, linked: other.id }, words)
  }),
)

const unlink = command(
  "unlink",
  "Take a linked project apart again",
  { project: projectArgument },
  Effect.fn("ally project unlink")(function* (input) {
    const account = yield* (yield* Accounts).current
    const { id, alias } = yield* findProject(account, input.project)
    yield* (yield* SyncClient).call(account, (api) => api.records.unlinkProject({ path: { project: id } }))
    yield* result({ id, linked: null }, `The parts of ${alias} are projects of their own again.`)
  }),
)

export const project = group([
  ...eachUsing(ReadingServices, group([list])),
  ...eachUsing(RecordServices, group([rename, link, unlink])),
])
