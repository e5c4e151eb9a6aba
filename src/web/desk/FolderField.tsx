import type { ReactNode } from "react"
import { Field } from "../kit/Field.tsx"

export const FolderField = ({ label }: { readonly label: string }): ReactNode => (
  <Field label={label} name="folder" placeholder="~/my-project" autoCapitalize="none" />
)
