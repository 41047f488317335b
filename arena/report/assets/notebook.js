// A page in a notebook's cell. Its frame is sandboxed, and has no address of its own.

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
  if (link.hash === "#games") byId("games").scrollIntoView({ block: "nearest" });
  else follow(link.hash);
});
