import { Component, type ReactNode, Suspense } from "react"
import { useLocation } from "wouter"
import { Page } from "./Page.tsx"
import { Failure, Loading } from "./States.tsx"

interface BoundaryProps {
  /** A failure lasts until this changes. */
  readonly path: string
  readonly frame: (state: ReactNode) => ReactNode
  readonly children: ReactNode
}

interface BoundaryState {
  readonly path?: string
  readonly error?: unknown
}

class Boundary extends Component<BoundaryProps, BoundaryState> {
  override state: BoundaryState = {}

  static getDerivedStateFromError = (error: unknown): BoundaryState => ({ error })

  static getDerivedStateFromProps = ({ path }: BoundaryProps, state: BoundaryState): BoundaryState =>
    path === state.path ? state : { path, error: undefined }

  override render(): ReactNode {
    const { frame, children } = this.props
    // A browser remembers a script that failed to come, so only a reload retries.
    if (this.state.error) return frame(<Failure error={this.state.error} retry={() => location.reload()} />)
    return <Suspense fallback={frame(<Loading />)}>{children}</Suspense>
  }
}

/** Around what stands in for a screen, so that a phone still has its menu. */
export const inPage = (state: ReactNode): ReactNode => <Page title="">{state}</Page>

/** Holds screens that load on demand. */
export const Screens = (props: Omit<BoundaryProps, "path">): ReactNode => (
  <Boundary path={useLocation()[0]} {...props} />
)
