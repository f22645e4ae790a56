/** Each result in order, with `count` reads under way at once: a file at a time would mostly wait. */
export async function* readAhead<Item, Result>(
  items: Item[],
  count: number,
  read: (item: Item, index: number) => Promise<Result>,
): AsyncGenerator<Result> {
  const underWay: Promise<Result>[] = [];
  for (const [index, item] of items.entries()) {
    const result = read(item, index);
    // A failure is thrown in its turn, and must not count as unhandled until then.
    result.catch(() => undefined);
    underWay.push(result);
    for (const due of underWay.splice(0, underWay.length - count + 1)) yield await due;
  }
  for (const due of underWay) yield await due;
}
