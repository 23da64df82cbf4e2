// The live page: a server gives its cards, and a review record keeps its remarks. live/app.py answers these requests.
const POLL_MILLISECONDS = 1000;
const GONE = "The page's server has stopped. Saved remarks are in the record, and drafts stay in this browser.";

async function ask(name, query = {}, body = undefined) {
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`${name}?${new URLSearchParams(query)}`, post).catch(() => null);
  // A server that was started anew at this port has another secret.
  if (!response || response.status === 403) throw new Error(GONE);
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

let knownVersion = "";
let refreshing = Promise.resolve();
let waitingFor = null; // This is the work that the server is still doing for the page.
let isSent = false;

// Updates take turns, so that an older answer never follows a newer one. Nothing moves while the person is typing.
function refresh({ isOwnChange = false } = {}) {
  const work = async () => {
    const state = await ask("state", { known: knownVersion });
    if (state.version === knownVersion) return;
    if (!isOwnChange && isTyping()) return tell("The review has news. They appear when you finish this comment.");
    await show(state);
    knownVersion = state.version;
  };
  return (refreshing = refreshing.then(work, work));
}

async function show(state) {
  // As in the one-file page, an unchanged file with an open finding follows the changed ones that have one.
  const withFindings = new Set(state.threads.filter(isOpen).map((thread) => thread.file));
  const firstOfTheRest = allItems().find((item) => !withFindings.has(addressOf(item))) ?? null;
  for (const { html, address, path, isUrgent } of state.unchanged.filter((it) => !itemsByAddress.has(it.address))) {
    const item = make("template", { innerHTML: html }).content.firstElementChild;
    byId("items").insertBefore(item, isUrgent ? firstOfTheRest : null);
    byId("tree").append(make("a", { href: `#${address}` }, path));
    adopt(item);
  }
  if (state.waiting !== waitingFor) {
    waitingFor = state.waiting;
    byId("panels").innerHTML = state.panels;
    if (waitingFor) byId("panels").append(make("p", { className: "panel waiting" }, waitingFor));
    showLabels(state.labels);
  }
  Object.assign(byId("next-round"), { hidden: !state.next, textContent: state.next });
  showViewed();
  await showThreads(state.threads);
}

const earlyBodies = new Map(); // This has the HTML of each card that came before the folds were worked out.

async function cardBody(item) {
  const isEarly = waitingFor !== "";
  const html = await ask("card", { address: addressOf(item) });
  if (isEarly) earlyBodies.set(item, html);
  else earlyBodies.delete(item);
  return html;
}

function isInUse(item) {
  const body = bodyOf(item);
  const hasSelectedText = !getSelection().isCollapsed && getSelection().containsNode(body, true);
  return isTyping() || hasSelectedText || Boolean(body.querySelector(":focus, .dc-target"));
}

// The early cards get their folds. The lines on the screen stay as they are, and a card that is in use waits.
async function foldEarlyCards() {
  for (const [item, early] of waitingFor === "" ? [...earlyBodies] : []) {
    if (isInUse(item)) continue;
    await item.filling;
    const html = await cardBody(item);
    if (html === early) continue;
    if (isInUse(item)) {
      earlyBodies.set(item, early);
      continue;
    }
    const place = currentPlace();
    const onScreen = cardIn(item).open ? rowsIn(item).filter(isOnScreen).map(spanOf).filter(Boolean) : [];
    await setBody(item, html, [...item.openedSpans, ...onScreen]);
    if (place.address) scrollToPlace(place);
  }
}

async function poll() {
  try {
    await refresh();
    await foldEarlyCards();
    if (byId("notice").textContent === GONE) tell("");
  } catch (error) {
    tell(isSent && error.message === GONE ? "Sent. This round is over, and you can close the page." : error.message, {
      stays: true,
    });
  }
  setTimeout(poll, POLL_MILLISECONDS);
}

// Once the server has answered, the change is saved, whatever becomes of the update that follows.
async function change(name, body) {
  const { id } = await ask(name, {}, body);
  await refresh({ isOwnChange: true }).catch((error) => tell(error.message));
  return id;
}

const backend = {
  name: data.firstRound,
  savedText: "Saved.",
  versionOf: ({ side }) => (side === "old" ? location.pathname.split("/").at(-2) : data.review),
  connect: poll,
  body: cardBody,
  lines: (item, first, last) => ask("lines", { address: addressOf(item), first, last }),
  search: async (query) => new Set(await ask("search", { query })),
  add: ({ file, ...remark }) => change("add", { path: decodeURIComponent(file), ...remark }),
  update: (id, update) => change("update", { id, ...update }),
};

// A double click sends once, or its second half would end the agent's next wait.
byId("send").onclick = async ({ detail: clicks }) => {
  if (clicks > 1) return;
  if (hasDrafts()) return showFirstDraft();
  try {
    const { open, isHeard, review } = await ask("send", {}, {});
    isSent = isHeard;
    let sent = open ? `Sent ${count(open, "open finding")}.` : "Sent, with no open findings.";
    if (threads.some((thread) => !thread.isRecorded)) sent += " Those of the checks go only if you add them.";
    tell(isHeard ? sent : `${sent} No agent is waiting just now: ask yours to read the review ${review}.`);
  } catch (error) {
    tell(`Not sent. ${error.message}`);
  }
};

// A saved remark follows its lines into the next round, and a draft can't.
byId("next-round").onclick = async () => {
  if (hasDrafts()) return showFirstDraft();
  byId("next-round").disabled = true;
  try {
    location.assign(`../${(await ask("next", {}, {})).review}/`);
  } catch (error) {
    tell(error.message);
  }
  byId("next-round").disabled = false;
};

if (data.otherView)
  byId("shown").before(make("a", { href: `../${data.otherView.name}/`, className: "dc-place" }, data.otherView.text));

start();
