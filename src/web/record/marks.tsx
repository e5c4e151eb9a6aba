import { CircleStop, Clock, Folder, GitBranch, Laptop, Loader, Lock, User, Users } from "lucide-react"
import type { ReactNode } from "react"
import type { Task } from "../../protocol/reads.ts"
import { wordsHook } from "../kit/words.ts"
import "./record.css"

const useWords = wordsHook({
  en: { working: "Working", interrupted: "Interrupted", stale: "Stale", onlyYou: "Only you" },
  zh: { working: "进行中", interrupted: "已中断", stale: "久未更新", onlyYou: "仅自己可见" },
})

const looks = {
  working: { Icon: Loader, tone: "accent" },
  interrupted: { Icon: CircleStop, tone: "" },
  stale: { Icon: Clock, tone: "warning" },
}

/** A finished turn is the usual case, and gets no mark. */
export const StateMark = ({ state }: Pick<Task, "state">): ReactNode => {
  const words = useWords()
  if (state === "turn_finished") return null
  const { Icon, tone } = looks[state]
  return (
    <span className={`badge ${tone}`}>
      <Icon />
      {words[state]}
    </span>
  )
}

const origins = { owner: User, project: Folder, branch: GitBranch, device: Laptop }

interface OriginProps {
  readonly task: Task
  readonly show: ReadonlyArray<keyof typeof origins>
}

/** Where a task comes from, for a line of facts. */
export const Origin = ({ task, show }: OriginProps): ReactNode =>
  show.map((part) => {
    const Icon = origins[part]
    return (
      task[part] && (
        <span key={part} className="origin">
          <Icon />
          <span className="ellipsis">{task[part]}</span>
        </span>
      )
    )
  })

/** Who can see a task. */
export const AudienceMark = ({ sharedWith }: Pick<Task, "sharedWith">): ReactNode => {
  const words = useWords()
  return (
    <span className={sharedWith ? "badge accent" : "badge"}>
      {sharedWith ? <Users /> : <Lock />}
      <span className="ellipsis">{sharedWith?.name ?? words.onlyYou}</span>
    </span>
  )
}
