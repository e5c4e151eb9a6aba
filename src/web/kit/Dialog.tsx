import { useMutation } from "@tanstack/react-query"
import { type ReactNode, useId } from "react"
import { createPortal } from "react-dom"
import { Problem } from "./States.tsx"
import { wordsHook } from "./words.ts"

const useWords = wordsHook({ en: { cancel: "Cancel", close: "Close" }, zh: { cancel: "取消", close: "关闭" } })

interface DialogProps {
  readonly title: string
  readonly onClose: () => void
  /** What agreeing does. The dialog closes once it has succeeded, and shows its failure otherwise. */
  readonly action?:
    | {
        readonly label: string
        readonly run: (form: FormData) => Promise<unknown>
        readonly danger?: boolean
        /** For a step that leads to another in the same dialog. */
        readonly staysOpen?: boolean
      }
    | undefined
  readonly children: ReactNode
}

const openModal = (dialog: HTMLDialogElement): (() => void) => {
  dialog.showModal()
  // Back leaves the page that the question was about.
  const close = (): void => dialog.close()
  addEventListener("popstate", close)
  return () => removeEventListener("popstate", close)
}

const closeAround = (inside: Element): void => inside.closest("dialog")?.close()

/** Open for as long as it is rendered. */
export const Dialog = ({ title, onClose, action, children }: DialogProps): ReactNode => {
  const [words, heading] = [useWords(), useId()]
  const agree = useMutation({
    mutationFn: async (form: HTMLFormElement) => action?.run(new FormData(form)),
    onSuccess: (_, form) => action?.staysOpen || closeAround(form),
  })
  // Out of its place, whose type it would inherit, and which a phone may hide.
  return createPortal(
    <dialog ref={openModal} onClose={onClose} aria-labelledby={heading}>
      <form className="stack" onSubmit={(event) => (event.preventDefault(), agree.mutate(event.currentTarget))}>
        <h2 id={heading}>{title}</h2>
        {children}
        <Problem error={agree.error} />
        <div className="actions">
          <button type="button" onClick={(event) => closeAround(event.currentTarget)}>
            {action ? words.cancel : words.close}
          </button>
          {action && (
            <button className={action.danger ? "danger" : "primary"} disabled={agree.isPending}>
              {action.label}
            </button>
          )}
        </div>
      </form>
    </dialog>,
    document.body,
  )
}
