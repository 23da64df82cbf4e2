// The forms in which a person writes. A draft is about a thread, or about a file, its lines, or the whole change.
const forms = new Map(); // By the key of their draft.
const draftKey = ({ thread, file = "", side, first, last }) =>
  JSON.stringify(thread ? [thread] : [file, side, first, last]);
const isBlank = (draft) => !draft.text.trim() && draft.suggestion === null;
const isTyping = () => Boolean(document.activeElement.closest(".composer"));
const hasDrafts = () => [...forms.values()].some((form) => !isBlank(form.draft));
const keptDrafts = () => recall(`drafts ${backend.name}`) ?? [];

// Other tabs keep their drafts in the same list, so only the entry of this draft is touched.
function keepDraft(draft, { isWanted = !isBlank(draft) } = {}) {
  const others = keptDrafts().filter((other) => other.id !== draft.id);
  keep(`drafts ${backend.name}`, isWanted ? [...others, draft] : others);
}

// A draft on lines that have changed since is kept as a draft on their file.
function restoreDrafts() {
  for (let draft of keptDrafts()) {
    if (draft.first && draft.version !== backend.versionOf(draft)) {
      const text = [`On what was line ${linesText(draft)}: ${draft.text}`, draft.suggestion].filter(Boolean).join("\n");
      draft = { id: draft.id, file: draft.file, severity: draft.severity, text, suggestion: null };
    }
    const earlier = forms.get(draftKey(draft))?.draft;
    if (earlier) {
      draft.text = `${earlier.text}\n\n${draft.text}`;
      draft.suggestion ??= earlier.suggestion;
      keepDraft(earlier, { isWanted: false });
      keepDraft(draft);
    }
    forms.set(draftKey(draft), drawForm(draft));
    if (itemsByAddress.has(draft.file)) cardIn(itemsByAddress.get(draft.file)).open = true;
  }
}

// It opens the form for a place, and closes any other that is still blank.
async function compose(place) {
  for (const [key, form] of forms) if (isBlank(form.draft)) drop(key);
  const draft = {
    id: newId(),
    file: place.thread ? undefined : "",
    ...place,
    version: backend.versionOf(place),
    text: "",
    severity: "warning",
    suggestion: null,
  };
  if (!forms.has(draftKey(draft))) forms.set(draftKey(draft), drawForm(draft));
  const form = forms.get(draftKey(draft));
  if (itemsByAddress.has(place.file)) await reveal(itemsByAddress.get(place.file));
  await placeAllRemarks();
  form.querySelector("textarea").focus({ preventScroll: true });
  form.scrollIntoView({ block: "nearest" });
}

function drop(key) {
  const form = forms.get(key);
  if (!form) return;
  form.remove();
  forms.delete(key);
  keepDraft(form.draft, { isWanted: false });
}

// The focus goes back to what the form was about, so that the keys go on from there.
async function close(draft, threadId = draft.thread) {
  drop(draftKey(draft));
  await placeAllRemarks();
  const item = itemsByAddress.get(draft.file);
  if (threadId) {
    pointAt();
    focusThread(threadId);
  } else if (item && draft.first) focusRow(rowsAt(item, draft).at(-1));
  else (item ? headOf(item) : byId("comment")).focus({ preventScroll: true });
}

function textBox(draft, field, label, className = "") {
  const box = make("textarea", {
    value: draft[field] ?? "",
    ariaLabel: label,
    className,
    rows: 2,
    spellcheck: field === "text",
  });
  box.oninput = () => {
    draft[field] = box.value;
    keepDraft(draft);
  };
  return box;
}

const codeCellsOf = (span) => rowsAt(itemsByAddress.get(span.file), span).map((row) => row.lastElementChild);

// This is the real text of some lines, with no line endings. On the screen, unseen characters are spelled out.
function linesOf(span) {
  return codeCellsOf(span).map((cell) => {
    const copy = cell.cloneNode(true);
    for (const spelled of copy.querySelectorAll("[data-code]"))
      spelled.replaceWith(String.fromCodePoint(spelled.dataset.code));
    return copy.textContent.replace(/\r$/, "");
  });
}

// A suggestion replaces all lines of its span. So lines that join the span join it too, or it would delete them.
// Lines that leave the span leave it too, unless they were edited.
function suggestionFor(span, draft) {
  const between = (first, last) => linesOf({ ...draft, first, last });
  if (draft.suggestion === linesOf(draft).join("\n")) return linesOf(span).join("\n");
  const lines = draft.suggestion ? draft.suggestion.split("\n") : [];
  for (const line of between(draft.first, Math.min(span.first - 1, draft.last))) if (lines[0] === line) lines.shift();
  for (const line of between(Math.max(span.last + 1, draft.first), draft.last).reverse())
    if (lines.at(-1) === line) lines.pop();
  const above = between(span.first, Math.min(draft.first - 1, span.last));
  return [...above, ...lines, ...between(Math.max(draft.last + 1, span.first), span.last)].join("\n");
}

