// Builds elements. Strings always become text nodes, so nothing from a model is ever read as markup.

type Child = Node | string | undefined | false;
type Attributes = Record<string, string | number>;

function fill<T extends Element>(element: T, attributes: Attributes, children: Child[]): T {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children.filter((child) => child !== undefined && child !== false));
  return element;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, attributes: Attributes = {}, ...children: Child[]) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(tag: Tag, attributes: Attributes = {}, ...children: Child[]) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function button(label: string, act: () => unknown, attributes: Attributes = {}): HTMLButtonElement {
  const element = html("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", act);
  return element;
}

export function table(header: string[], rows: Child[][], className = ""): HTMLTableElement {
  const row = (tag: "th" | "td", cells: Child[]) => html("tr", {}, ...cells.map((cell) => html(tag, {}, cell)));
  const head = header.length > 0 && html("thead", {}, row("th", header));
  return html("table", { class: className }, head, html("tbody", {}, ...rows.map((cells) => row("td", cells))));
}

/** Leaves the node alone if nothing has changed, which keeps a selection and spares the layout. */
export function setText(node: Element, text: string): void {
  if (node.textContent !== text) node.textContent = text;
}

/** Shows the children only if they differ from what is there. */
export function show(parent: Element, ...children: Child[]): void {
  const fresh = html("div", {}, ...children);
  if (fresh.textContent !== parent.textContent) parent.replaceChildren(...fresh.childNodes);
}
