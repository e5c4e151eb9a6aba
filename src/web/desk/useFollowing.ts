import { type DOMAttributes, type SyntheticEvent, useCallback, useEffect, useRef, useState } from "react"

const NEAR_END_PIXELS = 32
const GESTURE_MILLIS = 1000
const UPWARD_KEYS = ["ArrowUp", "PageUp", "Home", "Tab", " "]

interface Following {
  readonly away: boolean
  readonly toEnd: () => void
  /** For the scroller. */
  readonly handlers: DOMAttributes<HTMLElement>
}

/**
 * Keeps a scroller at its end until the reader scrolls up. It also moves up by itself, whenever its content shrinks for
 * a moment, so a move counts only after a gesture, or when it is a leap that no change of height explains.
 */
export const useFollowing = (scroller: HTMLElement | null): Following => {
  const seen = useRef({ follows: true, top: 0, height: 0, gestureAt: -Infinity })
  const [away, setAway] = useState(false)

  const toEnd = useCallback(() => {
    seen.current.follows = true
    scroller?.scrollTo({ top: scroller.scrollHeight })
  }, [scroller])
  useEffect(() => {
    const sizes = new ResizeObserver(() => seen.current.follows && toEnd())
    for (const box of [scroller, scroller?.firstElementChild]) if (box) sizes.observe(box)
    return () => sizes.disconnect()
  }, [scroller, toEnd])

  const gesture = ({ timeStamp }: SyntheticEvent): void => void (seen.current.gestureAt = timeStamp)
  const onScroll = ({ timeStamp, currentTarget }: SyntheticEvent<HTMLElement>): void => {
    const [{ scrollTop: top, scrollHeight: height, clientHeight }, before] = [currentTarget, seen.current]
    const meant =
      timeStamp - before.gestureAt < GESTURE_MILLIS || (height === before.height && before.top - top > clientHeight)
    const atEnd = height - top - clientHeight < NEAR_END_PIXELS
    const follows = atEnd || (before.follows && !(meant && top < before.top))
    seen.current = { ...before, follows, top, height }
    setAway(!follows)
    if (follows && !atEnd) toEnd()
  }

  return {
    away,
    toEnd,
    handlers: {
      onScroll,
      onWheel: (event) => event.deltaY < 0 && gesture(event),
      onTouchMove: gesture,
      onKeyDown: (event) => UPWARD_KEYS.includes(event.key) && gesture(event),
      // On the scroll bar.
      onPointerDown: (event) => event.target === event.currentTarget && gesture(event),
    },
  }
}