function drawForm(draft) {
  const text = textBox(draft, "text", draft.thread ? "Reply" : "Comment");
  text.placeholder = draft.thread ? "Reply" : "What should change?";
  const suggestion = textBox(draft, "suggestion", "The new text of the lines", "code");
  suggestion.hidden = draft.suggestion === null;
  const suggest = button("Suggest an edit", () => {
    suggestion.hidden = !suggestion.hidden;
    suggest.ariaPressed = !suggestion.hidden;
    if (suggestion.writtenFor !== draftKey(draft) && !suggestion.hidden) suggestion.value = linesOf(draft).join("\n");
    suggestion.writtenFor = draftKey(draft);
    draft.suggestion = suggestion.hidden ? null : suggestion.value;
    keepDraft(draft);
    suggestion.focus();
  });
  suggest.ariaPressed = !suggestion.hidden;
  const severity = make(
    "select",
    { ariaLabel: "Severity" },
    ...["blocker", "warning", "note"].map((name) => new Option(name)),
  );
  severity.value = draft.severity;
  severity.onchange = () => {
    draft.severity = severity.value;
    keepDraft(draft);
  };
  const problem = make("p", { className: "problem", role: "alert" });
  const save = make("button", { className: "primary", title: "Ctrl+Enter" }, "Save");
  const form = make(
    "form",
    { className: "composer", draft, noValidate: true },
    !draft.thread && subjectOf(draft),
    text,
    suggestion,
    problem,
    make(
      "div",
      { className: "actions" },
      save,
      button("Cancel", () => close(draft)),
      !draft.thread && severity,
      draft.side === "new" && suggest,
    ),
  );
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (save.disabled) return;
    save.disabled = true;
    try {
      await close(draft, await submit(draft));
      tell(backend.savedText);
    } catch (error) {
      problem.textContent = `Not saved. ${error.message}`;
    }
    save.disabled = false;
  };
  form.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
    if (event.key !== "Escape") return;
    if (isBlank(draft)) close(draft);
    else document.activeElement.blur();
  };
  return form;
}

async function submit(draft) {
  if (isBlank(draft)) throw new Error("Write something first.");
  if (draft.thread) {
    await backend.update(draft.thread, { reply: draft.text });
    return draft.thread;
  }
  const { file, side, first, last, severity } = draft;
  const suggestion = draft.suggestion !== null && draft.suggestion !== linesOf(draft).join("\n") ? draft.suggestion : null;
  if (suggestion === null && !draft.text.trim()) throw new Error("Change the lines, or write something.");
  const text = draft.text.trim() || titleOfSuggestion(file);
  return backend.add({ file, side, first, last, severity, suggestion, text });
}

// A record keeps the same words at the same place once, so each suggestion without words gets its own.
function titleOfSuggestion(file) {
  const taken = new Set(threads.filter((thread) => thread.file === file).map((thread) => thread.text));
  let title = "Suggested edit";
  for (let number = 2; taken.has(title); number++) title = `Suggested edit ${number}`;
  return title;
}

// The span can be changed by its numbers, which is the way to make one on a touch screen.
function subjectOf(draft) {
  const subject = (...children) => make("p", { className: "subject" }, ...children);
  if (!draft.first)
    return subject(draft.file ? `On the file ${decodeURIComponent(draft.file)}` : "On the whole change");
  const [first, last] = ["first", "last"].map((end) =>
    make("input", {
      type: "number",
      min: 1,
      value: draft[end],
      ariaLabel: `${end === "first" ? "First" : "Last"} line`,
    }),
  );
  first.onchange = last.onchange = async ({ target }) => {
    const [item, numbers] = [itemsByAddress.get(draft.file), [first, last].map((box) => Number(box.value))];
    const span = { ...draft, first: Math.min(...numbers), last: Math.max(...numbers) };
    if (numbers.every(Number.isInteger) && span.first > 0) await showWithSurroundings(item, span);
    if (rowsAt(item, span).length === span.last - span.first + 1 && !forms.has(draftKey(span))) {
      const form = forms.get(draftKey(draft));
      const focused = form.contains(document.activeElement) ? document.activeElement : target;
      if (draft.suggestion !== null) form.querySelector(".code").value = draft.suggestion = suggestionFor(span, draft);
      forms.delete(draftKey(draft));
      forms.set(draftKey(Object.assign(draft, { first: span.first, last: span.last })), form);
      keepDraft(draft);
      await placeRemarks(item);
      select(item, draft.side, draft.first, draft.last);
      focused.focus();
    }
    [first.value, last.value] = [draft.first, draft.last];
  };
  return subject(draft.side === "old" ? "On old lines " : "On lines ", first, " to ", last);
}

function composeAtSelection() {
  const { item, side, first, last } = selection;
  if (takesRemarksAt(item)) compose({ file: item.dataset.file, side, first, last });
}

// A press on a line's number selects the line. A drag, or a second press with Shift, selects a span.
function lineAt(target) {
  const cell = target.closest?.(".dc-body > .dc-lines > div");
  const row = cell?.original ?? cell;
  return row && spanOf(row) ? { row, item: cell.closest(".item") } : {};
}

function extendSelection(row, item) {
  const number = selection?.item === item && numberOf(row, selection.side);
  if (number) select(item, selection.side, selection.from, number);
  return Boolean(number);
}

let isDragging = false;

document.addEventListener("mousedown", (event) => {
  const { row, item } = event.target.matches("i") && event.button === 0 ? lineAt(event.target) : {};
  if (!row) return;
  event.preventDefault();
  isDragging = true;
  if (event.shiftKey && extendSelection(row, item)) return;
  if (event.target.closest(".dc-left")) select(item, "old", numberOf(row, "old"), numberOf(row, "old"));
  else selectRow(item, row);
});

document.addEventListener("mouseover", ({ target }) => {
  const { row, item } = isDragging ? lineAt(target) : {};
  if (row) extendSelection(row, item);
});

document.addEventListener("mouseup", () => {
  if (!isDragging) return;
  isDragging = false;
  showSelectionInAddress();
  composeAtSelection();
});

byId("comment").onclick = () => compose({ file: "" });

// Remarks are not passed on while one of them is unsaved.
async function showFirstDraft() {
  const { thread, file, side, first, last } = [...forms.values()].find((form) => !isBlank(form.draft)).draft;
  tell("Save or cancel this draft first.");
  if (thread) await goToThread(thread);
  await compose(thread ? { thread } : { file, side, first, last });
}
