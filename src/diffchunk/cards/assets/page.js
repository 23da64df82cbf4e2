// The page as a whole: filters, search, ticks, keys, addresses, and coming back to the same place.
const byId = (id) => document.getElementById(id);
const fields = ["filter", "search", "status", "category"].map(byId);
const [filter, search, statusChoice, categoryChoice] = fields;
const items = [...document.querySelectorAll(".item")];
const links = [...document.querySelectorAll("#tree a")];
const folders = [...document.querySelectorAll("#tree details")];
const cardIn = (item) => item.firstElementChild;
const cardOf = (link) => byId(link.hash.slice(1));
const shownItems = () => items.filter((item) => !item.hidden);

// A browser may refuse storage. The page then works, and forgets.
function stored(storage, key, value) {
  try {
    return value === undefined ? JSON.parse(window[storage].getItem(key)) : window[storage].setItem(key, JSON.stringify(value));
  } catch {
    return null;
  }
}

// "Expand all" may open thousands of cards, so each is filled as it comes into view.
const nearby = new IntersectionObserver(
  (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => fill(cardIn(entry.target))),
  { rootMargin: "600px" },
);
// The item is watched and not its card, since a browser reports nothing inside an item that it has put off drawing.
const watch = (card) => (card.open ? nearby.observe(card.parentElement) : nearby.unobserve(card.parentElement));
document.addEventListener("toggle", ({ target }) => target.matches(".dc-card") && watch(target), true);

function refreshOpenCards() {
  for (const item of items.filter((item) => cardIn(item).open)) {
    nearby.unobserve(item);
    nearby.observe(item);
  }
}

function reveal(card) {
  if (card.parentElement.hidden) {
    for (const field of fields) field.value = "";
    applyFilters();
  }
  fill(card);
  card.open = true;
  card.scrollIntoView();
  card.querySelector("summary").focus({ preventScroll: true });
}

function pointAt(row) {
  document.querySelector(".dc-target")?.classList.remove("dc-target");
  row.classList.add("dc-target");
}

// An address is a card's id, and maybe a line: #c12R40.
async function goTo(hash) {
  const [, id, line] = /^#(c\d+)([LR]\d+)?$/.exec(hash) ?? [];
  if (!byId(id)) return;
  reveal(byId(id));
  const row = line && (await findLine(byId(id), line));
  if (!row) return;
  pointAt(row);
  row.scrollIntoView({ block: "center" });
}

function visit(hash) {
  history.replaceState(null, "", hash);
  goTo(hash);
}

document.addEventListener("click", (event) => {
  const { target } = event;
  const summary = target.closest(".dc-card > summary");
  const elsewhere = items.find((item) => item.dataset.file === target.closest("[data-line]")?.dataset.file);
  if (target.matches("#tree a, #findings a")) {
    event.preventDefault();
    visit(target.hash);
    if (target.matches("#findings a")) stepThrough(".dc-finding", hasFindings, 1);
  } else if (target.matches(".dc-body > .dc-lines i") && target.textContent) {
    const side = target.previousElementSibling ? "R" : "L";
    history.replaceState(null, "", `#${target.closest(".dc-card").id}${side}${target.textContent}`);
    pointAt(target.parentElement);
  } else if (elsewhere && target.closest("[data-line]")) {
    visit(`#${cardIn(elsewhere).id}${target.closest("[data-line]").dataset.line}`);
  } else if (summary) {
    fill(summary.parentElement);
    // Closing a long card by its sticky head would leave the reader far below it.
    if (!target.closest("a") && summary.parentElement.getBoundingClientRect().top < 0) summary.parentElement.scrollIntoView();
  }
});
addEventListener("hashchange", () => goTo(location.hash));

function applyFilters() {
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  view.query = search.value.toLowerCase();
  for (const item of items) {
    const { find = "", status, category } = item.dataset;
    const isChosen = ["", status].includes(statusChoice.value) && ["", category].includes(categoryChoice.value);
    const isNamed = words.every((word) => find.includes(word));
    item.hidden = !(isChosen && isNamed && (!view.query || textOf(item).includes(view.query)));
  }
  const isFiltered = fields.some((field) => field.value);
  for (const link of links) link.hidden = cardOf(link).parentElement.hidden;
  for (const folder of folders) {
    folder.hidden = !folder.querySelector("a:not([hidden])");
    if (isFiltered) folder.open = true;
  }
  const commits = new Set(shownItems().map((item) => item.dataset.commit));
  for (const message of document.querySelectorAll(".message")) message.hidden = !commits.has(message.dataset.commit);
  byId("shown").textContent = isFiltered ? `· ${shownItems().length} of ${items.length} shown` : "";
  refreshOpenCards();
}

for (const field of fields) field.addEventListener("input", applyFilters);

// The card that has the focus if it can be seen, or else the first that can.
function currentItem() {
  const focused = document.activeElement.closest(".item");
  const isSeen = (item) => item.getBoundingClientRect().bottom > 1 && item.getBoundingClientRect().top < innerHeight;
  return focused && isSeen(focused) ? focused : shownItems().find(isSeen);
}

