// Draws the Markdown that markdown.rs has parsed.

import { element } from "./dom.js";

/** @import { Markdown, MarkdownNode } from "./data.d.ts" */

/** The nodes whose second item is a language, a first number or an address, and no child. */
const WITH_ARGUMENT = ["pre", "ol", "a", "image"];
const WITHIN_A_LINE = ["code", "em", "strong", "del", "a", "image"];

/** @param {Exclude<MarkdownNode, string>} node */
function childrenOf([name, ...rest]) {
  return WITH_ARGUMENT.includes(name) ? rest.slice(1) : rest;
}

/**
 * @param {Markdown} markdown
 * @returns {MarkdownNode[]}
 */
function blocksOf(markdown) {
  return typeof markdown === "string" ? [["p", markdown]] : markdown;
}

/**
 * Its words alone, for searching and for a preview.
 * @param {Markdown} markdown
 * @returns {string}
 */
export function wordsOf(markdown) {
  if (typeof markdown === "string") return markdown;
  const words = (/** @type {MarkdownNode} */ node) =>
    typeof node === "string" ? node : wordsOf(childrenOf(node)) + (WITHIN_A_LINE.includes(node[0]) ? "" : "\n");
  return markdown.map(words).join("");
}

/**
 * @param {string} name
 * @param {string} argument
 * @param {(Node | string)[]} children
 */
function markdownElement(name, argument, children) {
  switch (name) {
    case "pre": {
      const language = argument ? [element("span", { className: "language" }, argument)] : [];
      return element("pre", {}, ...language, element("code", {}, ...children));
    }
    case "ol":
      return element("ol", { start: Number(argument) }, ...children);
    case "a":
      return element("a", { href: argument }, ...(children.length > 0 ? children : [argument]));
    case "image":
      return element("a", { href: argument }, children.length > 0 ? "Image: " : "Image", ...children);
    // A comment's heading is none of the page's.
    case "heading":
      return element("p", {}, element("strong", {}, ...children));
    default: {
      const node = document.createElement(name);
      node.append(...children);
      return node;
    }
  }
}

/**
 * The text, or its first characters and an ellipsis.
 * @param {Markdown} markdown
 */
export function drawn(markdown, length = Number.POSITIVE_INFINITY) {
  let room = length;
  /**
   * @param {MarkdownNode} node
   * @returns {(Node | string)[]}
   */
  const draw = (node) => {
    if (room < 0) return [];
    if (typeof node !== "string") return [markdownElement(node[0], String(node[1]), childrenOf(node).flatMap(draw))];
    const kept = node.length > room ? `${node.slice(0, room).trimEnd()}…` : node;
    room -= node.length;
    return [kept];
  };
  return element("div", { className: "body" }, ...blocksOf(markdown).flatMap(draw));
}
