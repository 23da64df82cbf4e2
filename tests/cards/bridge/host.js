// A host for the MCP App, on the reference bridge. Like the Inspector, it refuses editor links.
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

window.opened = [];
window.height = 0;
window.host = async (view, result) => {
  const frame = Object.assign(document.createElement("iframe"), { sandbox: "allow-scripts", width: 900, height: 600 });
  document.body.append(frame);
  const bridge = new AppBridge(null, { name: "host", version: "1" }, { openLinks: {} }, { hostContext: { theme: "dark" } });
  bridge.onopenlink = async ({ url }) => ({ isError: window.opened.push(url) > 0 });
  bridge.onsizechange = ({ height }) => (window.height = height);
  bridge.oninitialized = async () => {
    await bridge.sendToolInput({ arguments: {} });
    await bridge.sendToolResult(result);
  };
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = view;
};
