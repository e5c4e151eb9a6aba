import { CircleStop, Clock, Loader, Lock, Users } from "lucide-react"
import type { ReactNode } from "react"
import type { Task } from "../../protocol/reads.ts"
import { wordsHook } from "../kit/words.ts"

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