function stepToFile(step) {
  const [shown, current] = [shownItems(), currentItem()];
  const next = shown[shown.indexOf(current) + (current?.contains(document.activeElement) ? step : 0)];
  if (next) visit(`#${cardIn(next).id}`);
}

// Goes to the next or the last row that matches, through the cards that may have one, and round again at the end.
function stepThrough(selector, mayHold, step) {
  const last = document.querySelector(`.dc-target${selector}`);
  const [shown, focused] = [shownItems(), document.activeElement.closest(".item")];
  const start = Math.max(0, shown.indexOf(focused ?? last?.closest(".item") ?? currentItem()));
  for (let tried = 0; shown.length && tried <= shown.length; tried++) {
    const item = shown.at((start + tried * step) % shown.length);
    if (!mayHold(item)) continue;
    fill(cardIn(item));
    const rows = [...item.querySelectorAll(selector)];
    const row = !tried && rows.includes(last) ? rows[rows.indexOf(last) + step] : rows.at(step > 0 ? 0 : -1);
    if (!row) continue;
    cardIn(item).open = true;
    pointAt(row);
    row.scrollIntoView({ block: "center" });
    return row.focus({ preventScroll: true });
  }
}

const hasFindings = (item) => item.dataset.findings;
const viewed = new Set(stored("localStorage", "diffchunk viewed") ?? []);

function showViewed() {
  for (const item of items) item.querySelector(".viewed").checked = viewed.has(item.dataset.identity);
  for (const link of links) link.classList.toggle("seen", viewed.has(cardOf(link).parentElement.dataset.identity));
  const done = items.filter((item) => viewed.has(item.dataset.identity)).length;
  byId("progress").firstElementChild.value = done;
  byId("progress").lastElementChild.textContent = `${done} of ${items.length} viewed`;
}

function toggleViewed(item) {
  const { identity } = item.dataset;
  if (!viewed.delete(identity)) viewed.add(identity);
  const others = (stored("localStorage", "diffchunk viewed") ?? []).filter((other) => other !== identity);
  stored("localStorage", "diffchunk viewed", [...others, ...(viewed.has(identity) ? [identity] : [])].slice(-50_000));
  cardIn(item).open &&= !viewed.has(identity);
  showViewed();
}

for (const item of items) {
  const tick = { type: "checkbox", className: "viewed", title: "Viewed", onchange: () => toggleViewed(item) };
  item.querySelector("summary").append(make("input", tick));
}

function setSplit(split) {
  view.split = split;
  byId("split").setAttribute("aria-pressed", split);
  stored("localStorage", "diffchunk split", split);
  refreshOpenCards();
}

byId("split").addEventListener("click", () => setSplit(!view.split));
byId("expand").addEventListener("click", () => shownItems().forEach((item) => (cardIn(item).open = true)));
byId("collapse").addEventListener("click", () => shownItems().forEach((item) => (cardIn(item).open = false)));

const keys = {
  "/": () => filter.focus(),
  f: () => search.focus(),
  j: () => stepToFile(1),
  k: () => stepToFile(-1),
  n: () => stepThrough(".dc-finding", hasFindings, 1),
  p: () => stepThrough(".dc-finding", hasFindings, -1),
  v: () => currentItem() && toggleViewed(currentItem()),
  s: () => setSplit(!view.split),
};

function keyAction({ key, target, shiftKey, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey || altKey) return null;
  if (!fields.includes(target)) return keys[key];
  if (key !== "Enter") return null;
  if (target === search) return () => stepThrough(".dc-hit", () => true, shiftKey ? -1 : 1);
  return () => shownItems()[0]?.querySelector("summary").focus();
}

document.addEventListener("keydown", (event) => {
  const action = keyAction(event);
  if (!action) return;
  event.preventDefault();
  action();
});

// The place is kept as a card and a distance, since cards that are not filled yet have no height.
const placeKey = `diffchunk ${location.pathname} ${items.length} ${items[0]?.dataset.identity}`;
history.scrollRestoration = "manual";
addEventListener("pagehide", () => {
  const top = shownItems().find((item) => item.getBoundingClientRect().bottom > 0);
  stored("sessionStorage", placeKey, {
    hash: location.hash,
    values: fields.map((field) => field.value),
    open: items.map(cardIn).filter((card) => card.open).map((card) => card.id),
    top: scrollY && top ? [cardIn(top).id, top.getBoundingClientRect().top] : null,
  });
});

function comeBack({ values, open, top }) {
  fields.forEach((field, at) => (field.value = values[at]));
  for (const id of open) byId(id).open = true;
  applyFilters();
  if (!top) return;
  const item = byId(top[0]).parentElement;
  // The cards round the place are given their real height first, so that it does not move once it is found.
  const shown = shownItems();
  for (const near of shown.slice(Math.max(0, shown.indexOf(item) - 20), shown.indexOf(item) + 30)) {
    if (cardIn(near).open) fill(cardIn(near));
    near.style.contentVisibility = "visible";
  }
  scrollBy(0, item.getBoundingClientRect().top - top[1]);
}

setSplit(Boolean(stored("localStorage", "diffchunk split")));
showViewed();
const place = stored("sessionStorage", placeKey);
if (place?.hash === location.hash) comeBack(place);
else goTo(location.hash);
