// Says so above each table that is wider than the screen.

import { element } from "./dom.js";

for (const frame of document.querySelectorAll(".scrolls")) {
  const hint = element("p", { className: "muted scroll-hint" }, "Scroll sideways for more columns →");
  const update = () => {
    hint.hidden = frame.scrollWidth <= frame.clientWidth + 1;
  };
  update();
  frame.before(hint);
  new ResizeObserver(update).observe(frame);
}
