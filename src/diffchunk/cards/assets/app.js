// The view of the MCP App. It speaks JSON-RPC to its host over postMessage, and shows the cards that the server made.
const cards = document.getElementById("cards");
const statusLine = document.getElementById("status");
const waiting = new Map();
let lastId = 0;

const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
const request = (method, params) =>
  new Promise((resolve, reject) => {
    waiting.set(++lastId, { resolve, reject });
    send({ id: lastId, method, params });
  });

function adopt(context) {
  if (context?.theme) document.documentElement.style.colorScheme = context.theme;
}

function show(result) {
  const html = result._meta?.["diffchunk/cards"];
  if (!html) {
    cards.firstElementChild.textContent = result.content?.[0]?.text ?? "There is nothing to show.";
    return;
  }
  cards.innerHTML = html;
  for (const title of cards.querySelectorAll(".dc-title")) {
    const path = [...title.querySelectorAll("a")].at(-1)?.dataset.path;
    if (!path) continue;
    const button = Object.assign(document.createElement("button"), { className: "dc-copy", textContent: "copy path" });
    button.dataset.path = path;
    title.after(button);
  }
}

// Some hosts refuse editor links, and some the clipboard. The path is shown in any case.
async function copy(path, lead = "") {
  const copied = await navigator.clipboard?.writeText(path).then(() => true, () => false);
  statusLine.textContent = `${lead}${copied ? "Copied" : "Path:"} ${path}`;
}

cards.addEventListener("click", async (event) => {
  const target = event.target.closest("[data-path]");
  if (!target) return;
  event.preventDefault();
  if (!target.href) return copy(target.dataset.path);
  const answer = await request("ui/open-link", { url: target.href }).catch(() => ({ isError: true }));
  if (answer.isError) copy(target.dataset.path, "The host did not open the link. ");
});

addEventListener("message", ({ source, data }) => {
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  if (data.method === "ui/notifications/tool-result") show(data.params);
  else if (data.method === "ui/notifications/tool-cancelled") show({ content: [{ text: "The call was cancelled." }] });
  else if (data.method === "ui/notifications/host-context-changed") adopt(data.params);
  else if (data.method && "id" in data) send({ id: data.id, result: {} });
  else if (!data.method) {
    waiting.get(data.id)?.[data.error ? "reject" : "resolve"](data.error ?? data.result);
    waiting.delete(data.id);
  }
});

request("ui/initialize", {
  protocolVersion: "2026-01-26",
  appInfo: { name: "diffchunk", version: "1" },
  appCapabilities: {},
}).then((host) => {
  adopt(host.hostContext);
  send({ method: "ui/notifications/initialized" });
  new ResizeObserver(() =>
    send({ method: "ui/notifications/size-changed", params: { height: document.documentElement.offsetHeight } }),
  ).observe(document.documentElement);
});
