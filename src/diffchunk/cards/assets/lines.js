// Inside one card: filling it, folds, more context, the side-by-side view, and finding lines.
// A table's `allRows` holds its rows in the order of the diff, whether they are folded or not.
const MORE_LINES = 20;
const view = { split: false, query: "" };

const tablesIn = (item) => [...bodyOf(item).querySelectorAll(":scope > .dc-lines")];
const rowsIn = (item) => tablesIn(item).flatMap((table) => table.allRows ?? []);
const isLine = (row) => row.lastElementChild?.tagName === "CODE";
// A row that has no line on that side has the number 0.
const numberOf = (row, side) =>
  isLine(row) && row.childElementCount === 3 ? Number(row.children[side === "old" ? 0 : 1].textContent) : 0;
const sideOf = (row) => (row.matches(".dc-del") ? "old" : "new");
// This is a row's own line as a span. A row that is no line has none.
function spanOf(row) {
  const number = numberOf(row, sideOf(row));
  return number ? { side: sideOf(row), first: number, last: number } : null;
}
const shownLinesIn = (item) => rowsIn(item).filter((row) => row.isConnected && spanOf(row));
const rowsAt = (item, { side, first, last }) =>
  rowsIn(item).filter((row) => Math.max(1, first) <= numberOf(row, side) && numberOf(row, side) <= last);

// The body of a card is made when it is first wanted. If that fails, the card says so and can try again.
async function fill(item) {
  try {
    await (item.filling ??= backend.body(item).then((html) => setBody(item, html)));
  } catch (error) {
    item.filling = null;
    bodyOf(item).replaceChildren(
      make(
        "p",
        { className: "dc-note" },
        `${error.message} `,
        button("Try again", () => fill(item)),
      ),
    );
    return;
  }
  for (const table of tablesIn(item)) if (table.dataset.view !== JSON.stringify(view)) lay(table);
}

// With no `html` the body is in the page already. The lines of the `spans` are not hidden in it.
async function setBody(item, html, spans = item.openedSpans) {
  if (html !== null) bodyOf(item).innerHTML = html;
  tablesIn(item).forEach(prepare);
  for (const span of spans) await showLines(item, span);
  item.classList.add("filled");
  await placeRemarks(item);
  tablesIn(item).forEach(lay);
}

function prepare(table) {
  const rows = (table.allRows = [...table.children]);
  rows.forEach((row, at) => {
    if (row.dataset.first) row.prepend(...contextButtons(row, at === rows.length - 1));
    if (!row.dataset.rows) return;
    row.folded = rows.slice(at + 1, at + 1 + Number(row.dataset.rows));
    for (const inner of row.folded) inner.fold = row;
    row.firstElementChild.replaceWith(
      button(row.firstElementChild.textContent, () => openFold(row), { title: "Show these lines" }),
    );
  });
}

function contextButtons(gap, isLast) {
  const more = (text, title, direction) => button(text, () => openGap(gap, direction), { title, ariaLabel: title });
  return [
    gap.dataset.first !== "1" && more("↓", "More lines after those above", "down"),
    !isLast && more("↑", "More lines before those below", "up"),
    more("all", "All lines", "all"),
  ].filter(Boolean);
}

// What the reader opens is noted in `openedSpans`, so that a reload can open it again.
async function openSpan(item, span, pressed) {
  await showLines(item, span).catch((error) => tell(error.message));
  item.openedSpans.push(span);
  if (!pressed.isConnected) focusRow(rowsAt(item, span)[0]);
}

const openFold = (fold) => openSpan(fold.closest(".item"), spanOf(fold.folded.find(isLine)), fold);

function openGap(gap, direction) {
  let [first, last] = [gap.dataset.first, gap.dataset.last].map(Number);
  if (direction === "up") first = Math.max(first, last - MORE_LINES + 1);
  if (direction === "down") last = Math.min(last, first + MORE_LINES - 1);
  return openSpan(gap.closest(".item"), { side: "new", first, last }, gap);
}

