/** What a person is asked to agree to. */
import type { ReactNode } from "react"
import type { Terms } from "../../protocol/plans.ts"
import { wordsHook } from "../kit/words.ts"
import { useKindWords } from "./TaskEvents.tsx"
import { VirtualRows } from "./VirtualRows.tsx"

interface Wording {
  readonly lead: Record<Terms["scope"], (terms: Terms, server: string) => string>
  readonly reach: Record<Terms["scope"], (terms: Terms) => string>
  readonly labels: (terms: Terms) => string
  readonly replaces: (team: string) => string
  readonly notices: Record<Terms["notices"][number], string>
  readonly events: string
}

const KINDS = {
  en: "your prompts, Codex's final answers and interruptions",
  zh: "你的提问、Codex 的最终回答和中断记录",
}

const useWords = wordsHook<Wording>({
  en: {
    lead: {
      device: ({ account, device }, server) =>
        `Ally will upload this device's recorded work to the account ${account} at ${server}, as the device “${device}”.`,
      project: ({ account, team }, server) =>
        `Ally will share this project's new tasks on this device with the team “${team?.name}”, as ${account} at ${server}.`,
      turns: ({ account, team, events = [] }, server) =>
        `Ally will share ${events.length === 1 ? "this message" : `these ${events.length} messages`} in full with the team “${team?.name}”, as ${account} at ${server}.`,
      import: ({ account, device, history }, server) =>
        `Ally will upload earlier work to the account ${account} at ${server}, as the device “${device}”. Tasks: ${history?.tasks}. Messages: ${history?.events}.`,
    },
    reach: {
      device: ({ includesHistory }) =>
        `That is ${KINDS.en}, with each project's alias and branch. It is shared with no team, and earlier work is ${includesHistory ? "included" : "not included"}.`,
      project: () => `That is ${KINDS.en}. Earlier tasks stay as they are, even if you resume them.`,
      turns: () => "This adds no other turn, now or later. The task can never go to another team.",
      import: ({ team }) =>
        `That is ${KINDS.en}, with each project's alias and branch. ${team ? `The team ${team.name} will see exactly these messages, and their tasks can never go to another team.` : "No team will see them."}`,
    },
    labels: ({ projectAlias, branch, device }) =>
      `The team also sees the project's alias “${projectAlias}”, ${branch === null ? "" : `the branch “${branch}”, `}and the device's name “${device}”.`,
    replaces: (team) => `The team ${team} keeps the tasks that it has, and gets no new ones.`,
    notices: {
      futureMembersSee: "People who join the team later will see it too.",
      maskingIsBestEffort: "Secrets are masked first, but masking can miss one.",
      operatorCanRead: "Whoever runs the server can read what it stores.",
      uploadsWhileHostRuns: "Uploads go on by themselves while the host runs.",
    },
    events: "What will be shared",
  },
  zh: {
    lead: {
      device: ({ account, device }, server) =>
        `Ally 将以设备“${device}”的名义，把本机记录的工作上传到 ${server} 上的账号 ${account}。`,
      project: ({ account, team }, server) =>
        `Ally 将以 ${server} 上的账号 ${account}，把此项目在本机的新任务共享给团队“${team?.name}”。`,
      turns: ({ account, team, events = [] }, server) =>
        `Ally 将以 ${server} 上的账号 ${account}，把以下 ${events.length} 条消息的全文共享给团队“${team?.name}”。`,
      import: ({ account, device, history }, server) =>
        `Ally 将以设备“${device}”的名义，把此前 ${history?.tasks} 个任务的 ${history?.events} 条消息上传到 ${server} 上的账号 ${account}。`,
    },
    reach: {
      device: ({ includesHistory }) =>
        `内容包括${KINDS.zh}，以及各项目的别名和分支。不会共享给任何团队，${includesHistory ? "包含" : "不包含"}此前的工作。`,
      project: () => `内容包括${KINDS.zh}。此前的任务保持原样，即使你继续它们也是如此。`,
      turns: () => "其他轮次现在和以后都不会因此被共享。此任务今后不能再共享给别的团队。",
      import: ({ team }) =>
        `内容包括${KINDS.zh}，以及各项目的别名和分支。${team ? `团队“${team.name}”只会看到这些消息，这些任务今后不能再共享给别的团队。` : "任何团队都看不到。"}`,
    },
    labels: ({ projectAlias, branch, device }) =>
      `团队还会看到项目别名“${projectAlias}”${branch === null ? "" : `、分支“${branch}”`}和设备名“${device}”。`,
    replaces: (team) => `团队“${team}”保留已有的任务，但不再收到新任务。`,
    notices: {
      futureMembersSee: "以后加入团队的人也能看到。",
      maskingIsBestEffort: "密钥会先被遮盖，但可能有遗漏。",
      operatorCanRead: "服务器的运维者可以读取其中存储的内容。",
      uploadsWhileHostRuns: "主机运行期间会自动持续上传。",
    },
    events: "将要共享的内容",
  },
})

export const PlanTerms = ({ terms, server }: { readonly terms: Terms; readonly server: string }): ReactNode => {
  const [words, kinds] = [useWords(), useKindWords()]
  return (
    <div className="stack terms">
      <p>{words.lead[terms.scope](terms, server)}</p>
      {terms.events && (
        <VirtualRows label={words.events} rows={terms.events} keyOf={({ id }) => id} usualHeight={30}>
          {({ turn, kind, line }) => (
            <p className="ellipsis">
              <span className="muted">{`${turn} · ${kinds[kind]}`}</span> {line}
            </p>
          )}
        </VirtualRows>
      )}
      <ul>
        <li>{words.reach[terms.scope](terms)}</li>
        {terms.projectAlias !== null && <li>{words.labels(terms)}</li>}
        {terms.replaces && <li>{words.replaces(terms.replaces.name)}</li>}
        {terms.notices.map((notice) => (
          <li key={notice}>{words.notices[notice]}</li>
        ))}
      </ul>
    </div>
  )
}
