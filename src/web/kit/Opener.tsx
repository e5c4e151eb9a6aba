import type { LucideIcon } from "lucide-react"
import { type ReactNode, useEffect, useRef, useState } from "react"
import { Dialog } from "./Dialog.tsx"

interface OpenerProps {
  readonly label: string
  readonly icon?: LucideIcon
  /** With the class `icon`, the label is not shown. */
  readonly className?: string
  readonly children: (close: () => void) => ReactNode
}

/** A button and the dialog that it opens. The focus comes back to it, however many steps the dialog had. */
export const Opener = ({ label, icon: Icon, className, children }: OpenerProps): ReactNode => {
  const button = useRef<HTMLButtonElement>(null)
  const [open, setOpen] = useState(false)
  const named = className === "icon"
  useEffect(() => {
    const opener = button.current
    return open ? () => opener?.focus() : undefined
  }, [open])
  return (
    <>
      <button
        ref={button}
        className={className}
        onClick={() => setOpen(true)}
        {...(named && { "aria-label": label, title: label })}
      >
        {Icon && <Icon />}
        {named || label}
      </button>
      {open && children(() => setOpen(false))}
    </>
  )
}

interface ConfirmProps extends Omit<OpenerProps, "label" | "children"> {
  readonly verb: string
  readonly title: string
  readonly run: (form: FormData) => Promise<unknown>
  /** It cannot be undone. */
  readonly danger?: boolean
  /** What will happen, or the fields to fill in. */
  readonly children: ReactNode
}

/** A button that asks before it acts. */
export const Confirm = ({ verb, title, run, danger = false, children, ...button }: ConfirmProps): ReactNode => (
  <Opener label={verb} {...button}>
    {(close) => (
      <Dialog title={title} onClose={close} action={{ label: verb, run, danger }}>
        {typeof children === "string" ? <p>{children}</p> : children}
      </Dialog>
    )}
  </Opener>
)
