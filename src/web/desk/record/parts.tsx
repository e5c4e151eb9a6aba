/** What the record's pages share. */
import { useQuery, type UseQueryResult } from "@tanstack/react-query"
import type * as Effect from "effect/Effect"
import { type ReactNode, useState } from "react"
import type { Health } from "../../../protocol/desk/record.ts"
import type { Plan } from "../../../protocol/plans.ts"
import { run } from "../../kit/client.ts"
import { Dialog } from "../../kit/Dialog.tsx"
import { wordsHook } from "../../kit/words.ts"
import { PlanTerms } from "../../record/PlanTerms.tsx"
import { api, STORED } from "../api.ts"
import "./record.css"

const useWords = wordsHook({ en: { next: "Show the plan" }, zh: { next: "查看方案" } })

export const useHealth = (): UseQueryResult<Health> =>
  useQuery({ queryKey: [STORED, "health"], queryFn: ({ signal }) => run(api.record.health(), signal) })

interface PlanDialogProps {
  readonly title: string
  readonly agree: string
  readonly prepare: (form: FormData) => Effect.Effect<Plan, unknown>
  readonly confirm: (plan: Plan) => Effect.Effect<void, unknown>
  readonly disabled?: boolean
  readonly onClose: () => void
  /** The fields of the first step. */
  readonly children: ReactNode
}

/** Consent in two steps: the server prepares a plan, and the person agrees to that very plan. */
export const PlanDialog = ({
  title,
  agree,
  prepare,
  confirm,
  disabled = false,
  onClose,
  children,
}: PlanDialogProps): ReactNode => {
  const [words, [plan, setPlan]] = [useWords(), useState<Plan>()]
  const server = useHealth().data?.accounts.find(({ active }) => active)?.url ?? ""
  const action = plan
    ? { label: agree, run: () => run(confirm(plan)) }
    : { label: words.next, run: (form: FormData) => run(prepare(form)).then(setPlan), staysOpen: true, disabled }
  // A dialog of its own for each step, so that a second Enter cannot agree to a plan that nobody has read.
  return (
    <Dialog key={plan?.id} title={title} onClose={onClose} action={action}>
      {plan ? <PlanTerms terms={plan.terms} server={server} /> : children}
    </Dialog>
  )
}
