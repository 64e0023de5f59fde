// The live page's panel for one block: its parameters, statistics, charts and functions.
import { curveChart, histogramChart } from "./charts";
import { type BlockType, type Figure, type LiveStatistic, type Member, type Structure, declarationOf } from "./data";
import { button, html, setText, show, table } from "./dom";
import { formatNumber, formatSetting } from "./format";
import { server } from "./server";

const mostPoints = 600;

export function settingsTable(member: Member, block: BlockType | undefined): HTMLElement {
  const rows = Object.entries(member.settings).map(([name, value]) => [
    html("span", { title: block?.parameters.find((each) => each.name === name)?.help ?? "" }, name),
    html("code", {}, formatSetting(value)),
  ]);
  return table([], rows, "settings");
}

/** Turns a level's running totals into its mean since the last look. */
function levelFollower(draw: (times: number[], values: Figure[]) => void) {
  let [times, values]: [number[], Figure[]] = [[], []];
  let last: LiveStatistic | undefined;
  return (level: LiveStatistic, time: number) => {
    const span = (level.duration ?? 0) - (last?.duration ?? 0);
    if (last && span > 0) {
      times = [...times.slice(-mostPoints), time];
      values = [...values.slice(-mostPoints), ((level.area ?? 0) - (last.area ?? 0)) / span];
      draw(times, values);
    }
    last = level;
  };
}

export class Inspector {
  readonly element: HTMLElement;
  private readonly figures = html("div");
  private readonly charts = html("div");
  private readonly drawers = new Map<string, (statistic: LiveStatistic, time: number) => void>();

  /** `reference` is how a script names the block. */
  constructor(
    private readonly structure: Structure,
    member: Member,
    reference: string,
    open: (() => void) | undefined,
  ) {
    const block = declarationOf(structure, member);
    this.element = html(
      "div",
      { class: "inspector" },
      html("h2", {}, reference, " ", html("small", {}, member.type)),
      html("p", {}, block?.help),
      open && button(member.population ? "Open its members" : "Open", open, { class: "primary" }),
      settingsTable(member, block),
      block && member.inner === undefined && this.functions(block, reference),
      this.figures,
      this.charts,
    );
  }

  update(statistics: LiveStatistic[], time: number): void {
    const rows = statistics
      .filter((each) => each.mean !== undefined)
      .map((each) => [each.name, ...[each.mean, each.p90, each.max].map((figure) => (figure === undefined ? "" : formatNumber(figure)))]);
    show(this.figures, rows.length > 0 && table(["statistic", "mean", "p90", "max"], rows, "figures"));
    for (const statistic of statistics) {
      if (!this.drawers.has(statistic.name)) this.drawers.set(statistic.name, this.drawerFor(statistic));
      this.drawers.get(statistic.name)?.(statistic, time);
    }
  }

  private drawerFor({ name, histogram, area, times }: LiveStatistic): (statistic: LiveStatistic, time: number) => void {
    if (histogram) {
      const chart = histogramChart(name);
      this.charts.append(chart.element);
      return (statistic) => chart.update(statistic.histogram ?? histogram);
    }
    if (area === undefined && !times) return () => undefined;
    const chart = curveChart(times ? name : `${name}, since you selected it`, this.structure.timeUnit);
    this.charts.append(chart.element);
    return times ? (statistic) => chart.update(statistic.times ?? [], statistic.values ?? []) : levelFollower(chart.update);
  }

  private functions(block: BlockType, reference: string): HTMLElement {
    const answer = html("output");
    const calls = block.functions.map((each) => {
      const inputs = each.arguments.map((name) => html("input", { placeholder: name, "aria-label": `${name} for ${each.name}`, size: 6 }));
      const call = async () => {
        const script = `${reference}.${each.name}(${inputs.map((input) => input.value).join(", ")})`;
        setText(answer, `${script}: ${await server.command(`${each.effect === "pure" ? "eval" : "do"} ${script}`)}`);
      };
      return html("span", { class: "call" }, button(`${each.name}()`, call, { title: each.help }), ...inputs);
    });
    return html("div", { class: "functions" }, ...calls, answer);
  }
}
