// One agent type's blocks and links. It knows no block type: shapes and figures follow from the declarations.
import { canvas, drawArrow } from "./canvas";
import { type AgentType, type Link, type Member, type MemberState, type Structure, declarationOf } from "./data";
import { setText, svg } from "./dom";
import { formatNumber, formatShare, shorten } from "./format";
import { type Arrow, type Box, arrowBetween, fold, layOut, margin } from "./layout";

const width = 128;
const height = 62;

export interface Marks {
  selected?: number;
  faulty?: Set<string>;
  bottleneck?: Set<string>;
}

function captionOf(state: MemberState): string {
  if (state.members !== undefined && state.inside === undefined) return state.status || `${formatNumber(state.members)} members`;
  if (state.count === undefined && state.inside !== undefined) return `${formatNumber(state.inside)} inside`;
  if (state.count !== undefined) return state.status ? `${state.status} · ${formatNumber(state.count)}` : `${formatNumber(state.count)} through`;
  if (state.value !== undefined) return formatNumber(state.value);
  if (state.status && Number.isFinite(Number(state.status))) return formatNumber(Number(state.status));
  return state.mean !== undefined ? `mean ${formatNumber(state.mean)}` : (state.status ?? "");
}

class Tile {
  readonly element: SVGGElement;
  private readonly type = svg("text", { class: "type", x: 10, y: 33 });
  private readonly caption = svg("text", { class: "caption", x: 10, y: 50 });
  private readonly share = svg("text", { class: "share", x: width - 8, y: 33 });
  private readonly bar = svg("rect", { class: "bar", x: 8, y: height - 7, height: 3, width: 0, rx: 1.5 });
  private readonly badgeText = svg("text", { x: width - 19, y: 3.5 });
  private readonly badge = svg("g", { class: "badge" }, svg("rect", { x: width - 42, y: -8, width: 46, height: 16, rx: 8 }), this.badgeText);

  constructor(
    private readonly member: Member,
    box: Box,
    private readonly kind: string,
  ) {
    const frame = (offset: number) => svg("rect", { class: "frame", x: offset, y: offset, width, height, rx: kind === "end" ? 16 : 6 });
    this.element = svg(
      "g",
      { transform: `translate(${box.x - width / 2},${box.y - height / 2})`, tabindex: 0, role: "button", "data-name": member.name },
      svg("title", {}, `${member.name} (${member.type})`),
      member.population && frame(4),
      frame(0),
      svg("text", { class: "name", x: 10, y: 19 }, shorten(member.name, 14)),
      svg("text", { class: "flag", x: width / 2, y: height + 13 }, "bottleneck"),
      ...[this.type, this.caption, this.share, this.bar, this.badge],
    );
  }

  update(state: MemberState, marks: string[]): void {
    const classes = ["tile", this.kind, ...marks, state.status === "blocked" ? "blocked" : state.status === "open" ? "open" : ""];
    this.element.setAttribute("class", classes.join(" "));
    const members = state.members !== undefined ? ` × ${formatNumber(state.members)}` : "";
    setText(this.type, shorten(this.member.type + members, state.utilization === undefined ? 19 : 13));
    setText(this.caption, shorten(captionOf(state), 19));
    setText(this.share, state.utilization === undefined ? "" : formatShare(state.utilization));
    this.bar.setAttribute("width", String((width - 16) * Math.min(1, state.utilization ?? 0)));
    const inside = state.count !== undefined ? (state.inside ?? 0) : 0;
    this.badge.style.display = inside > 0 ? "" : "none";
    setText(this.badgeText, inside >= 1e5 ? inside.toExponential(0) : formatNumber(inside, 3));
  }
}

function kindOf(structure: Structure, member: Member): string {
  const block = declarationOf(structure, member);
  if (!block) return "agent";
  const isSource = block.role !== "none" && !block.ports.some((port) => port.direction === "in");
  return isSource || block.role === "consumes" ? "end" : block.role;
}

export class Flowchart {
  readonly element: SVGSVGElement;
  private readonly tiles: Tile[];
  private readonly roads = new Map<string, { path: SVGPathElement; count: SVGTextElement; moved?: number }>();
  private readonly dots = svg("g", { class: "dots" });

