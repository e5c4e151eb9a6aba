import { lazy, type ReactNode, useEffect, useState } from "react"
import { useLocation } from "wouter"
import { mount } from "../kit/mount.tsx"
import { Screens } from "../kit/Screens.tsx"
import { Loaded } from "../kit/States.tsx"
import { useAccount } from "./api.ts"
import { describeFailure } from "./failures.ts"
import { Frame } from "./Frame.tsx"
import { queries, startOver, useVisit } from "./session.ts"
import { Door, SignIn, SigningOut } from "./SignIn.tsx"
import "./reader.css"

const Invited = lazy(() => import("./Invited.tsx"))

const Visit = (): ReactNode => {
  const [account, [path]] = [useAccount(), useLocation()]
  const user = account.data === null ? null : account.data?.id
  const [first, setFirst] = useState(user)
  if (first === undefined && user !== undefined) setFirst(user)
  // The cookie ran out or was replaced, and no tab said so.
  const replaced = first !== undefined && user !== first
  useEffect(() => (replaced ? queueMicrotask(startOver) : undefined), [replaced])

  if (replaced) return null
  if (account.data === undefined) return <Door>{<Loaded query={account}>{() => null}</Loaded>}</Door>
  if (/^\/invite\/?$/.test(path)) return <Invited account={account.data} />
  return account.data === null ? <SignIn /> : <Frame account={account.data} />
}

const Reader = (): ReactNode => {
  const { number, phase } = useVisit()
  return (
    <Screens key={number} frame={(state) => <Door>{state}</Door>}>
      {phase === "open" && <Visit />}
      {phase === "signingOut" && <SigningOut />}
    </Screens>
  )
}

mount(<Reader />, queries, describeFailure)
