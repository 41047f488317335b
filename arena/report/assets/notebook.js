// A page in a notebook's cell. Its frame is sandboxed, and has no address of its own.

const RESIZE_DELAY = 100; // ms, for the cell to grow to a section that has been unfolded
const darkColours = [...document.styleSheets[0].cssRules].find((rule) => rule.media?.mediaText.includes("dark"));

/** JupyterLab gives its theme as a `color-scheme`, which not every browser passes on to a frame. */
function takeScheme({ data: scheme }) {
  if (!["light", "dark"].includes(scheme)) return;
  document.documentElement.style.colorScheme = scheme;
  darkColours.media.mediaText = scheme === "dark" ? "all" : "not all";
}

addEventListener("message", ({ ports: [cell] }) => {
  if (!cell) return;
  const tellHeight = () => document.body.offsetHeight && cell.postMessage(document.body.offsetHeight + 1);
  cell.onmessage = takeScheme;
  tellHeight(); // a browser may not run the observer while the cell is out of sight
  new ResizeObserver(tellHeight).observe(document.body);
});

// Left to the browser, a link would load the notebook's own address into the frame.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link) return;
  event.preventDefault();
  const section = document.getElementById(link.hash.slice(1));
  if (!section) return follow(link.hash);
  section.closest("details")?.setAttribute("open", "");
  setTimeout(() => section.scrollIntoView(), RESIZE_DELAY);
});
