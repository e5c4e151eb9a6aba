import { ChevronLeft, Menu } from "lucide-react"
import { type Context, createContext, type ReactNode, use, useEffect } from "react"
import { Link } from "wouter"
import { wordsHook } from "./words.ts"

const useWords = wordsHook({ en: { menu: "Menu", back: "Back" }, zh: { menu: "菜单", back: "返回" } })

export const OpenMenu: Context<() => void> = createContext(() => {})

interface PageProps {
  readonly title: string
  /** For the tab, and so for the browser's history, where `title` must not be kept. */
  readonly tabTitle?: string
  /** The page above this one. */
  readonly back?: string
  /** A line of facts under the title. */
  readonly facts?: ReactNode
  readonly actions?: ReactNode
  /** They fill the rest of the height. Put `className="scroll"` on the one that scrolls. */
  readonly children: ReactNode
}

export const Page = ({ title, tabTitle = title, back, facts, actions, children }: PageProps): ReactNode => {
  const [words, openMenu] = [useWords(), use(OpenMenu)]
  useEffect(() => {
    document.title = tabTitle ? `${tabTitle} · Ally` : "Ally"
    return () => void (document.title = "Ally")
  }, [tabTitle])
  return (
    <>
      <header className="page-head">
        {back ? (
          <Link className="button icon" href={back} aria-label={words.back}>
            <ChevronLeft />
          </Link>
        ) : (
          <button className="icon menu" onClick={openMenu} aria-label={words.menu}>
            <Menu />
          </button>
        )}
        <div className="grow">
          {title && <h1 className="ellipsis">{title}</h1>}
          {facts && <div className="facts">{facts}</div>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </header>
      {children}
    </>
  )
}
