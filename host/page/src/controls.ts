// The engine's own commands, its clock and its speed.
import type { LiveState, Structure } from "./data";
import { button, html, setText } from "./dom";
import { formatNumber } from "./format";
import { server } from "./server";

const allowedIn: Record<string, LiveState["state"][]> = {
  start: ["IDLE"],
  run: ["PAUSED"],
  pause: ["RUNNING"],
  step: ["PAUSED"],
  finish: ["PAUSED", "RUNNING"],
  stop: ["PAUSED", "RUNNING", "FINISHED", "ERROR", "PLEASE_WAIT"],
};
const secondsIn: Record<string, number> = { second: 1, minute: 60, hour: 3600, day: 86400, week: 604800 };

export class Controls {
  readonly element: HTMLElement;
  private readonly buttons = Object.keys(allowedIn).map((command) => button(command, () => server.command(command), { "data-command": command }));
  private readonly state = html("span", { id: "state" });
  private readonly clock = html("span", { id: "clock" });
  private readonly speed = html("select", { "aria-label": "Speed" });

  constructor(
    private readonly structure: Structure,
    scale: number | null,
  ) {
    const realTime = 1 / (secondsIn[structure.timeUnit] ?? 1);
    const scales = [...new Set([realTime, 0.1, 1, 3, 10, 30, 100, 1000, 10000, scale ?? 1])].sort((a, b) => a - b);
    const nameOf = (each: number) => (each === realTime ? "real time" : `${formatNumber(each)} ${structure.timeUnit}${each === 1 ? "" : "s"} a second`);
    this.speed.append(...scales.map((each) => html("option", { value: each }, nameOf(each))), html("option", { value: "" }, "flat out"));
    this.speed.value = String(scale ?? "");
    this.speed.addEventListener("change", () => void server.setSpeed(this.speed.value === "" ? null : Number(this.speed.value)));
    this.element = html("header", {}, html("h1", {}, structure.name), html("span", { class: "commands" }, ...this.buttons), this.speed, this.clock, this.state);
  }

  update({ state, time, events, scale }: LiveState): void {
    if (document.activeElement !== this.speed) this.speed.value = String(scale ?? "");
    for (const each of this.buttons) each.disabled = !allowedIn[each.dataset.command ?? ""]?.includes(state);
    setText(this.state, state);
    this.state.className = state.toLowerCase();
    const { timeUnit, stopTime } = this.structure;
    const end = stopTime === null ? "" : ` of ${formatNumber(stopTime)}`;
    setText(this.clock, time === undefined ? "" : `${timeUnit} ${formatNumber(time, 5)}${end} · ${formatNumber(events)} events`);
  }
}
