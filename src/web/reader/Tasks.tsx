import { Inbox, ScrollText, SearchX, Users } from "lucide-react"
import type { ReactNode } from "react"
import { Link, useSearchParams } from "wouter"
import { shortId } from "../../domain/naming.ts"
import { ProjectId, type TeamId, UserId } from "../../domain/recordIds.ts"
import { may } from "../../domain/teamRules.ts"
import type { Team } from "../../protocol/teams.ts"
import { Copyable } from "../kit/CopyButton.tsx"
import { Page } from "../kit/Page.tsx"
import { Empty, Loaded } from "../kit/States.tsx"
import { useParam } from "../kit/useParam.ts"
import { wordsHook } from "../kit/words.ts"
import { SearchBox, useSearch } from "../record/SearchBox.tsx"
import { TaskList } from "../record/TaskList.tsx"
import { api, scopeKey, scopePath, useAccount, useFacts, useMembers } from "./api.ts"
import { Export } from "./Export.tsx"
import { useTasks } from "./pages.ts"

const useWords = wordsHook({
  en: {
    mine: "Mine",
    aboutMine: "Private, unless marked with a team.",
    aboutTeam: (count: number) => (count === 1 ? "You are its only member" : `What its ${count} members share`),
    members: "Members",
    audit: "Audit trail",
    project: "Project",
    allProjects: "All projects",
    member: "Member",
    allMembers: "All members",
    noMatch: "No task matches",
    clear: "Show all tasks",
    none: "No tasks yet",
    howToSync: "Your prompts and Codex's answers appear here once a device uploads them. Run there:",
    noneShared: "Nothing is shared yet",
    howToShare: "Open one of your tasks and choose Share. To share all new tasks of a project, run in its folder:",
  },
  zh: {
    mine: "我的",
    aboutMine: "未标注团队的任务仅自己可见。",
    aboutTeam: (count: number) => (count === 1 ? "你是唯一的成员" : `${count} 名成员共享的内容`),
    members: "成员",
    audit: "审计记录",
    project: "项目",
    allProjects: "全部项目",
    member: "成员",
    allMembers: "全部成员",
    noMatch: "没有符合条件的任务",
    clear: "显示全部任务",
    none: "还没有任务",
    howToSync: "设备上传后，你的提问和 Codex 的回答会显示在这里。请在设备上运行：",
    noneShared: "还没有共享的内容",
    howToShare: "打开你的任务并选择“共享”。要共享某个项目今后的所有任务，请在其目录中运行：",
  },
})

interface FilterProps {
  readonly name: "project" | "member"
  readonly all: string
  readonly choices: ReadonlyArray<readonly [id: string, text: string]> | undefined
}

const Filter = ({ name, all, choices }: FilterProps): ReactNode => {
  const [words, [value, set]] = [useWords(), useParam(name)]
  return (
    <select aria-label={words[name]} value={value} onChange={({ target }) => set(target.value)}>
      <option value="">{all}</option>
      {choices?.map(([id, text]) => (
        <option key={id} value={id}>
          {text}
        </option>
      ))}
    </select>
  )
}

const MemberFilter = ({ team }: { readonly team: TeamId }): ReactNode => {
  const choices = useMembers(team).data?.map(
    ({ id, displayName, taskCount }) => [id, `${displayName} (${taskCount})`] as const,
  )
  return <Filter name="member" all={useWords().allMembers} choices={choices} />
}

const ProjectFilter = ({ team }: { readonly team: TeamId | undefined }): ReactNode => {
  const { data } = useFacts(scopeKey(team), "projects", api.reads.projects({ urlParams: { team } }))
  const choices = data?.projects.map(
    ({ id, alias, owner, device, taskCount }) => [id, `${alias} · ${team ? owner : device} (${taskCount})`] as const,
  )
  return <Filter name="project" all={useWords().allProjects} choices={choices} />
}

const NoTasks = ({ team, filtered }: { readonly team: Team | undefined; readonly filtered: boolean }): ReactNode => {
  const [words, user] = [useWords(), useAccount().data?.name]
  return filtered ? (
    <Empty icon={SearchX} title={words.noMatch}>
      <Link href={scopePath(team?.id) || "/"}>{words.clear}</Link>
    </Empty>
  ) : team ? (
    <Empty icon={Users} title={words.noneShared}>
      <p>{words.howToShare}</p>
      <Copyable text={`ally share project . --team ${shortId(team.id)}`} />
    </Empty>
  ) : (
    <Empty icon={Inbox} title={words.none}>
      <p>{words.howToSync}</p>
      <Copyable text={`ally login ${location.origin} --user ${user}`} />
      <Copyable text="ally record enable" />
      <Copyable text="ally sync enable" />
    </Empty>
  )
}

const idIn = (typed: string | null): string | undefined => /^[0-9a-f]{32}$/.exec(typed ?? "")?.[0]

export const Tasks = ({ team }: { readonly team: Team | undefined }): ReactNode => {
  const [words, [params], base] = [useWords(), useSearchParams(), scopePath(team?.id)]
  const [project, member] = [idIn(params.get("project")), idIn(params.get("member"))]
  const search = useSearch()
  const { query, loadMore } = useTasks({
    team: team?.id,
    search,
    project: project === undefined ? undefined : ProjectId.make(project),
    member: member === undefined ? undefined : UserId.make(member),
  })
  const tasks = query.data?.pages.flatMap((page) => page.tasks) ?? []
  const place = `${base}?${params}#${search ?? ""}`
  const actions = team && (
    <>
      <Link className="button" href={`${base}/members`}>
        <Users />
        {words.members}
      </Link>
      {may(team.role, "readAudit") && (
        <Link className="button icon" href={`${base}/audit`} aria-label={words.audit} title={words.audit}>
          <ScrollText />
        </Link>
      )}
    </>
  )
  return (
    <Page
      title={team?.name ?? words.mine}
      facts={team ? words.aboutTeam(team.memberCount) : words.aboutMine}
      actions={
        <>
          {actions}
          <Export team={team?.id} />
        </>
      }
    >
      <search className="filters">
        <SearchBox />
        {team && <MemberFilter team={team.id} />}
        <ProjectFilter team={team?.id} />
      </search>
      <Loaded query={query}>
        {() =>
          tasks.length === 0 && !loadMore ? (
            <NoTasks team={team} filtered={Boolean(search ?? project ?? member)} />
          ) : (
            <TaskList
              key={place}
              place={place}
              tasks={tasks}
              href={({ id }) => `${base}/tasks/${id}`}
              ofTeam={team !== undefined}
              loadMore={loadMore}
            />
          )
        }
      </Loaded>
    </Page>
  )
}
