import { type ReactNode, useState } from "react"
import type { Plan } from "../../protocol/plans.ts"
import { Dialog } from "../kit/Dialog.tsx"
import { wordsHook } from "../kit/words.ts"
import { PlanTerms } from "./PlanTerms.tsx"

const useWords = wordsHook({ en: { review: "Review" }, zh: { review: "预览" } })

interface PlanDialogProps {
  readonly title: string
  readonly agree: string
  readonly server: string
  /** Absent while there is nothing to choose from. */
  readonly prepare: ((form: FormData) => Promise<Plan>) | undefined
  readonly confirm: (plan: Plan) => Promise<unknown>
  readonly onClose: () => void
  /** The fields of the first step. */
  readonly children: ReactNode
}

/** Consent in two steps: the server prepares a plan, and the person agrees to that very plan. */
export const PlanDialog = ({
  title,
  agree,
  server,
  prepare,
  confirm,
  onClose,
  children,
}: PlanDialogProps): ReactNode => {
  const [words, [plan, setPlan]] = [useWords(), useState<Plan>()]
  const action = plan
    ? { label: agree, run: () => confirm(plan) }
    : prepare && { label: words.review, run: (form: FormData) => prepare(form).then(setPlan), staysOpen: true }
  // A dialog of its own for each step, so that a second Enter cannot agree to a plan that nobody has read.
  return (
    <Dialog key={plan?.id} title={title} onClose={onClose} action={action}>
      {plan ? <PlanTerms terms={plan.terms} server={server} /> : children}
    </Dialog>
  )
}
