import { type ComponentProps, type ReactNode, useId } from "react"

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
        <input required autoComplete="off" spellCheck={false} aria-describedby={hint && id} {...input} />
      </label>
      {hint && (
        <small id={id} className="hint">
          {hint}
        </small>
      )}
    </div>
  )
}

export const field = (form: FormData, name: string): string => String(form.get(name) ?? "")
