// Builds elements. A string only ever becomes text.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`this file is cut short: it lacks ${id}`);
  return found;
}

/** @param {(Node | string)[]} children */
export function muted(...children) {
  return element("p", { className: "muted" }, ...children);
}

/**
 * Sets what stands between backticks, or between fences of them, as code.
 * @param {string} text
 */
export function prose(text) {
  return text.split(/(```[^`]+```|`[^`\n]+`)/).map((part, at) => {
    return at % 2 ? element("code", {}, part.replace(/^`+\r?\n?|`+$/g, "").trimEnd()) : part;
  });
}

/**
 * @param {string} text
 * @param {number} length
 */
export function shortened(text, length) {
  return text.length > length ? `${text.slice(0, length).trimEnd()}…` : text;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
