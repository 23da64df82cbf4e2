// Inside one card: filling it, folds, more context, the side-by-side view, and finding a line.
const MORE_LINES = 20;
const rowsOf = new WeakMap(); // The rows of each card in the order of the diff, however they are laid out.
const view = { split: false, query: "" };

const make = (tag, properties = {}, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};
const tablesIn = (card) => card.querySelectorAll(":scope > .dc-body > .dc-lines");
const numberOf = (row, side) => Number(row.querySelectorAll("i")[side === "L" ? 0 : 1]?.textContent);

// On a large page a card's body is kept as text until it is wanted.
function fill(card) {
  const stored = card.querySelector(":scope > .dc-body > script");
  if (stored) stored.parentElement.innerHTML = stored.textContent;
  for (const table of tablesIn(card)) {
    if (!rowsOf.has(table)) prepare(table);
    if (table.dataset.view !== JSON.stringify(view)) lay(table);
  }
}

function prepare(table) {
  const rows = [...table.children];
  rowsOf.set(table, rows);
  rows.forEach((row, at) => {
    if (row.dataset.first) row.prepend(...contextButtons(row, at === rows.length - 1));
    if (!row.dataset.rows) return;
    row.folded = rows.slice(at + 1, at + 1 + Number(row.dataset.rows));
    for (const inner of row.folded) inner.fold = row;
    row.replaceChildren(make("button", { onclick: () => unfold(row) }, row.textContent));
  });
}

function unfold(fold) {
  const table = fold.parentElement;
  for (const row of fold.folded) row.fold = null;
  rowsOf.set(table, rowsOf.get(table).filter((row) => row !== fold));
  lay(table);
}

function contextButtons(gap, isLast) {
  const button = (text, title, side) => make("button", { title, onclick: () => showMore(gap, side) }, text);
  const down = gap.dataset.first === "1" ? [] : [button("↓", "More lines after those above", "down")];
  return [...down, ...(isLast ? [] : [button("↑", "More lines before those below", "up")]), button("all", "All lines", "all")];
}

function wholeFile(item) {
  const packed = item.querySelector(":scope > script").textContent;
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(unpacked).text().then((text) => text.split("\n"));
}

// Characters that can't be seen are spelled out, as they are in the rows that come with the page.
const UNSEEN = /(?!\t)[\p{Cc}\p{Cf}\u034f\u115f\u1160\u2028\u2029\u3164\uffa0\u{e0000}-\u{e01ef}]/gu;
const visible = (text) => text.replace(UNSEEN, (found) => `\\u${found.codePointAt(0).toString(16).padStart(4, "0")}`);

async function showMore(gap, side) {
  const [table, item] = [gap.parentElement, gap.closest(".item")];
  const lines = await (item.lines ??= wholeFile(item));
  const [first, last, shift] = [gap.dataset.first, gap.dataset.last, gap.dataset.shift].map(Number);
  const from = side === "up" ? Math.max(first, last - MORE_LINES + 1) : first;
  const to = side === "down" ? Math.min(last, first + MORE_LINES - 1) : last;
  const more = lines.slice(from - 1, to).map((text, at) => {
    const numbers = [from + at + shift, from + at].map((number) => make("i", {}, String(number)));
    return make("div", { className: "dc-same" }, ...numbers, make("code", {}, visible(text)));
  });
  Object.assign(gap.dataset, side === "up" ? { last: from - 1 } : { first: to + 1 });
  const kept = from === first && to === last ? [] : [gap];
  const inPlace = side === "up" ? [...kept, ...more] : [...more, ...kept];
  rowsOf.set(table, rowsOf.get(table).flatMap((row) => (row === gap ? inPlace : [row])));
  lay(table);
}

function lay(table) {
  const rows = rowsOf.get(table);
  for (const row of rows) {
    const text = view.query && row.querySelector("code")?.textContent.toLowerCase();
    row.classList.toggle("dc-hit", Boolean(text && text.includes(view.query)));
  }
  const shown = rows.filter((row) => !row.fold || row.classList.contains("dc-hit"));
  const split = view.split && rows.some((row) => row.matches(".dc-del")) && rows.some((row) => !row.matches(".dc-del"));
  const laid = document.createDocumentFragment();
  for (const row of split ? sideBySide(shown) : shown) laid.append(row);
  table.replaceChildren(laid);
  table.classList.toggle("dc-split", split);
  table.dataset.view = JSON.stringify(view);
}

// The table has two columns. Findings wait until the edit that they are in has ended.
function* sideBySide(rows) {
  let [olds, news, findings] = [[], [], []];
  function* flush() {
    const empty = () => make("div", { className: "dc-empty" });
    for (let at = 0; at < Math.max(olds.length, news.length); at++) yield* [olds[at] ?? empty(), news[at] ?? empty()];
    yield* findings;
    [olds, news, findings] = [[], [], []];
  }
  for (const row of rows) {
    if (row.matches(".dc-del") && news.length) yield* flush();
    if (row.matches(".dc-del, .dc-add, .dc-finding")) {
      (row.matches(".dc-del") ? olds : row.matches(".dc-add") ? news : findings).push(row);
      continue;
    }
    yield* flush();
    if (row.matches(".dc-same")) yield Object.assign(row.cloneNode(true), { className: "dc-same dc-left" });
    yield row;
  }
  yield* flush();
}

// A line is L or R and its number. It is brought out of a fold or a gap if it has to be.
async function findLine(card, line) {
  const [side, number] = [line[0], Number(line.slice(1))];
  for (const table of tablesIn(card)) {
    const place = (gap) => number - (side === "L" ? gap.dataset.shift : 0);
    const gap = rowsOf.get(table).find((row) => row.dataset.first <= place(row) && place(row) <= row.dataset.last);
    if (gap) await showMore(gap, "all");
    const row = rowsOf.get(table).find((row) => numberOf(row, side) === number);
    if (row?.fold) unfold(row.fold);
    if (row) return row;
  }
}

// The text of all lines of a card, filled or not, for searching.
function textOf(item) {
  if (item.text !== undefined) return item.text;
  const card = item.querySelector(".dc-card");
  const stored = card.querySelector(":scope > .dc-body > script");
  const rows = [...tablesIn(card)].flatMap((table) => rowsOf.get(table) ?? []).map((row) => row.outerHTML);
  const html = stored ? stored.textContent : card.lastElementChild.innerHTML + rows.join("");
  const entities = { amp: "&", lt: "<", gt: ">", quot: '"', "#x27": "'", nbsp: "\u00a0" };
  const text = html.replace(/<i>\d*<\/i>|<(\/code)?[^>]*>/g, (_, isEnd) => (isEnd ? "\n" : ""));
  return (item.text = text.replace(/&([#\w]+);/g, (whole, name) => entities[name] ?? whole).toLowerCase());
}
