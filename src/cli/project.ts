/** `ally project`. */
import * as Args from "@effect/cli/Args"
import * as Effect from "effect/Effect"
import { shortId, typedLabel } from "../domain/naming.ts"
import { Accounts } from "../record/Accounts.ts"
import { findProject } from "../record/serverLookups.ts"
import { SyncClient } from "../record/SyncClient.ts"
import { command, group } from "./command.ts"
import { result } from "./output.ts"
import { table } from "./text.ts"

const list = command(
  "list",
  "List your projects on the server",
  {},
  Effect.fn("ally project list")(function* () {
    const account = yield* (yield* Accounts).current
    const { projects } = yield* (yield* SyncClient).call(account, (api) => api.reads.projects({ urlParams: {} }))
    const rows = projects.map(({ id, device, taskCount, alias }) => [shortId(id), device, String(taskCount), alias])
    const none = "No projects yet. One appears with its first uploaded task."
    yield* result({ projects }, rows.length === 0 ? none : table([["ID", "DEVICE", "TASKS", "ALIAS"], ...rows]))
  }),
)

const rename = command(
  "rename",
  "Give a project another alias on the server",
  {
    project: Args.text({ name: "PROJECT" }).pipe(Args.withDescription("Its alias or id, as `ally project list` shows")),
    alias: Args.text({ name: "ALIAS" }),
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

export const project = group([list, rename])
