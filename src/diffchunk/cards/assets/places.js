// Addresses, the browser's history, and coming back to the same place.
// An address is a file and maybe lines: #shop/cart.py, #shop/cart.py:41, #shop/cart.py:41-44 or #shop/cart.py:old41.
// One that starts with a colon names something else: #:repeat3, or #:finding and an id.
const ADDRESS = /^#([^:]*)(?::(old)?(\d+)(?:-(\d+))?)?$/;

// These are the lines that are pointed at: an item, a side, the first and the last, and where the selection began.
let selection = null;

function select(item, side, from, to) {
  selection = { item, side, from, first: Math.min(from, to), last: Math.max(from, to) };
  pointAt(...rowsAt(item, selection));
}

function selectRow(item, row) {
  const { side, first } = spanOf(row);
  select(item, side, first, first);
}

function pointAt(...elements) {
  for (const old of document.querySelectorAll(".dc-target")) old.classList.remove("dc-target");
  for (const element of elements) element.classList.add("dc-target");
}

const linesText = ({ first, last }) => (last > first ? `${first}-${last}` : `${first}`);

function showSelectionInAddress() {
  const { item, side } = selection;
  history.replaceState(null, "", `#${addressOf(item)}:${side === "old" ? "old" : ""}${linesText(selection)}`);
}

async function reveal(item) {
  if (item.hidden) await clearFilters();
  cardIn(item).open = true;
  await fill(item);
}

// A card that the browser has put off drawing has no true height, so it is drawn before anything in it is measured.
function bringIntoView(element, block) {
  element.closest(".item")?.classList.add("drawn");
  const isTall = element.offsetHeight > innerHeight / 2;
  element.scrollIntoView({ block: isTall ? "start" : block });
}

let journeys = 0; // A journey that waited for a card gives way to any that began after it.

async function goTo(hash) {
  const journey = ++journeys;
  if (hash === "#:cards") return byId("cards").focus();
  if (hash.startsWith("#:finding")) return goToThread(hash.slice("#:finding".length));
  if (hash.startsWith("#:repeat")) return goToRepeat(hash.slice(1));
  const [, address, old, first, last] = ADDRESS.exec(hash) ?? [];
  const item = itemsByAddress.get(address);
  if (!item) return;
  headOf(item).focus({ preventScroll: true });
  await reveal(item);
  const span = first && { side: old ? "old" : "new", first: Number(first), last: Number(last ?? first) };
  if (span) await showWithSurroundings(item, span);
  if (journey !== journeys) return;
  const row = span && rowsAt(item, span)[0];
  if (row) {
    item.openedSpans.push(withSurroundings(span));
    select(item, span.side, span.first, span.last);
    focusRow(row);
  } else {
    headOf(item).focus({ preventScroll: true });
  }
  bringIntoView(row || item, row ? "center" : "start");
}

const withSurroundings = ({ side, first, last }) => ({ side, first: first - 3, last: last + 3 });
const showWithSurroundings = (item, span) =>
  showLines(item, withSurroundings(span)).catch((error) => tell(error.message));

function goToRepeat(address) {
  const repeat = [...document.querySelectorAll(".repeat")].find((it) => it.dataset.address === address);
  if (!repeat) return;
  repeat.open = byId("repeats").open = true;
  repeat.firstElementChild.focus({ preventScroll: true });
  repeat.scrollIntoView({ block: "center" });
}

// A place is a card or a line, and its distance from the top of the window, since unfilled cards have no true height.
function currentPlace() {
  const isBelowBar = (element) => element.getBoundingClientRect().bottom > barHeight();
  const item = shownItems().find(isBelowBar);
  if (!item || byId("items").getBoundingClientRect().top > barHeight()) return { scroll: scrollY };
  const row = cardIn(item).open && shownLinesIn(item).find(isBelowBar);
  return { address: addressOf(item), span: row ? spanOf(row) : null, top: (row || item).getBoundingClientRect().top };
}

async function returnTo(place) {
  const item = itemsByAddress.get(place.address);
  if (!item) return scrollTo(0, place.scroll ?? 0);
  // The cards round the place get their true height first, so that it does not move once it is found.
  const shown = shownItems();
  const near = shown.slice(Math.max(0, shown.indexOf(item) - 3), shown.indexOf(item) + 6);
  await Promise.all(near.filter((it) => cardIn(it).open).map(fill));
  for (const it of near) it.classList.add("drawn");
  scrollToPlace(place);
}

function scrollToPlace({ address, span, top }) {
  const item = itemsByAddress.get(address);
  const row = span && cardIn(item).open && rowsAt(item, span).find((it) => it.isConnected);
  scrollBy(0, (row || item).getBoundingClientRect().top - top);
}

// Each link that is followed is a step in the history, and Back returns to where it was followed from.
function follow(hash) {
  history.replaceState(currentPlace(), "");
  history.pushState(null, "", hash);
  return goTo(hash);
}

// Keys move too often for each move to be a step, so a run of them is one.
function moveTo(hash) {
  if (!history.state?.byKeys) {
    history.replaceState(currentPlace(), "");
    history.pushState(null, "", hash);
  }
  history.replaceState({ byKeys: true }, "", hash);
  return goTo(hash);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  showFiles(false);
  if (link.id === "skip") goTo(link.hash);
  else follow(link.hash);
});

history.scrollRestoration = "manual";
addEventListener("popstate", ({ state }) => (state && !state.byKeys ? returnTo(state) : goTo(location.hash)));

// What a card was left like is kept by its content, so it lasts only while the card is the same.
const visitKey = `visit ${location.pathname}`;
const cardKey = (item) => `${addressOf(item)} ${item.dataset.identity}`;
const lastVisit = recall(visitKey, "sessionStorage");

addEventListener("pagehide", () => {
  const cards = allItems().map((item) => [cardKey(item), { isOpen: cardIn(item).open, spans: item.openedSpans }]);
  const values = fields.map((field) => field.value);
  keep(
    visitKey,
    { hash: location.hash, values, cards: Object.fromEntries(cards), place: currentPlace() },
    "sessionStorage",
  );
});

async function start() {
  view.split = byId("split").ariaPressed = Boolean(recall("split"));
  allItems().forEach(adopt);
  document.documentElement.dataset.started = "yes";
  showViewed();
  restoreDrafts();
  await backend.connect();
  const isSamePage = lastVisit?.hash === location.hash && allItems().some((item) => lastVisit.cards[cardKey(item)]);
  if (isSamePage) {
    fields.forEach((field, at) => (field.value = lastVisit.values[at]));
    await applyFilters();
    await returnTo(lastVisit.place);
  } else {
    await goTo(location.hash);
  }
  document.documentElement.dataset.ready = "yes";
}
