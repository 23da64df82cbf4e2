// The page's half: it shows the HTML that the worker made, or a plain card while there is none.
window.__ModuleLoader__.load({
  id: "dsh-diffchunk",
  factory: (require) => {
    const { createElement: h, useEffect, useState } = require("react");

    function PlainCard({ toolName, block, note }) {
      const output = (block.content ?? []).map((part) => part.text ?? "").join("\n");
      const failed = block.isError || block.resultView?.exitCode;
      return h(
        "details",
        { className: "dc-card", "data-kind": "plain" },
        h(
          "summary",
          null,
          h("span", { className: "dc-title" }, block.callView?.title?.split("\n")[0] ?? toolName),
          failed ? h("span", { className: "dc-badge dc-failed" }, "failed") : null,
          h("span", { className: "dc-label" }, toolName),
        ),
        note ? h("p", { className: "dc-note" }, `No diff card: ${note}`) : null,
        h("pre", null, (block.call ?? block).argsRaw),
        output ? h("pre", { className: "dc-output" }, output) : null,
      );
    }

    // The background job that a call started. Its id may belong to a later job once DSH has been restarted.
    function jobOf(block, jobs) {
      const id = block.content?.[0]?.text?.match(/^started background job (\S+)/)?.[1];
      return id && jobs?.find((job) => job.id === id && job.startedAt <= block.time);
    }

    const cardView = (ask) =>
      function Card({ toolName, block, cwd, openFile, sessionId, useSessions }) {
        const preset = useSessions?.((list) => list.byId[sessionId]?.agentPreset);
        const job = useSessions?.((list) => jobOf(block, list.jobsBySession?.[sessionId]));
        const [answer, setAnswer] = useState({});
        const moment = `${block.kind}:${job?.status}:${(block.call ?? block).argsRaw}`;
        useEffect(() => {
          let wanted = true;
          let timer;
          // While the worker is down, the card asks again, a little later each time.
          const load = async (pause) => {
            const request = { toolName, block: { ...block, subCalls: [] }, cwd, preset, job };
            const value = await ask("card", request).catch((error) => ({ error: String(error) }));
            if (!wanted) return;
            setAnswer({ ...value, moment });
            if (value.error && !("id" in value)) timer = setTimeout(load, pause, Math.min(pause * 2, 30_000));
          };
          load(1200);
          return () => {
            wanted = false;
            clearTimeout(timer);
          };
        }, [toolName, cwd, preset, moment]);
        if (!answer.html || answer.moment !== moment) return h(PlainCard, { toolName, block, note: answer.error });
        const onClick = (event) => {
          const link = event.target.closest("a[data-path]");
          if (!link) return;
          event.preventDefault();
          openFile(link.dataset.path);
        };
        return h("div", { onClick, dangerouslySetInnerHTML: { __html: answer.html } });
      };

    async function apply(ctx) {
      const ask = async (endpoint, payload) => (await ctx.connection.rpc.call("/diffchunk", endpoint, payload)).value;
      // With no answer, as for a page that is not on loopback, the built-in views stay.
      const settings = await ask("settings", {}).catch(() => null);
      if (!settings) return;
      ctx.effect(() => {
        const style = Object.assign(document.createElement("style"), { textContent: settings.css });
        document.head.append(style);
        return () => style.remove();
      });
      const Card = cardView(ask);
      ctx.slots.inject("tool.call.toolview", function* () {
        for (const key of settings.tools) yield ctx.slots.register({ name: "tool.call.toolview", key, priority: -1 }, Card);
      });
    }

    return { name: "diffchunk", inject: ["slots", "connection"], apply };
  },
});
