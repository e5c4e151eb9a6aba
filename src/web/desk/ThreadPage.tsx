import type { ReactNode } from "react"
import { Page } from "../kit/Shell.tsx"

export default function ThreadPage({ handle }: { readonly handle: string }): ReactNode {
  return <Page title={handle}>{null}</Page>
}
