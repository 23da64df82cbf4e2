// One child process that answers JSON lines. It starts on demand, and again after it dies or stalls.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

export class Worker {
  #child = null;
  #waiting = new Map();
  #lastId = 0;
  #notBefore = 0;
  #timer = null;

  constructor(command, { timeoutMs = 10_000, pauseMs = 1000 } = {}) {
    Object.assign(this, { command, timeoutMs, pauseMs });
  }

  /** Never rejects: without an answer it gives `{ error }`. */
  ask(request) {
    if (!this.#child && Date.now() < this.#notBefore) return Promise.resolve({ error: "the worker is down" });
    this.#child ??= this.#start();
    const id = ++this.#lastId;
    return new Promise((resolve) => {
      this.#waiting.set(id, resolve);
      if (this.#waiting.size === 1) this.#watch();
      this.#child.stdin.write(`${JSON.stringify({ ...request, id })}\n`);
    });
  }

  stop(error = "the worker was stopped") {
    this.#child?.kill("SIGKILL");
    this.#child = null;
    this.#notBefore = Date.now() + this.pauseMs;
    for (const resolve of this.#waiting.values()) resolve({ error });
    this.#waiting.clear();
    this.#watch();
  }

  // The clock runs for the request in hand, so a long queue is no timeout.
  #watch() {
    clearTimeout(this.#timer);
    if (this.#waiting.size) this.#timer = setTimeout(() => this.stop("the worker timed out"), this.timeoutMs);
  }

  #start() {
    const [program, ...rest] = this.command;
    const child = spawn(program, rest, { stdio: ["pipe", "pipe", "inherit"], windowsHide: true });
    const lost = () => this.#child === child && this.stop("the worker is down");
    child.on("error", lost).on("close", lost).stdin.on("error", lost);
    createInterface({ input: child.stdout }).on("line", (line) => {
      let answer;
      try {
        answer = JSON.parse(line);
      } catch {
        return; // something else printed a line
      }
      this.#waiting.get(answer?.id)?.(answer);
      if (this.#waiting.delete(answer?.id)) this.#watch();
    });
    return child;
  }
}
