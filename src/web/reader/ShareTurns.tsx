/** Sharing takes two steps: choose, then agree to the plan that the server draws up. */
import { Share2 } from "lucide-react"
import { type ReactNode, useState } from "react"
import { TeamId } from "../../domain/recordIds.ts"
import { foldTyped } from "../../domain/text.ts"
import { turnRange } from "../../domain/turnRange.ts"
import type { Plan } from "../../protocol/plans.ts"
import type { Task } from "../../protocol/reads.ts"
import { run } from "../kit/client.ts"
import { Dialog, field } from "../kit/Dialog.tsx"
import { wordsHook } from "../kit/words.ts"
import { PlanTerms } from "../record/PlanTerms.tsx"
import { api, change, useTeams } from "./api.ts"
import { Unfit } from "./failures.ts"
import { Field, Opener } from "./forms.tsx"

const useWords = wordsHook({
  en: {
    share: "Share",
    title: "Share turns with a team",
    team: "Team",
    turns: "Turns",
    all: "All so far",
    hint: "Such as 3 or 2-5. You see exactly what will be shared before anything is.",
    review: "Review",
    noTeam: "You are in no team yet. Make one in the sidebar, or ask for an invite.",
  },
  zh: {
    share: "共享",
    title: "把对话共享给团队",
    team: "团队",
    turns: "轮次",
    all: "目前的全部轮次",
    hint: "例如 3 或 2-5。共享之前，你会先看到确切的内容。",
    review: "预览",
    noTeam: "你还没有加入团队。可在侧栏新建一个，或向他人索取邀请。",
  },
})

const chosenTurns = (typed: string): ReturnType<typeof turnRange> => {
  const range = turnRange(typed)
  if (range || typed === "") return range
  throw new Unfit({ en: "Write the turns like 3 or 2-5.", zh: "轮次请写成 3 或 2-5 这样的形式。" })
}

const Steps = ({ task, onClose }: { readonly task: Task; readonly onClose: () => void }): ReactNode => {
  const [words, { data: teams = [] }, [plan, setPlan]] = [useWords(), useTeams(), useState<Plan>()]
  const prepare = async (form: FormData): Promise<void> => {
    const [team, turns] = [TeamId.make(field(form, "team")), chosenTurns(foldTyped(field(form, "turns")))]
    setPlan(await run(api.plans.prepare({ payload: { kind: "turns", team, task: task.id, ...turns } })))
  }
  if (plan) {
    const confirm = () => change(api.plans.confirm({ path: { plan: plan.id }, payload: { hash: plan.hash } }))
    return (
      <Dialog key="agree" title={words.title} onClose={onClose} action={{ label: words.share, run: confirm }}>
        <PlanTerms terms={plan.terms} server={location.host} />
      </Dialog>
    )
  }
  return teams.length === 0 ? (
    <Dialog title={words.title} onClose={onClose}>
      <p>{words.noTeam}</p>
    </Dialog>
  ) : (
    <Dialog title={words.title} onClose={onClose} action={{ label: words.review, run: prepare, staysOpen: true }}>
      <label className="field">
        {words.team}
        <select name="team">
          {(task.sharedWith ? [task.sharedWith] : teams).map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </select>
      </label>
      <Field label={words.turns} name="turns" placeholder={words.all} hint={words.hint} required={false} />
    </Dialog>
  )
}

export const ShareTurns = ({ task }: { readonly task: Task }): ReactNode => (
  <Opener
    className={task.sharedWith ? "" : "primary"}
    button={
      <>
        <Share2 />
        {useWords().share}
      </>
    }
  >
    {(close) => <Steps task={task} onClose={close} />}
  </Opener>
)
