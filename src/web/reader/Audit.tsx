import { ScrollText } from "lucide-react"
import type { ReactNode } from "react"
import { shortId } from "../../domain/naming.ts"
import type { AuditAction, AuditEntry } from "../../protocol/shares.ts"
import type { Team } from "../../protocol/teams.ts"
import { Page } from "../kit/Page.tsx"
import { Empty, Loaded } from "../kit/States.tsx"
import { language, wordsHook } from "../kit/words.ts"
import { VirtualRows } from "../record/VirtualRows.tsx"
import { api, FACTS, scopeKey, scopePath } from "./api.ts"
import { usePages } from "./pages.ts"
import { useRoleWords } from "./roles.ts"

interface Wording {
  readonly title: string
  readonly about: string
  readonly none: string
  readonly task: string
  readonly project: string
  readonly deeds: (entry: AuditEntry, thing: string, role: string) => Record<AuditAction, string>
}

const useWords = wordsHook<Wording>({
  en: {
    title: "Audit trail",
    about: "Who granted or ended what. It never holds a task's text.",
    none: "Nothing has happened yet",
    task: "task",
    project: "project",
    deeds: ({ subject, eventCount }, thing, role) => ({
      shared: `shared ${eventCount === null ? "new tasks" : eventCount === 1 ? "1 message" : `${eventCount} messages`} of ${thing}`,
      rerouted: `stopped sending new tasks of ${thing}`,
      revoked: `revoked ${thing}`,
      hidden: `hid ${subject}'s ${thing}`,
      deleted: `deleted ${thing}`,
      lapsed: `ended ${subject}'s membership, and so the share of ${thing}`,
      suspended: `had the share of ${thing} suspended, as the server was restored or the account disabled`,
      created: "made the team",
      invited: "made an invite",
      inviteRevoked: "revoked an invite",
      joined: "joined",
      left: "left",
      removed: `removed ${subject}`,
      roleChanged: `changed ${subject}'s role to ${role}`,
      dissolved: `dissolved the team, of which ${subject} was a member`,
    }),
  },
  zh: {
    title: "审计记录",
    about: "谁授予或结束了什么。其中不含任务的文字。",
    none: "还没有记录",
    task: "任务",
    project: "项目",
    deeds: ({ subject, eventCount }, thing, role) => ({
      shared: `共享了${thing} 的${eventCount === null ? "新任务" : ` ${eventCount} 条消息`}`,
      rerouted: `停止共享${thing} 的新任务`,
      revoked: `撤回了${thing} 的共享`,
      hidden: `隐藏了 ${subject} 的${thing}`,
      deleted: `删除了${thing}`,
      lapsed: `结束了 ${subject} 的成员身份，${thing} 的共享随之结束`,
      suspended: `对${thing} 的共享因服务器从备份恢复或账号被停用而中止`,
      created: "创建了团队",
      invited: "创建了邀请",
      inviteRevoked: "撤销了邀请",
      joined: "加入了团队",
      left: "退出了团队",
      removed: `移除了 ${subject}`,
      roleChanged: `把 ${subject} 的角色改为${role}`,
      dissolved: `解散了 ${subject} 所在的团队`,
    }),
  },
})

const Entry = ({ entry, namesTeam }: { readonly entry: AuditEntry; readonly namesTeam: boolean }): ReactNode => {
  const [words, roles, spoken] = [useWords(), useRoleWords(), language.use()]
  const { at, action, actor, team, task, project, projectAlias, role } = entry
  const thing = task ? `${words.task} ${shortId(task)}` : `${words.project} ${projectAlias ?? shortId(project ?? "")}`
  return (
    <div className="item entry">
      <p>
        <strong>{actor}</strong> {words.deeds(entry, thing, role ? roles[role].name : "")[action]}
      </p>
      <div className="facts">
        {namesTeam && <span className="badge">{team.name}</span>}
        <time dateTime={at}>{new Date(at).toLocaleString(spoken, { dateStyle: "medium", timeStyle: "short" })}</time>
      </div>
    </div>
  )
}

export default function Audit({ team }: { readonly team: Team | undefined }): ReactNode {
  const words = useWords()
  const { query, loadMore } = usePages([scopeKey(team?.id), FACTS, "audit"], (page) =>
    api.reads.audit({ urlParams: { team: team?.id, ...page } }),
  )
  return (
    <Page title={words.title} facts={team ? `${team.name} · ${words.about}` : words.about} back={scopePath(team?.id)}>
      <Loaded query={query}>
        {({ pages }) => {
          const rows = [...pages.flatMap(({ entries }) => entries).entries()]
          return rows.length === 0 ? (
            <Empty icon={ScrollText} title={words.none} />
          ) : (
            <VirtualRows
              label={words.title}
              rows={rows}
              keyOf={([at]) => String(at)}
              usualHeight={46}
              loadMore={loadMore}
            >
              {([, entry]) => <Entry entry={entry} namesTeam={team === undefined} />}
            </VirtualRows>
          )
        }}
      </Loaded>
    </Page>
  )
}
