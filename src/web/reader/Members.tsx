import * as Schema from "effect/Schema"
import type { ReactNode } from "react"
import { Link } from "wouter"
import { navigate } from "wouter/use-browser-location"
import { keepsAnOwner, may, removalOf, Role } from "../../domain/teamRules.ts"
import type { Account } from "../../protocol/accounts.ts"
import type { Member, Team } from "../../protocol/teams.ts"
import { Dialog } from "../kit/Dialog.tsx"
import { field } from "../kit/Field.tsx"
import { Confirm, Opener } from "../kit/Opener.tsx"
import { Page } from "../kit/Page.tsx"
import { Loaded } from "../kit/States.tsx"
import { wordsHook } from "../kit/words.ts"
import { api, change, scopePath, useMembers } from "./api.ts"
import { NewInvite, OpenInvites } from "./Invites.tsx"
import { useRoleWords } from "./roles.ts"

const useWords = wordsHook({
  en: {
    title: "Members",
    you: "you",
    shares: (count: number) => `${count} shared ${count === 1 ? "task" : "tasks"}`,
    roleOf: (name: string) => `${name}'s role`,
    changeRole: "Role",
    sameSight: "No role sees more of anyone's work than another.",
    save: "Change role",
    remove: "Remove",
    removeTitle: (name: string) => `Remove ${name}?`,
    removes: (team: string) =>
      `They lose sight of ${team} at once, and all that they share with it ends. Rejoining brings none of their shares back.`,
    leave: "Leave",
    leaveTitle: (team: string) => `Leave ${team}?`,
    leaves:
      "You lose sight of the team, and all that you share with it ends. Rejoining brings none of your shares back.",
    lastOwner: "You are the only owner. To leave, make someone else an owner first.",
    dissolve: "Dissolve",
    dissolveTitle: (team: string) => `Dissolve ${team}?`,
    dissolves: "The team ends for good, and so does every share with it. Each member keeps their own tasks.",
  },
  zh: {
    title: "成员",
    you: "你",
    shares: (count: number) => `共享了 ${count} 个任务`,
    roleOf: (name: string) => `${name} 的角色`,
    changeRole: "角色",
    sameSight: "无论哪种角色，能看到的工作内容都相同。",
    save: "更改角色",
    remove: "移除",
    removeTitle: (name: string) => `移除 ${name}？`,
    removes: (team: string) =>
      `对方将立即看不到“${team}”，其共享的内容也会从团队中消失。即使重新加入，这些共享也不会恢复。`,
    leave: "退出团队",
    leaveTitle: (team: string) => `退出“${team}”？`,
    leaves: "你将看不到此团队，你对它的所有共享也会结束。即使重新加入，这些共享也不会恢复。",
    lastOwner: "你是唯一的所有者。要退出，请先指定另一位所有者。",
    dissolve: "解散团队",
    dissolveTitle: (team: string) => `解散“${team}”？`,
    dissolves: "团队将永久解散，所有共享随之结束。每位成员仍保留自己的任务。",
  },
})

interface MemberProps {
  readonly team: Team
  readonly member: Member
}

const about = (team: Team, member: Pick<Member, "id">) => ({
  path: { team: team.id, member: member.id },
  urlParams: { version: team.version },
})

const ChangeRole = ({ team, member }: MemberProps): ReactNode => {
  const [words, roles] = [useWords(), useRoleWords()]
  const run = (form: FormData) => {
    const role = Schema.decodeUnknownSync(Role)(field(form, "role"))
    return change(api.teams.changeRole({ ...about(team, member), payload: { role } }))
  }
  return (
    <Opener label={words.changeRole}>
      {(close) => (
        <Dialog title={words.roleOf(member.displayName)} onClose={close} action={{ label: words.save, run }}>
          {Role.literals.toReversed().map((role) => (
            <label key={role} className="choice">
              <input type="radio" name="role" value={role} defaultChecked={role === member.role} />
              <span className="name">{roles[role].name}</span>
              <small className="muted">{roles[role].may}</small>
            </label>
          ))}
          <p className="notice">{words.sameSight}</p>
        </Dialog>
      )}
    </Opener>
  )
}

const Row = ({ team, member, isYou }: MemberProps & { readonly isYou: boolean }): ReactNode => {
  const [words, roles] = [useWords(), useRoleWords()]
  return (
    <div className="item">
      <span className="avatar" aria-hidden>
        {Array.from(member.displayName)[0]}
      </span>
      <div className="grow">
        <Link className="name ellipsis" href={`${scopePath(team.id)}?member=${member.id}`}>
          {member.displayName}{" "}
          <span className="muted">{isYou ? words.you : member.name !== member.displayName && member.name}</span>
        </Link>
        <div className="facts">
          <span className="badge">{roles[member.role].name}</span>
          {words.shares(member.taskCount)}
        </div>
      </div>
      {may(team.role, "changeRole") && <ChangeRole team={team} member={member} />}
      {!isYou && may(team.role, removalOf(member.role)) && (
        <Confirm
          danger
          verb={words.remove}
          title={words.removeTitle(member.displayName)}
          run={() => change(api.teams.remove(about(team, member)))}
        >
          {words.removes(team.name)}
        </Confirm>
      )}
    </div>
  )
}

const goHome = (): void => navigate("/", { replace: true })

export default function Members({ account, team }: { readonly account: Account; readonly team: Team }): ReactNode {
  const [words, query] = [useWords(), useMembers(team.id)]
  const leave = () => change(api.teams.remove(about(team, account))).then(goHome)
  const dissolve = () => change(api.teams.dissolve({ path: { team: team.id }, urlParams: team })).then(goHome)
  return (
    <Page
      title={words.title}
      facts={team.name}
      back={scopePath(team.id)}
      actions={may(team.role, "invite") && <NewInvite team={team} />}
    >
      <Loaded query={query}>
        {(members) => (
          <div className="scroll">
            <div className="column stack">
              <div className="panel">
                {members.map((member) => (
                  <Row key={member.id} team={team} member={member} isYou={member.id === account.id} />
                ))}
              </div>
              {may(team.role, "invite") && <OpenInvites team={team} />}
              <div className="row">
                {keepsAnOwner(members, account.id) ? (
                  <Confirm danger verb={words.leave} title={words.leaveTitle(team.name)} run={leave}>
                    {words.leaves}
                  </Confirm>
                ) : (
                  <small className="muted grow">{words.lastOwner}</small>
                )}
                {may(team.role, "dissolve") && (
                  <Confirm danger verb={words.dissolve} title={words.dissolveTitle(team.name)} run={dissolve}>
                    {words.dissolves}
                  </Confirm>
                )}
              </div>
            </div>
          </div>
        )}
      </Loaded>
    </Page>
  )
}
