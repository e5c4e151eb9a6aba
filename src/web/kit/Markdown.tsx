import { lazy, type ReactNode, Suspense } from "react"

// The parser and the highlighter are as large as all the rest, and no first screen needs them.
const Rendered = lazy(() => import("./RenderedMarkdown.tsx"))

/** Past this, parsing would hold the page up, so the text is shown as it is. */
const LONGEST_PARSED = 100_000

export const Markdown = ({ text }: { readonly text: string }): ReactNode => {
  const literal = <div className="literal">{text}</div>
  return text.length > LONGEST_PARSED || /^[>\s*+-]{200}/m.test(text) ? (
    literal
  ) : (
    <Suspense fallback={literal}>
      <Rendered text={text} />
    </Suspense>
  )
}
