// The live page. It asks for the state of the one agent that is on show, several times a second.
import { Controls } from "./controls";
import { type Fault, type LiveState, type Member, type Structure, typeAt } from "./data";
import { button, html, show, table } from "./dom";
import { Flowchart } from "./flowchart";
import { formatNumber, formatSetting } from "./format";
import { Inspector } from "./inspector";
import { type Step, server } from "./server";
import { Statechart } from "./statechart";

class LivePage {
  private path: Step[] = [];
  private selected?: number;
  private refusal: Fault[] = [];
  /** Rises with every change of view, so that an answer about an earlier one is dropped. */
  private view = 0;
  private flowchart!: Flowchart;
  private statecharts = new Map<number, Statechart>();
  private inspector?: Inspector;
  private readonly controls: Controls;
  private readonly stage = html("div");
  private readonly messages = html("div", { class: "messages", role: "alert" });
  private readonly values = html("div");
  private readonly printed = html("pre", { class: "printed" });
  private readonly panel = html("div");

  constructor(
    private readonly structure: Structure,
    readonly version: number,
    scale: number | null,
    earlier?: LivePage,
  ) {
    this.controls = new Controls(structure, scale);
    const main = html("main", {}, this.messages, this.stage, this.printed);
    document.body.className = "live";
    document.body.replaceChildren(this.controls.element, main, html("aside", {}, this.panel, this.values, this.parameterForm()));
    const sameShape = earlier && JSON.stringify(earlier.structure.types) === JSON.stringify(structure.types);
    this.enter(sameShape ? earlier.path : []);
    if (sameShape) this.select(earlier.selected);
  }

  async poll(): Promise<LiveState> {
    const view = this.view;
    const state = await server.state(this.path, this.selected);
    if (view === this.view && state.version === this.version) this.render(state);
    return state;
  }

  /** The members that the path goes through, and the type at its end. */
  private trail() {
    let type = typeAt(this.structure, this.structure.top);
    const steps = this.path.map((step) => {
      const member = type.members[step.member] as Member;
      type = typeAt(this.structure, member.inner);
      return { step, member, name: member.population ? `${member.name}[${step.position}]` : member.name };
    });
    return { steps, type };
  }

  enter(path: Step[] = this.path): void {
    this.path = path;
    const { steps, type } = this.trail();
    const crumbs = steps.flatMap(({ step, member }, depth) => {
      const position = html("input", { type: "number", min: 0, value: step.position, "aria-label": `Position in ${member.name}` });
      position.addEventListener("change", () => this.enter(path.map((each) => (each === step ? { ...each, position: Math.floor(Number(position.value)) } : each))));
      return [" › ", button(member.name, () => this.enter(path.slice(0, depth + 1))), member.population && position];
    });
    this.flowchart = new Flowchart(this.structure, type, Math.max(520, this.stage.clientWidth), (member) => this.select(member));
    this.statecharts = new Map(type.members.flatMap(({ diagram, name }, at) => (diagram ? [[at, new Statechart(diagram, name)]] : [])));
    const content = html(
      "div",
      {},
      html("nav", {}, button("main", () => this.enter([])), ...crumbs),
      this.flowchart.element,
      type.omitted > 0 && html("p", {}, `${formatNumber(type.omitted)} more blocks are not drawn.`),
      ...[...this.statecharts].flatMap(([at, chart]) => [html("h2", {}, type.members[at]?.name), chart.element]),
    );
    this.stage.replaceChildren(content);
    this.select(type.wrapper ? 0 : undefined);
  }

  private select(at: number | undefined): void {
    this.view++;
    this.selected = at;
    const { steps, type } = this.trail();
    const member = type.members[at ?? -1];
    const reference = [...steps.map((each) => each.name), ...(type.wrapper ? [] : [member?.name])].join(".");
    const open = member?.inner === undefined ? undefined : () => this.enter([...this.path, { member: at ?? 0, position: 0 }]);
    this.inspector = member && new Inspector(this.structure, member, reference, open);
    this.panel.replaceChildren(this.inspector?.element ?? html("p", {}, this.structure.description, " Click a block to look into it."));
  }

  private parameterForm(): HTMLElement {
    const inputs = Object.entries(this.structure.parameters).map(([name, value]) => html("input", { name, value: formatSetting(value), "aria-label": name }));
    const restart = html("button", { class: "primary" }, "Restart");
    const form = html("form", {}, html("h2", {}, "Parameters"), table([], inputs.map((input) => [input.name, input])), restart);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      // What was not touched follows the model file, which the restart reads again.
      for (const input of inputs) if (input.value !== input.defaultValue) edits[input.name] = input.value;
      void server.restart(edits).then((faults) => (this.refusal = faults));
    });
    return form;
  }

  private render(state: LiveState): void {
    const { snapshot, outputs = {} } = state;
    this.controls.update(state);
    const faults = [...this.refusal, ...(state.fault ? [state.fault] : [])];
    const prefix = snapshot?.path ? `${snapshot.path}.` : "";
    const faulty = new Set(faults.map(({ block }) => (block.startsWith(prefix) ? (block.slice(prefix.length).split(/[.[]/)[0] ?? "") : "")));
    this.flowchart.update(snapshot?.members ?? [], { selected: this.selected, faulty });
    this.flowchart.label(snapshot?.traffic ?? {});
    this.flowchart.animate(snapshot?.traffic ?? {});
    for (const [at, chart] of this.statecharts) chart.update(snapshot?.members[at]?.status);
    this.inspector?.update(state.statistics ?? [], state.time ?? 0);

    const gone = state.state !== "IDLE" && !snapshot && this.path.length > 0;
    const notes = [...(state.remarks ?? []), ...(gone ? ["There is no member at this position now."] : [])];
    show(this.messages, ...faults.map(({ message }) => html("p", { class: "fault" }, message)), ...notes.map((note) => html("p", { class: "note" }, note)));
    const section = (title: string, rows: string[][]) => (rows.length > 0 ? [html("h2", {}, title), table([], rows, "figures")] : []);
    const shown = (value: unknown) => (typeof value === "number" ? formatNumber(value) : formatSetting(value));
    show(
      this.values,
      ...section("Outputs", Object.entries(outputs).map(([name, values]) => [name, values.slice(0, 12).map(shown).join(", ")])),
      ...section("Variables", Object.entries(snapshot?.values ?? {}).map(([name, value]) => [name, shown(value)])),
    );
    show(this.printed, state.printed.join("\n"));
  }
}

const edits: Record<string, string> = {};

export async function showLive(): Promise<void> {
  let page: LivePage | undefined;
  window.addEventListener("resize", () => page?.enter());
  for (;;) {
    let pause = 120;
    try {
      const state = await (page ? page.poll() : server.state([], undefined));
      if (state.version !== page?.version) page = new LivePage(await server.structure(), state.version, state.scale, page);
      // Flat out, the browser should leave the processor to the model.
      if (state.state === "RUNNING" && state.scale === null) pause = 400;
    } catch {
      page = undefined;
      document.body.replaceChildren(html("p", { class: "fault" }, "weir view does not answer. Start it again, and open the address that it prints."));
      pause = 2000;
    }
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}
