import { Component, type ReactNode, Suspense } from "react"
import { Failure, Loading } from "./States.tsx"

/** Holds screens that load on demand. A browser remembers a script that failed to come, so only a reload retries. */
export class Screens extends Component<{ readonly children: ReactNode }, { readonly error: unknown }> {
  override state: { readonly error: unknown } = { error: undefined }

  static getDerivedStateFromError = (error: unknown): { readonly error: unknown } => ({ error })

  override render(): ReactNode {
    return this.state.error ? (
      <Failure error={this.state.error} retry={() => location.reload()} />
    ) : (
      <Suspense fallback={<Loading />}>{this.props.children}</Suspense>
    )
  }
}
