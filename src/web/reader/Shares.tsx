import { Folder, Lock, MessageSquare } from "lucide-react"
import type { ReactNode } from "react"
import { Link } from "wouter"
import type { ProjectShare, TaskShare } from "../../protocol/shares.ts"
import { Confirm } from "../kit/Opener.tsx"
import { Page } from "../kit/Page.tsx"
import { Empty, Loaded } from "../kit/States.tsx"
import { wordsHook } from "../kit/words.ts"
import { useTitleOf } from "../record/TaskList.tsx"
import { api, change, useShares } from "./api.ts"
import { RevokeTask, useExtentWords } from "./taskActions.tsx"

const useWords = wordsHook({
  en: {
    title: "Who sees what",
    about: "What your teams can see of yours. All else is private.",
    none: "No team sees anything of yours",
    sees: (team: string) => `${team} sees`,
    how: "To share some turns, open one of your tasks and choose Share.",
    extent: ({ taskCount, takesNewTasks, device }: ProjectShare) =>
      `${taskCount} ${taskCount === 1 ? "task" : "tasks"}, and ${takesNewTasks ? "every" : "no"} new one on ${device}`,
    revoke: "Revoke share",
    revokeTitle: "Revoke this project's share?",
    revokes: ({ alias }: ProjectShare) =>
      `Every team loses sight of all tasks of “${alias}” at once, and gets no new ones. You keep them. What someone has read or copied cannot be taken back.`,
  },
  zh: {
    title: "谁能看到什么",
    about: "团队能看到的你的内容。其余内容仅自己可见。",
    none: "没有团队能看到你的内容",
    sees: (team: string) => `“${team}”能看到`,
    how: "要共享对话，请打开你的任务并选择“共享”。",
    extent: ({ taskCount, takesNewTasks, device }: ProjectShare) =>
      `${taskCount} 个任务，${takesNewTasks ? "以及" : "不含"} ${device} 上今后的新任务`,
    revoke: "撤回共享",
    revokeTitle: "撤回此项目的共享？",
    revokes: ({ alias }: ProjectShare) =>
      `所有团队将立即看不到“${alias}”的全部任务，也不再收到新任务。任务仍归你所有。他人已阅读或复制的内容无法收回。`,
  },
})

const Share = ({ share }: { readonly share: ProjectShare | TaskShare }): ReactNode => {
  const [words, extentOf, titleOf] = [useWords(), useExtentWords(), useTitleOf()]
  return "task" in share ? (
    <div className="item setting">
      <MessageSquare />
      <div className="grow">
        <Link className="name ellipsis" href={`/tasks/${share.task}`}>
          {titleOf(share)}
        </Link>
        <div className="facts">{extentOf(share)}</div>
      </div>
      {!share.hidden && <RevokeTask task={{ id: share.task, title: share.title }} team={share.team} />}
    </div>
  ) : (
    <div className="item setting">
      <Folder />
      <div className="grow">
        <Link className="name ellipsis" href={`/?project=${share.project}`}>
          {share.alias}
        </Link>
        <div className="facts">{words.extent(share)}</div>
      </div>
      <Confirm
        danger
        verb={words.revoke}
        title={words.revokeTitle}
        run={() => change(api.records.revokeProject({ path: { project: share.project } }))}
      >
        {words.revokes(share)}
      </Confirm>
    </div>
  )
}

export default function Shares(): ReactNode {
  const [words, shares] = [useWords(), useShares()]
  return (
    <Page title={words.title} facts={words.about}>
      <Loaded query={shares}>
        {({ projects, tasks }) => {
          const byTeam = [...Map.groupBy([...projects, ...tasks], ({ team }) => team.id)]
          return byTeam.length === 0 ? (
            <Empty icon={Lock} title={words.none}>
              <p>{words.how}</p>
            </Empty>
          ) : (
            <div className="scroll">
              {byTeam.map(([team, ofTeam]) => (
                <section key={team} className="column stack">
                  <h2>{words.sees(ofTeam[0]?.team.name ?? "")}</h2>
                  <div className="panel">
                    {ofTeam.map((share) => (
                      <Share key={"task" in share ? share.task : share.project} share={share} />
                    ))}
                  </div>
                </section>
              ))}
            </div>
          )
        }}
      </Loaded>
    </Page>
  )
}
