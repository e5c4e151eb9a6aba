/** Sharing takes two steps: choose, then agree to the plan that the server draws up. */
import { Share2 } from "lucide-react"
import type { ReactNode } from "react"
import { foldTyped } from "../../domain/text.ts"
import { turnRange } from "../../domain/turnRange.ts"
import type { Plan } from "../../protocol/plans.ts"
import type { Task } from "../../protocol/reads.ts"
import { run } from "../kit/client.ts"
import { Field, field } from "../kit/Field.tsx"
import { Opener } from "../kit/Opener.tsx"
import { wordsHook } from "../kit/words.ts"
import { PlanDialog } from "../record/PlanDialog.tsx"
import { chosenTeam, TeamField } from "../record/TeamField.tsx"
import { api, change, useTeams } from "./api.ts"
import { Unfit } from "./failures.ts"

const useWords = wordsHook({
  en: {
    share: "Share",
    title: "Share turns with a team",
    turns: "Turns",
    all: "All so far",
    hint: "Such as 3 or 2-5. You see exactly what will be shared before anything is.",
    noTeam: "You are in no team yet. Make one in the sidebar, or ask for an invite.",
  },
  zh: {
    share: "共享",
    title: "把对话共享给团队",
    turns: "轮次",
    all: "目前的全部轮次",
    hint: "例如 3 或 2-5。共享之前，你会先看到确切的内容。",
    noTeam: "你还没有加入团队。可在侧栏新建一个，或向他人索取邀请。",
  },
})

const chosenTurns = (typed: string): ReturnType<typeof turnRange> => {
  const range = turnRange(typed)
  if (range || typed === "") return range
  throw new Unfit({ en: "Write the turns like 3 or 2-5.", zh: "轮次请写成 3 或 2-5 这样的形式。" })
}

const Steps = ({ task, onClose }: { readonly task: Task; readonly onClose: () => void }): ReactNode => {
  const [words, { data: teams = [] }] = [useWords(), useTeams()]
  const prepare = (form: FormData): Promise<Plan> => {
    const turns = chosenTurns(foldTyped(field(form, "turns")))
    return run(api.plans.prepare({ payload: { kind: "turns", team: chosenTeam(form), task: task.id, ...turns } }))
  }
  return (
    <PlanDialog
      title={words.title}
      agree={words.share}
      server={location.host}
      prepare={teams.length > 0 ? prepare : undefined}
      confirm={({ id, hash }) => change(api.plans.confirm({ path: { plan: id }, payload: { hash } }))}
      onClose={onClose}
    >
      {teams.length === 0 ? (
        <p>{words.noTeam}</p>
      ) : (
        <>
          <TeamField teams={task.sharedWith ? [task.sharedWith] : teams} />
          <Field label={words.turns} name="turns" placeholder={words.all} hint={words.hint} required={false} />
        </>
      )}
    </PlanDialog>
  )
}

export const ShareTurns = ({ task }: { readonly task: Task }): ReactNode => (
  <Opener className={task.sharedWith ? "" : "primary"} icon={Share2} label={useWords().share}>
    {(close) => <Steps task={task} onClose={close} />}
  </Opener>
)
