// The page as one file: its cards are packed inside it, and the browser keeps its remarks.

function unpack(script) {
  const bytes = Uint8Array.from(atob(script.textContent), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
}

// A body that is not packed is noted as it is at first, before any of its rows are folded away.
function storedBody(item) {
  return (item.storedBody ??= bodyOf(item).querySelector(":scope > script") ?? bodyOf(item).innerHTML);
}

// This is the text of all lines that came with a card, filled or not.
async function searchedText(item) {
  const stored = storedBody(item);
  const html = typeof stored === "string" ? stored : await unpack(stored);
  const entities = { amp: "&", lt: "<", gt: ">", quot: '"', "#x27": "'", nbsp: "\u00a0" };
  const text = html.replace(/<i>\d*<\/i>|<(\/code)?[^>]*>/g, (_, isEnd) => (isEnd ? "\n" : ""));
  return text.replace(/&([#\w]+);/g, (whole, name) => entities[name] ?? whole).toLowerCase();
}

// The browser keeps the threads that were begun here, and for any thread its new replies and its state.
const pageName = `${location.pathname} ${document.title} ${data.origin}`;
const keptRemarks = () => recall(`remarks ${pageName}`) ?? { added: [], changes: {} };

function saveRemarks(remarks) {
  if (!keep(`remarks ${pageName}`, remarks))
    throw new Error("This browser lets the page keep nothing. `diffchunk open` keeps remarks on disk.");
  return showKeptRemarks();
}

// If the page was written anew and a file has changed, the remarks on its lines are outdated.
function showKeptRemarks() {
  const { added, changes } = keptRemarks();
  const own = added.map((thread) =>
    thread.first && thread.version !== backend.versionOf(thread)
      ? { ...thread, hasRows: false, isOutdated: true }
      : thread,
  );
  const isTakenOver = (thread) =>
    !thread.isRecorded &&
    own.some((it) => it.file === thread.file && it.text === thread.text && it.first === thread.first);
  const all = [...(data.threads ?? []).filter((thread) => !isTakenOver(thread)), ...own];
  return showThreads(
    all.map((thread) => {
      const { state = thread.state, replies = [] } = changes[thread.id] ?? {};
      return { ...thread, state, replies: [...thread.replies, ...replies] };
    }),
  );
}

const backend = {
  name: pageName,
  savedText: "Saved in this browser.",
  versionOf: ({ file }) => data.versions?.[file],

  async connect() {
    showLabels(data.labels ?? {});
    addEventListener("storage", () => isTyping() || showKeptRemarks());
    await showKeptRemarks();
  },

  async body(item) {
    const stored = storedBody(item);
    return typeof stored === "string" ? null : unpack(stored);
  },

  async lines(item, first, last) {
    item.wholeFile ??= unpack(item.querySelector(":scope > script")).then((text) => text.split("\n"));
    return (await item.wholeFile).slice(first - 1, last);
  },

  async search(query) {
    const holders = new Set();
    for (const item of allItems()) {
      if ((await (item.searchedText ??= searchedText(item))).includes(query)) holders.add(addressOf(item));
    }
    return holders;
  },

  async add(remark) {
    const { file, side = "new", first = null, last = null } = remark;
    const lines = first ? `:${linesText(remark)}${side === "old" ? ` (${data.oldSide})` : ""}` : "";
    const thread = {
      ...remark,
      ...{
        side,
        first,
        last,
        hasRows: Boolean(first),
        version: backend.versionOf(remark),
        quote: first ? codeCellsOf(remark).map((cell) => cell.textContent) : [],
      },
      ...{ id: newId(), isRecorded: true, author: PERSON, state: "open", replies: [] },
      place: file ? decodeURIComponent(file) + lines : "the whole change",
    };
    const remarks = keptRemarks();
    remarks.added.push(thread);
    await saveRemarks(remarks);
    return thread.id;
  },

  async update(id, { state, reply }) {
    const remarks = keptRemarks();
    const change = (remarks.changes[id] ??= { replies: [] });
    change.state = state ?? "open"; // A reply reopens its thread, since only the open ones are copied.
    if (reply) change.replies.push({ author: PERSON, text: reply });
    await saveRemarks(remarks);
  },
};

function textForAgent(open) {
  const entries = open.map((thread) => {
    const suggestion = thread.suggestion ? thread.suggestion.split("\n").map((line) => `+ ${line}`) : [];
    return [
      `${thread.place} (${thread.severity}${thread.isOutdated ? ", on an earlier version of these lines" : ""})`,
      ...thread.quote.map((line) => `> ${line}`),
      thread.text,
      ...(thread.suggestion === null
        ? []
        : [suggestion.length ? "Replace these lines with:" : "Delete these lines.", ...suggestion]),
      ...thread.replies.map((reply) => `Reply from ${reply.author}: ${reply.text}`),
    ].join("\n");
  });
  return `${count(open.length, "open finding")} on ${document.querySelector("h1").textContent}:\n\n${entries.join("\n\n")}\n`;
}

// Where the browser refuses the clipboard, the text is shown to be copied by hand.
byId("send").onclick = async () => {
  const open = threads.filter((thread) => isOpen(thread) && thread.isRecorded);
  if (hasDrafts()) return showFirstDraft();
  if (!open.length) return tell("There are no open remarks. Click a line's number to write one.");
  const text = textForAgent(open);
  try {
    await navigator.clipboard.writeText(text);
    tell(`Copied ${count(open.length, "finding")}.`);
  } catch {
    const box = make("textarea", { value: text, readOnly: true, className: "code", ariaLabel: "The remarks" });
    const dialog = make(
      "dialog",
      { ariaLabel: "Copy for agent", onclose: () => dialog.remove() },
      make("p", {}, "Copy this for your agent."),
      box,
    );
    dialog.append(button("Close", () => dialog.close()));
    document.body.append(dialog);
    dialog.showModal();
    box.select();
  }
};

start();
