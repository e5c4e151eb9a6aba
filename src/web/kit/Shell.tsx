/** The frame of both faces: a sidebar, which a phone shows as a menu, and one page beside it. */
import { ChevronLeft, Languages, type LucideIcon, Menu, Monitor, Moon, Sun, WifiOff } from "lucide-react"
import { createContext, type ReactNode, use, useEffect, useState } from "react"
import { Link, useLocation } from "wouter"
import { preference } from "./preference.ts"
import { language, wordsHook } from "./words.ts"

const useWords = wordsHook({
  en: {
    menu: "Menu",
    back: "Back",
    skip: "Skip to the page",
    offline: "Connection lost. Reconnecting…",
    other: "中文",
    theme: { system: "Theme: as the system", light: "Theme: light", dark: "Theme: dark" },
  },
  zh: {
    menu: "菜单",
    back: "返回",
    skip: "跳到正文",
    offline: "连接已断开，正在重连…",
    other: "English",
    theme: { system: "外观：跟随系统", light: "外观：浅色", dark: "外观：深色" },
  },
})

const theme = preference("theme", ["system", "light", "dark"], "system", (chosen) => {
  document.documentElement.style.colorScheme = chosen === "system" ? "" : chosen
})

const themes = {
  system: { Icon: Monitor, next: "light" },
  light: { Icon: Sun, next: "dark" },
  dark: { Icon: Moon, next: "system" },
} as const

export const Preferences = (): ReactNode => {
  const [words, look, spoken] = [useWords(), theme.use(), language.use()]
  const { Icon, next } = themes[look]
  return (
    <div className="row">
      <button className="quiet" onClick={() => language.set(spoken === "en" ? "zh" : "en")}>
        <Languages />
        {words.other}
      </button>
      <button className="icon" onClick={() => theme.set(next)} aria-label={words.theme[look]} title={words.theme[look]}>
        <Icon />
      </button>
    </div>
  )
}

export const Brand = (): ReactNode => (
  <div className="brand">
    <img src="/icon.svg" alt="" width={24} height={24} />
    Ally
  </div>
)

const OpenMenu = createContext(() => {})

interface ShellProps {
  readonly navigation: ReactNode
  readonly offline: boolean
  readonly children: ReactNode
}

export const Shell = ({ navigation, offline, children }: ShellProps): ReactNode => {
  const [words, [open, setOpen]] = [useWords(), useState(false)]
  return (
    <div className="shell" data-menu={open} onKeyDown={({ key }) => key === "Escape" && setOpen(false)}>
      <button className="skip" onClick={() => document.querySelector("main")?.focus()}>
        {words.skip}
      </button>
      <aside>
        <Brand />
        <nav onClick={({ target }) => target instanceof Element && target.closest("a") && setOpen(false)}>
          {navigation}
        </nav>
        <Preferences />
      </aside>
      <div className="scrim" onClick={() => setOpen(false)} />
      <main tabIndex={-1}>
        {offline && (
          <p className="notice warning banner" role="status">
            <WifiOff />
            {words.offline}
          </p>
        )}
        <OpenMenu value={() => setOpen(true)}>{children}</OpenMenu>
      </main>
    </div>
  )
}

interface NavLinkProps {
  readonly href: string
  readonly icon: LucideIcon
  /** By default, on `href` and every page below it. */
  readonly current?: boolean
  readonly children: ReactNode
}

export const NavLink = ({ href, icon: Icon, current, children }: NavLinkProps): ReactNode => {
  const [path] = useLocation()
  return (
    <Link href={href} aria-current={(current ?? `${path}/`.startsWith(`${href}/`)) ? "page" : undefined}>
      <Icon />
      <span className="ellipsis">{children}</span>
    </Link>
  )
}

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
    document.title = `${tabTitle} · Ally`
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
          <h1 className="ellipsis">{title}</h1>
          {facts && <div className="facts">{facts}</div>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </header>
      {children}
    </>
  )
}
