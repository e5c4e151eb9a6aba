/** `ally team`. */
import * as Effect from "effect/Effect"
import { shortId, typedLabel } from "../../domain/naming.ts"
import { Role } from "../../domain/teamRules.ts"
import { foldTyped } from "../../domain/text.ts"
import { Accounts } from "../../record/Accounts.ts"
import { findMember } from "../../record/sync/serverLookups.ts"
import { SyncClient } from "../../record/SyncClient.ts"
import { dissolveTeam, leaveTeam } from "../../record/actions/teamActions.ts"
import { eachUsing, ReadingServices, RecordServices } from "../bundles.ts"
import { command, group, WrongUsage } from "../kit/command.ts"
import { argument } from "../kit/options.ts"
import { invite, invites, join, revokeInvite } from "./invites.ts"
import { result } from "../kit/output.ts"
import { consent } from "../kit/prompts.ts"
import { inTeam, teamArgument as team } from "./teamOptions.ts"
import { count, shellWord, table, tableOr } from "../kit/text.ts"

const user = argument("USER", "Their name, as `ally team members` shows")

const create = command(
  "create",
  "Make a team, with you as its owner",
  { name: argument("NAME", "What its members call it") },
  Effect.fn("ally team create")(function* ({ name }) {
    const payload = { name: yield* typedLabel("team name", name) }
    const account = yield* (yield* Accounts).current
    const made = yield* (yield* SyncClient).call(account, (api) => api.teams.create({ payload }))
    yield* result(made, `Made the team ${made.name}. To let someone in: ally team invite ${shellWord(made.name)}`)
  }),
)

const list = command(
  "list",
  "List your teams",
  {},
  Effect.fn("ally team list")(function* () {
    const { teams } = yield* (yield* SyncClient).call(yield* (yield* Accounts).current, (api) => api.teams.list())
    const rows = teams.map(({ id, role, memberCount, name }) => [shortId(id), role, String(memberCount), name])
    const none = "You are in no team. Make one with `ally team create NAME`, or join with `ally team join CODE`."
    yield* result({ teams }, tableOr(none, ["ID", "YOU ARE", "MEMBERS", "NAME"], rows))
  }),
)

const members = command(
  "members",
  "List a team's members",
  { team },
  Effect.fn("ally team members")(function* (input) {
    const { account, team } = yield* inTeam(input.team)
    const listed = yield* (yield* SyncClient).call(account, (api) => api.reads.members({ path: { team: team.id } }))
    const rows = listed.members.map((each) => [each.name, each.role, String(each.taskCount), each.displayName])
    yield* result(listed, table([["USER", "ROLE", "SHARED TASKS", "SHOWN AS"], ...rows]))
  }),
)

const role = command(
  "role",
  "Make a member an owner, an admin or a plain member",
  { team, user, role: argument("ROLE", "owner, admin or member") },
  Effect.fn("ally team role")(function* (input) {
    const role = Role.literals.find((each) => each === foldTyped(input.role))
    if (role === undefined) return yield* new WrongUsage({ problem: "ROLE must be owner, admin or member" })
    const { account, team } = yield* inTeam(input.team)
    const member = yield* findMember(account, team.id, input.user)
    const request = { path: { team: team.id, member: member.id }, urlParams: team, payload: { role } }
    yield* (yield* SyncClient).call(account, (api) => api.teams.changeRole(request))
    yield* result({ ...member, role }, `The role of ${member.name} in ${team.name} is now ${role}.`)
  }),
)

const leave = command(
  "leave",
  "Leave a team, and end all that you share with it",
  { team },
  Effect.fn("ally team leave")(function* (input) {
    const { account, team } = yield* inTeam(input.team)
    yield* consent(
      `You will leave ${team.name}. All that you share with it ends, and rejoining brings none of it back.`,
    )
    yield* leaveTeam(account, team.id)
    yield* result({ team: team.id, left: true }, `Left ${team.name}. You keep your own tasks.`)
  }),
)

const remove = command(
  "remove",
  "Remove a member, and end all that they share with the team",
  { team, user },
  Effect.fn("ally team remove")(function* (input) {
    const { account, team } = yield* inTeam(input.team)
    const member = yield* findMember(account, team.id, input.user)
    yield* consent(
      `Ally will remove ${member.name} from ${team.name}. They lose sight of the team, and the team of their ${count(member.taskCount, "shared task")}.`,
    )
    const request = { path: { team: team.id, member: member.id }, urlParams: team }
    yield* (yield* SyncClient).call(account, (api) => api.teams.remove(request))
    yield* result({ team: team.id, removed: member.id }, `Removed ${member.name} from ${team.name}.`)
  }),
)

const dissolve = command(
  "dissolve",
  "End a team, and every share with it",
  { team },
  Effect.fn("ally team dissolve")(function* (input) {
    const { account, team } = yield* inTeam(input.team)
    yield* consent(
      `Ally will dissolve ${team.name} (${count(team.memberCount, "member")}) for good. Every share ends, and everyone keeps their own tasks.`,
    )
    yield* dissolveTeam(account, team)
    yield* result({ team: team.id, dissolved: true }, `Dissolved ${team.name}.`)
  }),
)

export const teams = group([
  ...eachUsing(ReadingServices, group([list])),
  ...eachUsing(
    RecordServices,
    group([create, members, invite, invites, revokeInvite, join, role, leave, remove, dissolve]),
  ),
])
