import type { ReactNode } from "react"
import { Link } from "wouter"
import type { Snippet, Task } from "../../protocol/reads.ts"
import { Ago } from "../kit/Ago.tsx"
import type { Paging } from "../kit/paging.ts"
import { wordsHook } from "../kit/words.ts"
import { AudienceMark, Origin, StateMark } from "./marks.tsx"
import { VirtualRows } from "./VirtualRows.tsx"

const useWords = wordsHook({
  en: { tasks: "Tasks", untitled: "(no text)" },
  zh: { tasks: "任务", untitled: "（无文字）" },
})

export const useTitleOf = (): ((task: Pick<Task, "title">) => string) => {
  const { untitled } = useWords()
  return ({ title }) => title || untitled
}

/** One line of an answer reads better without Markdown's commonest marks. */
const unmarked = (line: string): string =>
  line.replace(/```\w* ?/g, "").replace(/`([^`]+)`|\*\*([^*\s][^*]*)\*\*/g, "$1$2")

const Highlighted = ({ text, matches }: Snippet): ReactNode => (
  <p className="muted">
    {matches.flatMap(([start, end], index) => [
      text.slice(matches[index - 1]?.[1] ?? 0, start),
      <mark key={start}>{text.slice(start, end)}</mark>,
    ])}
    {text.slice(matches.at(-1)?.[1] ?? 0)}
  </p>
)

interface TaskListProps<Listed> extends Paging {
  readonly tasks: ReadonlyArray<Listed>
  readonly href: (task: Listed) => string
  /** A team's list names each task's author. One's own names the team that sees it. */
  readonly ofTeam?: boolean
  /** Names the list, so that Back returns to the same place in it. */
  readonly place?: string
  /** More for a row's line of facts. */
  readonly facts?: (task: Listed) => ReactNode
}

export const TaskList = <Listed extends Task>(props: TaskListProps<Listed>): ReactNode => {
  const { tasks, href, ofTeam, facts, place, loadMore } = props
  const [words, titleOf] = [useWords(), useTitleOf()]
  return (
    <VirtualRows
      label={words.tasks}
      rows={tasks}
      keyOf={({ id }) => id}
      usualHeight={92}
      place={place}
      loadMore={loadMore}
    >
      {(task) => (
        <Link className="item task" href={href(task)}>
          <div className="headline">
            <strong className="grow ellipsis">{titleOf(task)}</strong>
            <Ago time={task.lastActiveAt} />
          </div>
          {task.snippet ? (
            <Highlighted {...task.snippet} />
          ) : (
            task.preview !== task.title && <p className="muted ellipsis">{unmarked(task.preview)}</p>
          )}
          <div className="facts">
            <Origin task={task} show={ofTeam ? ["owner", "project", "branch"] : ["project", "branch"]} />
            {!ofTeam && task.sharedWith && <AudienceMark sharedWith={task.sharedWith} />}
            <StateMark state={task.state} />
            {facts?.(task)}
          </div>
        </Link>
      )}
    </VirtualRows>
  )
}
