import type { ReactNode } from "react"
import { Page } from "../kit/Page.tsx"
import { Loaded } from "../kit/States.tsx"
import { useAssistants } from "./api.ts"
import { AssistantState } from "./AssistantState.tsx"
import { ThreadList } from "./ThreadList.tsx"
import { useThreads } from "./threads.ts"

export default function AssistantPage({ name }: { readonly name: string }): ReactNode {
  const assistant = useAssistants().data?.find((each) => each.name === name)
  return (
    <Page title={name} facts={assistant && <AssistantState assistant={assistant} />}>
      <Loaded query={useThreads(name)}>{(listing) => <ThreadList assistant={name} listing={listing} />}</Loaded>
    </Page>
  )
}
