import { useLayoutEffect, useRef, useState } from 'preact/hooks';

/** Within this many pixels of the end counts as at the end. */
const slack = 24;

/** Keeps a scroller at its end as its one child grows, until the person scrolls up or unfolds something. */
export function useFollow() {
  const scroller = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  const heldFromEnd = useRef<number>();
  const [isAway, setAway] = useState(false);
  const follow = (on: boolean) => {
    following.current = on;
    setAway(!on);
  };

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return undefined;
    let top = 0;
    const settle = () => {
      // Growth also leaves the end out of sight, so only a move upwards counts as leaving it.
      if (element.scrollHeight - element.clientHeight - element.scrollTop < slack) follow(true);
      else if (element.scrollTop < top) follow(false);
      top = element.scrollTop;
    };
    const sizes = new ResizeObserver(() => {
      if (heldFromEnd.current !== undefined) element.scrollTop = element.scrollHeight - heldFromEnd.current;
      heldFromEnd.current = undefined;
      settle();
      if (following.current) element.scrollTop = element.scrollHeight;
      else setAway(true);
      top = element.scrollTop;
    });
    for (const part of [element, element.firstElementChild]) sizes.observe(part);
    element.onscroll = settle;
    element.onclick = ({ target }) => {
      if (target instanceof Element && target.closest('summary, [aria-expanded]')) following.current = false;
    };
    return () => sizes.disconnect();
  }, []);

  const toEnd = () => {
    follow(true);
    scroller.current?.scrollTo(0, scroller.current.scrollHeight);
  };
  /** Call it just before something is put in above, so that what the person is reading stays where it is. */
  const holdPlace = () => {
    const element = scroller.current;
    heldFromEnd.current = element ? element.scrollHeight - element.scrollTop : undefined;
  };
  return { scroller, holdPlace, isAway, isFollowing: () => following.current, toEnd };
}