  constructor(
    structure: Structure,
    private readonly type: AgentType,
    mostWidth: number,
    choose: (member: number) => void,
  ) {
    const boxes = new Map(type.members.map((member) => [member.name, { x: 0, y: 0, width, height }]));
    const arrows = new Map<string, { link: Link; arrow: Arrow }>();
    for (const link of type.links) {
      const [from, to] = [boxes.get(link.from), boxes.get(link.to)];
      const key = `${link.from}>${link.to}`;
      const known = arrows.get(link.kind + key);
      if (known && link.label && !known.arrow.label.includes(link.label)) known.arrow.label = shorten(`${known.arrow.label || "out"}, ${link.label}`, 16);
      if (!known && from && to && link.kind !== "uses") arrows.set(link.kind + key, { link, arrow: arrowBetween(from, to, link.label, link.label ? 1 : 4) });
    }
    const all = [...arrows.values()].map(({ arrow }) => arrow);
    const linked = new Set(all.flatMap((arrow) => [arrow.from, arrow.to]));
    const size = fold([...linked], all, layOut([...linked], all), mostWidth);

    // Pools, events and the like stand in rows below the flow.
    const loose = [...boxes.values()].filter((box) => !linked.has(box));
    const perRow = Math.max(1, Math.floor((mostWidth - margin) / (width + margin)));
    loose.forEach((box, at) => {
      box.x = margin + width / 2 + (at % perRow) * (width + margin);
      box.y = size.height + margin + height / 2 + Math.floor(at / perRow) * (height + margin);
    });
    size.width = Math.max(size.width, margin + Math.min(loose.length, perRow) * (width + margin));
    size.height += Math.ceil(loose.length / perRow) * (height + margin) + margin;

    const lines = [...arrows.values()].map(({ link, arrow }) => {
      const { group, path } = drawArrow(arrow, link.kind);
      const count = svg("text", { class: "traffic", x: arrow.labelAt.x, y: arrow.labelAt.y + 13 });
      group.append(count);
      if (link.kind === "flow") this.roads.set(`${link.from}>${link.to}`, { path, count });
      return group;
    });
    this.tiles = type.members.map((member, at) => {
      const tile = new Tile(member, boxes.get(member.name) as Box, kindOf(structure, member));
      tile.element.addEventListener("click", () => choose(at));
      tile.element.addEventListener("keydown", (event) => event.key === "Enter" && choose(at));
      return tile;
    });
    this.element = canvas(size, "Flowchart", ...lines, this.dots, ...this.tiles.map((tile) => tile.element));
    this.update([], {});
  }

  update(states: MemberState[], marks: Marks): void {
    const chosen = this.type.members[marks.selected ?? -1]?.name;
    const uses = this.type.links.filter((link) => link.kind === "uses");
    this.tiles.forEach((tile, at) => {
      const name = this.type.members[at]?.name ?? "";
      tile.update(states[at] ?? {}, [
        name === chosen ? "selected" : "",
        uses.some((link) => (link.from === chosen && link.to === name) || (link.to === chosen && link.from === name)) ? "related" : "",
        marks.faulty?.has(name) ? "faulty" : "",
        marks.bottleneck?.has(name) ? "bottleneck" : "",
      ]);
    });
  }

  /** Writes on each link that forks or joins how many went that way; elsewhere the tiles say it already. */
  label(traffic: Record<string, number>): void {
    const flows = this.type.links.filter((link) => link.kind === "flow");
    for (const link of flows) {
      const forks = flows.some((other) => other.from === link.from && other.to !== link.to);
      const [road, moved] = [this.roads.get(`${link.from}>${link.to}`), traffic[`${link.from}>${link.to}`]];
      if (road && forks && moved !== undefined) setText(road.count, formatNumber(moved));
    }
  }

  /** Sends a dot along each link for the agents that have gone that way since the last call, up to three. */
  animate(traffic: Record<string, number>): void {
    for (const [key, road] of this.roads) {
      const moved = traffic[key] ?? 0;
      const most = road.path.getTotalLength() < 60 ? 1 : 3;
      for (let dot = 0; dot < Math.min(most, moved - (road.moved ?? moved)) && this.dots.childElementCount < 150; dot++) {
        const circle = svg("circle", { r: 4.5 });
        circle.style.offsetPath = `path("${road.path.getAttribute("d") ?? ""}")`;
        this.dots.append(circle);
        circle.animate({ offsetDistance: ["0%", "100%"] }, { duration: 450, delay: 70 * dot }).onfinish = () => circle.remove();
      }
      road.moved = moved;
    }
  }
}
