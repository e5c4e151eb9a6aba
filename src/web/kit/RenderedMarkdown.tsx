/** The model's Markdown. Its HTML stays text, an image becomes a link, and a link goes only to the web or to mail. */
import { type ComponentProps, memo, type ReactNode, useRef } from "react"
import ReactMarkdown, { type Components } from "react-markdown"
import rehypeHighlight from "rehype-highlight"
import remarkGfm from "remark-gfm"
import { CopyButton } from "./CopyButton.tsx"
import "./markdown.css"

const Link = ({ href = "", children }: ComponentProps<"a">): ReactNode =>
  /^(https?|mailto):/i.test(href) ? (
    <a href={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  ) : (
    <span title={href}>{children}</span>
  )

const CodeBlock = ({ children }: ComponentProps<"pre">): ReactNode => {
  const block = useRef<HTMLPreElement>(null)
  return (
    <div className="code">
      <pre ref={block} tabIndex={0}>
        {children}
      </pre>
      <CopyButton text={() => block.current?.textContent?.replace(/\n$/, "") ?? ""} />
    </div>
  )
}

const components: Components = {
  a: Link,
  pre: CodeBlock,
  img: ({ src, alt }) => <Link href={src}>{alt || src}</Link>,
  input: ({ checked }) => (checked ? "☑" : "☐"),
  table: ({ children }) => <table tabIndex={0}>{children}</table>,
}

// Made once: each use of the plugin itself would register and compile every language's grammar anew.
const highlight = rehypeHighlight()

export default memo(({ text }: { readonly text: string }): ReactNode => (
  <div className="markdown">
    <ReactMarkdown remarkPlugins={[remarkGfm]} rehypePlugins={[() => highlight]} components={components}>
      {text}
    </ReactMarkdown>
  </div>
))
