// What the other scripts share. They are joined into one, which ends with offline.js or live.js.
// That last script defines `backend`, which gives cards and keeps remarks, and it calls `start`.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const takesRemarks = document.documentElement.dataset.mode !== "reading";
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const newId = () => Math.random().toString(36).slice(2);

// A child that is a string becomes text, never markup. One that is false or empty is left out.
function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

const button = (text, onclick, properties = {}) => make("button", { type: "button", onclick, ...properties }, text);

// Children that stay are not touched, so they keep the focus and the selection.
function setChildren(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

// A browser may refuse storage. The page then works, and forgets.
function recall(key, storage = "localStorage") {
  try {
    return JSON.parse(window[storage].getItem(`diffchunk ${key}`));
  } catch {
    return null;
  }
}

// It returns whether the value was kept.
function keep(key, value, storage = "localStorage") {
  try {
    window[storage].setItem(`diffchunk ${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

let noticeTimer;
function tell(text, { stays = false } = {}) {
  clearTimeout(noticeTimer);
  if (byId("notice").textContent !== text) byId("notice").textContent = text;
  if (!stays) noticeTimer = setTimeout(() => (byId("notice").textContent = ""), 6000);
}

// An item is one card, with what the page knows about it.
const allItems = () => [...byId("items").querySelectorAll(":scope > .item")];
const shownItems = () => allItems().filter((item) => !item.hidden);
const itemsByAddress = new Map();
const cardIn = (item) => item.firstElementChild;
const headOf = (item) => cardIn(item).firstElementChild;
const bodyOf = (item) => cardIn(item).lastElementChild;
const addressOf = (item) => cardIn(item).dataset.address;
const barHeight = () => document.querySelector("header").offsetHeight;

function isOnScreen(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > barHeight() + 1 && top < innerHeight;
}
