// The list of cards: filling those in view, filters, search, and ticks.
const fields = ["filter", "search", "status", "category"].map(byId);
const [filter, search, statusChoice, categoryChoice] = fields;
const treeLinks = () => [...document.querySelectorAll("#tree a")];
const itemOfLink = (link) => itemsByAddress.get(link.getAttribute("href").slice(1));
const viewed = new Set(recall("viewed") ?? []);

// "Expand all" may open thousands of cards, so each is filled as it comes into view.
// The item is watched and not its card, since a browser reports nothing inside an item that it has put off drawing.
const nearby = new IntersectionObserver(
  (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => fill(entry.target)),
  { rootMargin: "800px" },
);

function watch(item) {
  nearby.unobserve(item);
  if (cardIn(item).open) nearby.observe(item);
}

const refreshOpenCards = () =>
  allItems()
    .filter((item) => cardIn(item).open)
    .forEach(watch);
document.addEventListener("toggle", ({ target }) => target.matches(".dc-card") && watch(target.parentElement), true);

// It makes an item part of the page. A card's controls stand over its head and not in it, as a head is one button.
function adopt(item) {
  const left = lastVisit?.cards[cardKey(item)];
  itemsByAddress.set(addressOf(item), item);
  item.openedSpans = left?.spans ?? [];
  item.openedText = "";
  item.style.setProperty("--lines", Math.min(item.dataset.lines ?? 1, 60));
  cardIn(item).open = left?.isOpen ?? (Boolean(item.dataset.open) && !viewed.has(item.dataset.identity));
  const name = headOf(item).querySelector(".dc-title").textContent;
  const tick = make("input", {
    type: "checkbox",
    className: "viewed",
    title: "Viewed",
    onchange: () => toggleViewed(item),
  });
  tick.ariaLabel = `Viewed: ${name}`;
  const title = `Comment on the file ${name}`;
  const comment =
    takesRemarksAt(item) &&
    button("", () => compose({ file: item.dataset.file }), { className: "bubble", title, ariaLabel: title });
  const links = [...headOf(item).querySelectorAll("a")];
  for (const link of links) link.replaceWith(make("span", { className: "dc-path" }, ...link.childNodes));
  const editor =
    links.at(-1) &&
    Object.assign(links.at(-1), {
      className: "editor",
      title: "Open in the editor",
      ariaLabel: `Open ${name} in the editor`,
    });
  item.append(make("div", { className: "controls" }, make("div", {}, editor, comment, tick)));
}

function showLabels(labels) {
  for (const [address, text] of Object.entries(labels)) {
    const item = itemsByAddress.get(address);
    if (!item.label)
      headOf(item)
        .querySelector(".dc-title")
        .after((item.label = make("span", { className: "dc-label" }, text)));
  }
}

let filterings = 0;

async function applyFilters() {
  const filtering = ++filterings;
  const query = search.value.toLowerCase();
  const holders = query && (await backend.search(query).catch((error) => tell(error.message)));
  // After a reload, the context that was opened comes back only when its card is filled.
  await Promise.all(allItems().filter((item) => query && item.openedSpans.length).map(fill));
  if (filtering !== filterings) return;
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  view.query = query;
  for (const item of allItems()) {
    const { find = "", status, category } = item.dataset;
    const isChosen = ["", status].includes(statusChoice.value) && ["", category].includes(categoryChoice.value);
    const isNamed = words.every((word) => find.includes(word));
    item.hidden = !(
      isChosen &&
      isNamed &&
      (!holders || holders.has(addressOf(item)) || item.openedText.includes(query))
    );
  }
  const isFiltered = fields.some((field) => field.value);
  for (const link of treeLinks()) link.hidden = itemOfLink(link).hidden;
  for (const folder of document.querySelectorAll("#tree details")) {
    folder.hidden = !folder.querySelector("a:not([hidden])");
    if (isFiltered) folder.open = true;
  }
  const commits = new Set(shownItems().map((item) => item.dataset.commit));
  for (const message of document.querySelectorAll(".message")) message.hidden = !commits.has(message.dataset.commit);
  byId("shown").textContent = isFiltered ? `${shownItems().length} of ${allItems().length} shown` : "";
  refreshOpenCards();
}

function clearFilters() {
  for (const field of fields) field.value = "";
  return applyFilters();
}

let filtered = Promise.resolve();
for (const field of fields) field.addEventListener("input", () => (filtered = applyFilters()));

function showViewed() {
  const items = allItems();
  const isViewed = (item) => viewed.has(item.dataset.identity);
  for (const item of items) item.querySelector(".viewed").checked = isViewed(item);
  for (const link of treeLinks()) link.classList.toggle("seen", isViewed(itemOfLink(link)));
  const done = items.filter(isViewed).length;
  Object.assign(byId("progress").firstElementChild, { max: items.length || 1, value: done });
  byId("progress").lastElementChild.textContent = `${done} of ${items.length} viewed`;
}

// Closing a long card from far down in it would leave the reader many files further on.
function stayAtTopOf(item) {
  if (item.getBoundingClientRect().top < barHeight()) bringIntoView(item, "start");
}

function toggleViewed(item) {
  const { identity } = item.dataset;
  if (!viewed.delete(identity)) viewed.add(identity);
  const others = (recall("viewed") ?? []).filter((other) => other !== identity);
  keep("viewed", [...others, ...(viewed.has(identity) ? [identity] : [])].slice(-50_000));
  if (viewed.has(identity)) {
    stayAtTopOf(item);
    cardIn(item).open = false;
  }
  showViewed();
}

document.addEventListener("click", ({ target }) => {
  const item = target.closest(".dc-card > summary")?.closest(".item");
  if (item) stayAtTopOf(item);
});

function setSplit(split) {
  const place = currentPlace();
  view.split = split;
  byId("split").ariaPressed = split;
  keep("split", split);
  refreshOpenCards();
  if (place.address) returnTo(place);
}

// On a narrow screen the tree is a sheet that covers the cards.
const showFiles = (isShown) => (byId("files").ariaExpanded = isShown);

byId("files").onclick = () => showFiles(byId("files").ariaExpanded !== "true");
byId("split").onclick = () => setSplit(!view.split);
byId("expand").onclick = () => shownItems().forEach((item) => (cardIn(item).open = true));
byId("collapse").onclick = () => shownItems().forEach((item) => (cardIn(item).open = false));
