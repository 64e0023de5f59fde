// A block's diagram of nested states. Each composite is laid out by itself, and is then one box to its parent.
import { canvas, drawArrow } from "./canvas";
import type { Diagram } from "./data";
import { svg } from "./dom";
import { shorten } from "./format";
import { type Arrow, type Box, type Point, type Size, arrowBetween, layOut, shift } from "./layout";

const titleHeight = 18;

function borderTowards(box: Box, point: Point): Point {
  const clamp = (value: number, centre: number, extent: number) => Math.max(centre - extent / 2, Math.min(centre + extent / 2, value));
  return { x: clamp(point.x, box.x, box.width), y: clamp(point.y, box.y, box.height) };
}

export class Statechart {
  readonly element: SVGSVGElement;
  private readonly shapes: SVGGElement[];
  private readonly boxes: Box[];
  private readonly arrows = new Map<Diagram["arrows"][number], Arrow>();

  constructor(
    private readonly diagram: Diagram,
    name: string,
  ) {
    this.boxes = diagram.nodes.map((node) => ({ x: 0, y: 0, width: 28 + 7.5 * Math.min(24, node.name.length), height: 34 }));
    const { size } = this.place(-1);
    this.shapes = diagram.nodes.map((node, at) => {
      const { x, y, width, height } = this.boxOf(at);
      const composite = diagram.nodes.some((other) => other.parent === at);
      const title = svg("text", { x, y: composite ? y - height / 2 + 17 : y + 4.5 }, shorten(node.name, 24));
      return svg("g", { "data-state": node.name }, svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 12 }), title);
    });
    const lines = [...this.arrows].map(([{ from, to }, arrow]) => {
      // An arrow that was laid out between two composites goes on to the states inside them.
      const [first, last] = [arrow.points[0] as Point, arrow.points.at(-1) as Point];
      if (arrow.from !== this.boxOf(from)) arrow.points.unshift(borderTowards(this.boxOf(from), first));
      if (arrow.to !== this.boxOf(to)) arrow.points.push(borderTowards(this.boxOf(to), last));
      return drawArrow(arrow, "flow").group;
    });
    this.element = canvas(size, `States of ${name}`, ...this.shapes, ...lines);
    this.update(undefined);
  }

  update(active: string | undefined): void {
    const chain = this.lineage(this.diagram.nodes.findIndex((node) => node.name === active));
    this.shapes.forEach((shape, at) => shape.setAttribute("class", `state ${at === chain.at(-1) ? "active" : chain.includes(at) ? "around" : ""}`));
  }

  private boxOf(state: number): Box {
    return this.boxes[state] as Box;
  }

  /** From the outermost state down to this one. */
  private lineage(state: number): number[] {
    return state < 0 ? [] : [...this.lineage(this.diagram.nodes[state]?.parent ?? -1), state];
  }

  private place(parent: number): { size: Size; boxes: Box[]; arrows: Arrow[] } {
    const children = this.diagram.nodes.flatMap((node, at) => (node.parent === parent ? [at] : []));
    const insides = children.map((child) => {
      const inside = this.place(child);
      const box = this.boxOf(child);
      if (inside.boxes.length > 0) Object.assign(box, { width: Math.max(box.width, inside.size.width), height: inside.size.height + titleHeight });
      return { box, inside };
    });
    const depth = this.lineage(parent).length;
    const own = this.diagram.arrows.flatMap((each) => {
      const [from, to] = [this.lineage(each.from)[depth] ?? -1, this.lineage(each.to)[depth] ?? -1];
      const belongsDeeper = from === to && each.from !== from && each.to !== to;
      if (!children.includes(from) || !children.includes(to) || belongsDeeper) return [];
      const arrow = arrowBetween(this.boxOf(from), this.boxOf(to), each.label);
      this.arrows.set(each, arrow);
      return [arrow];
    });
    const size = layOut(insides.map(({ box }) => box), own);
    for (const { box, inside } of insides) shift(inside.boxes, inside.arrows, { x: box.x - box.width / 2, y: box.y - box.height / 2 + titleHeight });
    return {
      size,
      boxes: insides.flatMap(({ box, inside }) => [box, ...inside.boxes]),
      arrows: [...own, ...insides.flatMap(({ inside }) => inside.arrows)],
    };
  }
}
