import type { ReactNode } from "react"
import { Page } from "../kit/Shell.tsx"

export default function AssistantPage({ name }: { readonly name: string }): ReactNode {
  return <Page title={name}>{null}</Page>
}