// It brings some lines out of the gaps and folds that hide them. Calls for one card take turns.
function showLines(item, span) {
  const work = async () => {
    for (const table of tablesIn(item)) {
      const before = table.allRows;
      for (const gap of table.allRows.filter((row) => row.dataset.first)) await fillGap(item, table, gap, span);
      for (const fold of new Set(
        rowsAt(item, span)
          .map((row) => row.fold)
          .filter(Boolean),
      )) {
        for (const row of fold.folded) row.fold = null;
        table.allRows = table.allRows.filter((row) => row !== fold);
      }
      if (table.allRows !== before) lay(table);
    }
  };
  return (item.showing = (item.showing ?? Promise.resolve()).then(work, work));
}

// A gap has the numbers of its new lines. Its `shift` gives the old ones.
async function fillGap(item, table, gap, span) {
  const [first, last, shift] = [gap.dataset.first, gap.dataset.last, gap.dataset.shift].map(Number);
  const toNew = span.side === "old" ? shift : 0;
  const [from, to] = [Math.max(first, span.first - toNew), Math.min(last, span.last - toNew)];
  if (from > to) return;
  const rows = (await backend.lines(item, from, to)).map((html, at) => {
    const numbers = [from + at + shift, from + at].map((number) => make("i", {}, String(number)));
    return make("div", { className: "dc-same" }, ...numbers, make("code", { innerHTML: html }));
  });
  item.openedText += rows.map((row) => `${row.lastChild.textContent.toLowerCase()}\n`).join("");
  const [above, below] = [[], []];
  if (first < from) {
    above.push(make("div", { className: "dc-gap" }));
    Object.assign(above[0].dataset, { first, last: from - 1, shift });
    above[0].append(...contextButtons(above[0], false));
  }
  if (to < last) {
    below.push(gap);
    gap.dataset.first = to + 1;
    if (first === 1) {
      for (const old of gap.querySelectorAll("button")) old.remove();
      gap.prepend(...contextButtons(gap, gap === table.allRows.at(-1)));
    }
  }
  table.allRows = table.allRows.flatMap((row) => (row === gap ? [...above, ...rows, ...below] : [row]));
}

// A row's `notes` are the threads and the open forms that stand under it.
function lay(table) {
  const rows = table.allRows;
  if (!rows) return;
  for (const row of rows) {
    const isHit = view.query && isLine(row) && row.lastElementChild.textContent.toLowerCase().includes(view.query);
    row.classList.toggle("dc-hit", Boolean(isHit));
    for (const cut of isHit ? row.querySelectorAll(".dc-cut") : [])
      cut.open ||= cut.textContent.toLowerCase().includes(view.query);
  }
  const shown = rows.filter((row) => !row.fold || row.classList.contains("dc-hit"));
  const split = view.split && rows.some((row) => row.matches(".dc-del")) && rows.some((row) => !row.matches(".dc-del"));
  setChildren(table, split ? [...sideBySide(shown)] : shown.flatMap((row) => [row, ...(row.notes ?? [])]));
  table.classList.toggle("dc-split", split);
  table.dataset.view = JSON.stringify(view);
}

// The table has two columns, and notes take both.
function* sideBySide(rows) {
  let [olds, news] = [[], []];
  function* flush() {
    for (let at = 0; at < Math.max(olds.length, news.length); at++) {
      const pair = [olds[at], news[at]].map((row) => row ?? make("div", { className: "dc-empty" }));
      yield* [...pair, ...pair.flatMap((row) => row.notes ?? [])];
    }
    [olds, news] = [[], []];
  }
  for (const row of rows) {
    if (row.matches(".dc-del") && news.length) yield* flush();
    if (row.matches(".dc-del, .dc-add")) {
      (row.matches(".dc-del") ? olds : news).push(row);
      continue;
    }
    yield* flush();
    if (row.matches(".dc-same"))
      yield Object.assign(row.cloneNode(true), { className: "dc-same dc-left", original: row });
    yield* [row, ...(row.notes ?? [])];
  }
  yield* flush();
}

function focusRow(row) {
  if (!row) return;
  row.tabIndex = -1;
  row.focus({ preventScroll: true });
}
