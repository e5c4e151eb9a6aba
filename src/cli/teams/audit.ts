/** `ally audit`. */
import * as Effect from "effect/Effect"
import { shortId } from "../../domain/naming.ts"
import type { AuditAction, AuditEntry } from "../../protocol/shares.ts"
import { SyncClient } from "../../record/SyncClient.ts"
import { action } from "../kit/command.ts"
import { result } from "../kit/output.ts"
import { moreWords, readingOptions } from "../record/taskOptions.ts"
import { inScope, optionalTeam } from "./teamOptions.ts"
import { count, localTime, tableOr } from "../kit/text.ts"

const sharedThing = ({ task, project, projectAlias }: AuditEntry): string =>
  task === null ? `project ${projectAlias ?? shortId(project ?? "")}` : `task ${shortId(task)}`

const deedWords: Record<AuditAction, (entry: AuditEntry) => string> = {
  shared: (entry) =>
    `shared ${entry.eventCount === null ? "new tasks" : count(entry.eventCount, "event")} of ${sharedThing(entry)}`,
  rerouted: (entry) => `stopped sending new tasks of ${sharedThing(entry)}`,
  revoked: (entry) => `revoked ${sharedThing(entry)}`,
  hidden: (entry) => `hid ${entry.subject}'s ${sharedThing(entry)}`,
  deleted: (entry) => `deleted ${sharedThing(entry)}`,
  lapsed: (entry) => `ended ${entry.subject}'s membership, and so the share of ${sharedThing(entry)}`,
  suspended: (entry) =>
    `had the share of ${sharedThing(entry)} suspended, as the server was restored or the account disabled`,
  created: () => "made the team",
  invited: () => "made an invite",
  inviteRevoked: () => "revoked an invite",
  joined: () => "joined",
  left: () => "left",
  removed: ({ subject }) => `removed ${subject}`,
  roleChanged: ({ subject, role }) => `changed ${subject}'s role to ${role}`,
  dissolved: ({ subject }) => `dissolved the team, of which ${subject} was a member`,
}

export const audit = action(
  { team: optionalTeam, limit: readingOptions.limit, cursor: readingOptions.cursor },
  Effect.fn("ally audit")(function* ({ team: typed, ...paging }) {
    const { account, team } = yield* inScope(typed)
    const page = yield* (yield* SyncClient).call(account, (api) => api.reads.audit({ urlParams: { ...paging, team } }))
    const rows = page.entries.map((each) => [
      localTime(each.at),
      each.team.name,
      each.actor,
      deedWords[each.action](each),
    ])
    yield* result(page, tableOr("Nothing yet.", ["WHEN", "TEAM", "WHO", "DID"], rows) + moreWords(page.next))
  }),
)
