// Findings as threads: the list on top, and each thread under its lines. cards/threads.py says what a thread holds.
const PERSON = "person";
let threads = [];
const threadElements = new Map(); // By id. An element is made anew only when its thread has changed.

const isOpen = (thread) => thread.state === "open";
const threadsIn = (item) => threads.filter((thread) => thread.file === addressOf(item));
const formsIn = (item) => [...forms.values()].filter((form) => form.draft.file === addressOf(item));
const takesRemarksAt = (item) => takesRemarks && addressOf(item) === item.dataset.file;

// Text between backticks is set as code. Nothing else in a comment is markup.
function prose(text) {
  const pieces = text.split(/`([^`\n]+)`/).map((piece, at) => (at % 2 ? make("code", {}, piece) : piece));
  return make("p", { className: "prose" }, ...pieces);
}

function codeBlock(title, ...kindsAndLines) {
  const rows = kindsAndLines.flatMap(([className, lines]) =>
    lines.map((line) => make("div", { className }, make("code", {}, line))),
  );
  return make(
    "figure",
    {},
    make("figcaption", {}, title),
    rows.length > 0 && make("div", { className: "dc-lines" }, ...rows),
  );
}

// A suggestion stands against the lines that it was written for, which may have changed since.
function suggestionBlock({ suggestion, quote, suggestedFor = quote, suggestionIsStale, isOutdated }) {
  const lines = suggestion ? suggestion.replace(/\n$/, "").split("\n") : [];
  const isApplied = !isOutdated && lines.length > 0 && lines.join("\n") === quote.join("\n");
  const remark = isApplied ? ", applied" : suggestionIsStale ? ", for the lines as they were" : "";
  return codeBlock(`Suggested edit${remark}`, ["dc-del", suggestedFor], ["dc-add", lines]);
}

// The lines may be as they were while the code round them has changed.
function earlierCodeBlock({ before, quote, isOutdated, isDeleted }) {
  const differs = before?.length > 0 && !isOutdated && before.join("\n") !== quote.join("\n");
  return differs && codeBlock(isDeleted ? "These lines were deleted" : "The code as it was", ["dc-same", before]);
}

const authorName = (author) => make("b", {}, author === PERSON ? "You" : author);
const badge = (text, className = "") => make("span", { className: `dc-badge ${className}` }, text);
const stateBadge = (thread) =>
  isOpen(thread) ? badge(thread.severity, "tone") : badge(thread.state === "fixed" ? "resolved" : thread.state, "tone");

function drawThread(thread, isAtRows) {
  const { suggestion, quote, before } = thread;
  const head = make(
    "summary",
    {},
    authorName(thread.author),
    stateBadge(thread),
    thread.isOutdated && badge("outdated"),
    before && isOpen(thread) && badge(thread.isDeleted ? "code deleted" : "code changed", "dc-risk"),
    make(
      "span",
      { className: "where" },
      isAtRows
        ? `${thread.side === "old" ? "old " : ""}line${thread.last > thread.first ? "s" : ""} ${linesText(thread)}`
        : thread.place,
    ),
    !isOpen(thread) && make("span", { className: "gist" }, thread.text),
  );
  const element = make(
    "details",
    { className: `thread ${isOpen(thread) ? thread.severity : "closed"}`, open: isOpen(thread) },
    head,
    !isAtRows &&
      quote.length > 0 &&
      codeBlock(thread.isOutdated ? "The code as it was" : "The code", ["dc-same", quote]),
    prose(thread.text),
    suggestion === null ? earlierCodeBlock(thread) : suggestionBlock(thread),
    ...thread.replies.map((reply) => make("div", { className: "reply" }, authorName(reply.author), prose(reply.text))),
    make("div", { className: "actions" }, ...actionsOf(thread)),
  );
  return Object.assign(element, { threadId: thread.id, drawnFrom: JSON.stringify([thread, isAtRows]) });
}

function actionsOf(thread) {
  const act = (text, change) =>
    button(text, async () => {
      try {
        focusThread((await change()) ?? thread.id);
      } catch (error) {
        tell(error.message);
      }
    });
  const setState = (text, state) => act(text, () => backend.update(thread.id, { state }));
  if (!thread.isRecorded) {
    const lines = thread.hasRows ? { side: thread.side, first: thread.first, last: thread.last } : {};
    const { file, text, severity, check } = thread;
    return [act("Add to my remarks", () => backend.add({ file, ...lines, text, severity, check, suggestion: null }))];
  }
  return [
    button(isOpen(thread) ? "Reply" : "Reply and reopen", () => compose({ thread: thread.id })),
    ...(isOpen(thread)
      ? [setState("Resolve", "fixed"), setState("Dismiss", "dismissed")]
      : [setState("Reopen", "open")]),
  ];
}

function elementOf(thread, isAtRows) {
  if (threadElements.get(thread.id)?.drawnFrom !== JSON.stringify([thread, isAtRows])) {
    threadElements.set(thread.id, drawThread(thread, isAtRows));
  }
  const element = threadElements.get(thread.id);
  const form = forms.get(draftKey({ thread: thread.id }));
  element.querySelector(":scope > .actions").hidden = Boolean(form);
  if (form && form.parentElement !== element) {
    element.append(form);
    element.open = true;
  }
  return element;
}

const focusThread = (id) => threadElements.get(id)?.firstElementChild.focus({ preventScroll: true });

// Threads and forms stand under their last line, with the code round them. Those with no line stand on top of the card.
async function placeRemarks(item) {
  if (!threadsIn(item).length && !formsIn(item).length && !item.top) return;
  const drafts = formsIn(item).map((form) => form.draft);
  for (const span of [
    ...threadsIn(item).filter((thread) => thread.hasRows),
    ...drafts.filter((draft) => draft.first),
  ]) {
    await showWithSurroundings(item, span);
  }
  for (const row of rowsIn(item)) {
    row.notes = [];
    row.classList.remove("remarked");
  }
  const onTop = [];
  function put(span, hasRows, isMarked, element) {
    const rows = hasRows ? rowsAt(item, span) : [];
    for (const row of isMarked ? rows : []) row.classList.add("remarked");
    (rows.at(-1)?.notes ?? onTop).push(element(rows.length > 0));
  }
  for (const thread of threadsIn(item))
    put(thread, thread.hasRows, isOpen(thread), (isAtRows) => elementOf(thread, isAtRows));
  for (const form of formsIn(item)) put(form.draft, form.draft.first, true, () => form);
  item.top ??= make("div");
  if (!item.top.isConnected) bodyOf(item).prepend(item.top);
  setChildren(item.top, onTop);
  tablesIn(item).forEach(lay);
}

function placeGeneralRemarks() {
  const cardless = threads.filter((thread) => !itemsByAddress.has(thread.file));
  const ownForms = [...forms.values()].filter(({ draft }) =>
    draft.thread ? !threads.some((thread) => thread.id === draft.thread) : !itemsByAddress.has(draft.file),
  );
  setChildren(byId("general"), [...cardless.map((thread) => elementOf(thread, false)), ...ownForms]);
}

function placeAllRemarks() {
  placeGeneralRemarks();
  return Promise.all(
    allItems()
      .filter((item) => item.matches(".filled"))
      .map(placeRemarks),
  );
}

function showThreads(newThreads) {
  threads = newThreads;
  listThreads();
  byId("hint").hidden = threads.some((thread) => thread.author === PERSON);
  const counts = Map.groupBy(threads.filter(isOpen), (thread) => thread.file);
  for (const item of allItems()) {
    const number = counts.get(addressOf(item))?.length;
    item.badge?.remove();
    if (number)
      headOf(item)
        .querySelector(".dc-title")
        .after((item.badge = badge(count(number, "finding"), "dc-risk")));
  }
  for (const link of treeLinks()) link.dataset.findings = counts.get(link.getAttribute("href").slice(1))?.length ?? "";
  return placeAllRemarks();
}

function listThreads() {
  const open = threads.filter(isOpen);
  const rows = [...open, ...threads.filter((thread) => !isOpen(thread))].map((thread) => {
    const answer = thread.replies.at(-1);
    const link = make(
      "a",
      { href: `#:finding${thread.id}`, className: isOpen(thread) ? thread.severity : "closed" },
      stateBadge(thread),
      make("span", { className: "where" }, thread.place),
      make("span", { className: "gist" }, thread.text.replaceAll("`", "")),
      answer && make("span", { className: "answer" }, `${answer.author === PERSON ? "you" : answer.author} replied`),
    );
    return make("li", {}, link);
  });
  const closed = threads.length - open.length;
  byId("findings").hidden = !threads.length;
  byId("findings").firstElementChild.textContent =
    count(open.length, "open finding") + (closed ? `, ${closed} closed` : "");
  byId("findings").lastElementChild.replaceChildren(...rows);
}

async function goToThread(id) {
  const thread = threads.find((it) => it.id === id);
  if (!thread) return;
  if (itemsByAddress.has(thread.file)) await reveal(itemsByAddress.get(thread.file));
  const element = threadElements.get(id);
  if (!element) return;
  element.open = true;
  pointAt(element);
  focusThread(id);
  bringIntoView(element, "center");
}

// It goes through the open threads in the order of the page, and round again at the end.
function stepToThread(step) {
  const order = new Map(allItems().map((item, at) => [addressOf(item), at]));
  const position = (thread) => order.get(thread.file) ?? -1;
  const focused = document.activeElement.closest(".thread")?.threadId;
  const ids = threads
    .filter((thread) => (isOpen(thread) || thread.id === focused) && !itemsByAddress.get(thread.file)?.hidden)
    .sort((one, other) => position(one) - position(other) || (one.hasRows && one.last) - (other.hasRows && other.last))
    .map((thread) => thread.id);
  const at = ids.findIndex((id) => id === (focused ?? location.hash.slice("#:finding".length)));
  if (ids.length) moveTo(`#:finding${ids.at(at < 0 ? Math.min(step, 0) : (at + step) % ids.length)}`);
}
