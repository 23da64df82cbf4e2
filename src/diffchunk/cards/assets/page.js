const filter = document.getElementById("filter");
const items = [...document.querySelectorAll(".item")];
const links = [...document.querySelectorAll("#tree a")];
const folders = [...document.querySelectorAll("#tree details")];

// On a large page a card's body is kept as text until it is wanted.
function fill(card) {
  const stored = card.querySelector(":scope > .dc-body > script");
  if (stored) stored.parentElement.innerHTML = stored.textContent;
}

// "Expand all" may open thousands of cards, so each is filled as it comes into view.
const nearby = new IntersectionObserver(
  (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => fill(entry.target)),
  { rootMargin: "600px" },
);
document.addEventListener(
  "toggle",
  ({ target }) => target.matches(".dc-card") && (target.open ? nearby.observe(target) : nearby.unobserve(target)),
  true,
);
document.addEventListener("click", ({ target }) => {
  const summary = target.closest(".dc-card > summary");
  if (!summary) return;
  const card = summary.parentElement;
  fill(card);
  // Closing a long card by its sticky head would leave the reader far below it.
  if (!target.closest("a") && card.getBoundingClientRect().top < 0) card.scrollIntoView();
});

const cardOf = (link) => document.getElementById(link.hash.slice(1));

function reveal(card) {
  if (!card?.matches(".dc-card")) return;
  fill(card);
  card.open = true;
  card.scrollIntoView();
  card.querySelector("summary").focus({ preventScroll: true });
}

document.getElementById("tree").addEventListener("click", (event) => {
  if (!event.target.hash) return;
  event.preventDefault();
  history.replaceState(null, "", event.target.hash);
  reveal(cardOf(event.target));
});

filter.addEventListener("input", () => {
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const item of items) item.hidden = !words.every((word) => item.dataset.find.includes(word));
  for (const link of links) link.hidden = cardOf(link).parentElement.hidden;
  for (const folder of folders) {
    folder.hidden = !folder.querySelector("a:not([hidden])");
    if (words.length) folder.open = true;
  }
  const shown = items.filter((item) => !item.hidden).length;
  document.getElementById("shown").textContent = words.length ? `· ${shown} of ${items.length} shown` : "";
});

filter.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  items.find((item) => !item.hidden)?.querySelector("summary").focus();
});

for (const [id, open] of [["expand", true], ["collapse", false]]) {
  document.getElementById(id).addEventListener("click", () => {
    for (const item of items) if (!item.hidden) item.querySelector(".dc-card").open = open;
  });
}

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === filter) return;
  event.preventDefault();
  filter.focus();
});

reveal(cardOf(location));
