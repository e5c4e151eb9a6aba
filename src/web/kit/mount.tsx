import { type QueryClient, QueryClientProvider } from "@tanstack/react-query"
import { type ReactNode, StrictMode } from "react"
import { createRoot } from "react-dom/client"
import { type DescribeFailure, FailureWords } from "./States.tsx"
import "./base.css"
import "./controls.css"
import "./layout.css"

export const mount = (app: ReactNode, queries: QueryClient, describe: DescribeFailure): void =>
  createRoot(document.body.appendChild(document.createElement("div"))).render(
    <StrictMode>
      <QueryClientProvider client={queries}>
        <FailureWords value={describe}>{app}</FailureWords>
      </QueryClientProvider>
    </StrictMode>,
  )
