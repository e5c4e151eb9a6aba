import * as Either from "effect/Either"
import * as Redacted from "effect/Redacted"
import { type ComponentProps, type ReactNode, useId, useState } from "react"
import { isPassword, isUserName, PASSWORD_LENGTH } from "../../domain/credentials.ts"
import { typedLabel } from "../../domain/naming.ts"
import { Dialog, field } from "../kit/Dialog.tsx"
import { Unfit } from "./failures.ts"

interface FieldProps extends ComponentProps<"input"> {
  readonly label: string
  readonly hint?: string | undefined
}

export const Field = ({ label, hint, ...input }: FieldProps): ReactNode => {
  const id = useId()
  return (
    <div>
      <label className="field">
        {label}
        <input required autoComplete="off" aria-describedby={hint && id} {...input} />
      </label>
      {hint && (
        <small id={id} className="muted">
          {hint}
        </small>
      )}
    </div>
  )
}

export const label = (form: FormData, name: string): string =>
  Either.getOrThrowWith(
    typedLabel(name, field(form, name)),
    ({ limit }) => new Unfit({ en: `A name has 1 to ${limit} characters.`, zh: `名称须为 1 至 ${limit} 个字符。` }),
  )

export const secret = (form: FormData, name: string): Redacted.Redacted => Redacted.make(field(form, name))

export const newUserName = (form: FormData, name: string): string => {
  if (isUserName(field(form, name))) return label(form, name)
  throw new Unfit({
    en: "A user name has up to 64 letters, digits and . _ @ + -, and begins with a letter or digit.",
    zh: "用户名最多 64 个字符，可用文字、数字和 . _ @ + -，并以文字或数字开头。",
  })
}

export const newPassword = (form: FormData, name: string): Redacted.Redacted => {
  if (isPassword(field(form, name))) return secret(form, name)
  const { shortest, longest } = PASSWORD_LENGTH
  throw new Unfit({
    en: `A password has ${shortest} to ${longest} characters.`,
    zh: `密码须为 ${shortest} 至 ${longest} 个字符。`,
  })
}

interface OpenerProps {
  readonly button: ReactNode
  readonly className?: string
  readonly children: (close: () => void) => ReactNode
}

/** A button and the dialog that it opens. */
export const Opener = ({ button, className, children }: OpenerProps): ReactNode => {
  const [open, setOpen] = useState(false)
  return (
    <>
      <button className={className} onClick={() => setOpen(true)}>
        {button}
      </button>
      {open && children(() => setOpen(false))}
    </>
  )
}

interface ConfirmProps {
  readonly verb: string
  readonly title: string
  readonly run: () => Promise<unknown>
  /** What will happen. */
  readonly children: string
}

/** A button for something that cannot be undone. */
export const Confirm = ({ verb, title, run, children }: ConfirmProps): ReactNode => (
  <Opener button={verb}>
    {(close) => (
      <Dialog title={title} onClose={close} action={{ label: verb, run, danger: true }}>
        <p>{children}</p>
      </Dialog>
    )}
  </Opener>
)
