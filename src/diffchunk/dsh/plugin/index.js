// The host's half: it passes each tool call from the page to the Python worker.
import { readFileSync } from "node:fs";
import { Worker } from "./worker.js";

export const name = "diffchunk";
export const inject = ["connection"];

export function apply(ctx, { python, filesystemServers: servers, filesystemTools, keepBuiltInViews }) {
  // -P: the folder that dsh runs in may be a project, and nothing in it is to be imported.
  const worker = new Worker([python, "-P", "-m", "diffchunk.dsh.worker"]);
  const settings = {
    css: readFileSync(new URL("./card.css", import.meta.url), "utf8"),
    tools: [
      "bash",
      ...(keepBuiltInViews ? [] : ["edit", "write", "str_replace_editor"]),
      ...servers.flatMap((server) => filesystemTools.map((tool) => `mcp__${server}__${tool}`)),
    ],
  };
  ctx.effect(() => () => worker.stop());
  ctx.connection.rpc.handle(
    "/diffchunk",
    async (endpoint, payload) => ({
      ok: true,
      value: endpoint === "settings" ? settings : await worker.ask({ ...payload, servers }),
    }),
    { authority: "loopback" },
  );
}
