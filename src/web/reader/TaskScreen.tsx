import { EyeOff } from "lucide-react"
import type { ReactNode } from "react"
import { Link } from "wouter"
import type { TaskId } from "../../domain/recordIds.ts"
import { may } from "../../domain/teamRules.ts"
import type { Account } from "../../protocol/accounts.ts"
import { NotFound } from "../../protocol/errors.ts"
import type { Task } from "../../protocol/reads.ts"
import type { Team } from "../../protocol/teams.ts"
import { Page } from "../kit/Page.tsx"
import { Empty, Loaded } from "../kit/States.tsx"
import { wordsHook } from "../kit/words.ts"
import { AudienceMark, Origin, StateMark } from "../record/marks.tsx"
import { TaskEvents } from "../record/TaskEvents.tsx"
import { useTitleOf } from "../record/TaskList.tsx"
import { scopePath, useShares } from "./api.ts"
import { useTask } from "./pages.ts"
import { ShareTurns } from "./ShareTurns.tsx"
import { DeleteTask, HideTask, RevokeTask, useExtentWords } from "./taskActions.tsx"

const useWords = wordsHook({
  en: {
    task: "Task",
    gone: "This task is not here",
    whyGone: {
      mine: "It was deleted, or it belongs to another account.",
      team: "It is not shared with this team, or no longer.",
    },
    all: "Show all tasks",
    whole: "Open my whole task",
    byProject: "shared with its project",
  },
  zh: {
    task: "任务",
    gone: "无法查看此任务",
    whyGone: { mine: "它已被删除，或属于其他账号。", team: "它未共享给此团队，或共享已结束。" },
    all: "显示全部任务",
    whole: "打开我的完整任务",
    byProject: "随项目共享",
  },
})

/** How much of one's own task its team sees. */
const Extent = ({ task }: { readonly task: Task }): ReactNode => {
  const [words, extentOf, { data }] = [useWords(), useExtentWords(), useShares()]
  const share = data?.tasks.find((each) => each.task === task.id)
  return <span>{share ? extentOf(share) : data && task.sharedWith && words.byProject}</span>
}

interface TaskScreenProps {
  readonly account: Account
  readonly team: Team | undefined
  readonly id: TaskId
}

export default function TaskScreen({ account, team, id }: TaskScreenProps): ReactNode {
  const [words, titleOf, { query, loadMore }] = [useWords(), useTitleOf(), useTask(team?.id, id)]
  const events = query.data?.pages.flatMap((page) => page.events) ?? []
  const [back, task] = [scopePath(team?.id) || "/", query.data?.pages.at(-1)?.task]

  if (query.error instanceof NotFound) {
    return (
      <Page title={words.task} back={back}>
        <Empty icon={EyeOff} title={words.gone}>
          <p>{words.whyGone[team ? "team" : "mine"]}</p>
          <Link href={back}>{words.all}</Link>
        </Empty>
      </Page>
    )
  }
  const facts = task && (
    <>
      {team && <Origin task={task} show={["owner"]} />}
      <Origin task={task} show={["project", "branch", "device"]} />
      <StateMark state={task.state} />
      <AudienceMark sharedWith={task.sharedWith} />
      {!team && <Extent task={task} />}
    </>
  )
  const actions = !task ? undefined : !team ? (
    <>
      <ShareTurns task={task} />
      {task.sharedWith && <RevokeTask task={task} team={task.sharedWith} />}
      <DeleteTask task={task} />
    </>
  ) : task.ownerId === account.id ? (
    <>
      <Link className="button" href={`/tasks/${id}`}>
        {words.whole}
      </Link>
      <RevokeTask task={task} team={team} />
    </>
  ) : (
    may(team.role, "hide") && <HideTask task={task} team={team} />
  )
  return (
    <Page title={task ? titleOf(task) : words.task} tabTitle={words.task} back={back} facts={facts} actions={actions}>
      <Loaded query={query}>
        {() =>
          task && <TaskEvents events={events} state={task.state} partial={team !== undefined} loadMore={loadMore} />
        }
      </Loaded>
    </Page>
  )
}
