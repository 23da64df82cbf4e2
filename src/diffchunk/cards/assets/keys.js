// The keyboard.

// This is the card that has the focus if it can be seen, or else the first that can.
function currentItem() {
  const focused = document.activeElement.closest(".item");
  return focused && isOnScreen(focused) ? focused : shownItems().find(isOnScreen);
}

function stepToFile(step) {
  const shown = shownItems();
  // A card that was just gone to may still be on its way into view.
  const current =
    shown.find((item) => location.hash === `#${addressOf(item)}` && item.filling && !item.matches(".filled")) ??
    currentItem() ??
    shown[0];
  const hasBegun = current?.contains(document.activeElement) || current?.getBoundingClientRect().top < barHeight();
  const next = shown[shown.indexOf(current) + (hasBegun ? step : 0)];
  if (next) moveTo(`#${addressOf(next)}`);
}

function tickCurrent() {
  const item = currentItem();
  if (!item) return;
  headOf(item).focus({ preventScroll: true });
  toggleViewed(item);
}

// From a card's head, the arrow down goes into its lines. With Shift, the arrows select a span on one side.
function stepToLine(from, step, extend) {
  const item = from.closest(".item");
  const rows = shownLinesIn(item);
  const extending = extend && selection?.item === item && rows.includes(from);
  const onward = step > 0 ? rows.slice(rows.indexOf(from) + 1) : rows.slice(0, rows.indexOf(from)).reverse();
  const row = onward.find((it) => !extending || numberOf(it, selection.side));
  if (!row) return step < 0 && headOf(item).focus();
  if (extending) extendSelection(row, item);
  else selectRow(item, row);
  focusRow(row);
  row.scrollIntoView({ block: "nearest" });
}

function commentHere(target) {
  const thread = threads.find((it) => it.id === target.closest(".thread")?.threadId);
  const item = target.closest(".item");
  const { row } = lineAt(target);
  if (thread?.isRecorded) return compose({ thread: thread.id });
  if (row && !row.matches(".dc-target")) selectRow(item, row);
  if (row) return composeAtSelection();
  compose({ file: item && takesRemarksAt(item) ? item.dataset.file : "" });
}

// It goes to the next or the last hit of the search, through the cards that have one, and round again at the end.
async function stepToHit(step) {
  await filtered;
  const last = document.querySelector(".dc-hit.dc-target");
  const shown = shownItems();
  const begin = Math.max(0, shown.indexOf(last?.closest(".item")));
  for (let tried = 0; view.query && shown.length && tried <= shown.length; tried++) {
    const item = shown.at((begin + tried * step) % shown.length);
    await fill(item);
    const rows = rowsIn(item).filter((row) => row.matches(".dc-hit"));
    const row = !tried && rows.includes(last) ? rows[rows.indexOf(last) + step] : rows.at(step > 0 ? 0 : -1);
    if (!row) continue;
    cardIn(item).open = true;
    pointAt(row);
    return bringIntoView(row, "center");
  }
}

function focusField(field) {
  showFiles(true);
  field.focus();
}

function leaveField() {
  showFiles(false);
  const hit = document.querySelector(".dc-hit.dc-target");
  if (hit) focusRow(hit);
  else byId("cards").focus({ preventScroll: true });
}

const keys = {
  "/": () => focusField(filter),
  f: () => focusField(search),
  j: () => stepToFile(1),
  k: () => stepToFile(-1),
  n: () => stepToThread(1),
  p: () => stepToThread(-1),
  v: tickCurrent,
  s: () => setSplit(!view.split),
  ...(takesRemarks && { c: commentHere, C: () => compose({ file: "" }) }),
};

function keyAction({ key, target, shiftKey, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey || altKey || target.closest(".composer, dialog")) return null;
  if (fields.includes(target)) {
    if (key === "Escape") return leaveField;
    if (key !== "Enter") return null;
    if (target === search) return () => stepToHit(shiftKey ? -1 : 1);
    return () => filtered.then(() => shownItems()[0] && headOf(shownItems()[0]).focus());
  }
  const step = { ArrowDown: 1, ArrowUp: -1 }[key];
  const entersLines =
    step > 0 && target.matches(".dc-card[open] > summary") && shownLinesIn(target.closest(".item")).length > 0;
  return step && (entersLines || lineAt(target).row) ? () => stepToLine(target, step, shiftKey) : keys[key];
}

document.addEventListener("keydown", (event) => {
  const action = keyAction(event);
  if (!action) return;
  event.preventDefault();
  action(event.target);
});
