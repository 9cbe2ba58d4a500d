export const byId = <Element extends HTMLElement>(id: string): Element => document.getElementById(id) as Element;

/** Strings among the children become text, never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export type Facts = readonly (readonly [label: string, text: string])[];

export function factList(className: string, facts: Facts): HTMLElement {
  const items = facts.map(([label, text]) => element("div", {}, element("dt", {}, label), element("dd", {}, text)));
  return element("dl", { className }, ...items);
}

/** Three significant digits, or all of a larger number's whole part. */
export function digits(value: number): string {
  return value.toLocaleString(
    "en",
    Math.abs(value) < 1000 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
  );
}
