async function library(model, host) {
  const source = (await host.getModel(model.get("library"))).get("source");
  await import(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
  return globalThis.difEmbed;
}

function themed(spec) {
  const ink = getComputedStyle(document.body).getPropertyValue("--jp-content-font-color1") || "#1d2733";
  const copy = structuredClone(spec);
  for (const part of ["axis", "legend", "header"]) Object.assign(copy.config[part], { labelColor: ink, titleColor: ink });
  copy.config.text.color = ink;
  return { ...copy, background: "transparent" };
}

// Vega writes a missing number as "null".
const sanitize = value => Object.assign(document.createElement("p"), { textContent: value === "null" ? "–" : value }).innerHTML;

async function render({ model, el, host }) {
  el.classList.add("dif-chart");
  el.setAttribute("role", "img");
  el.setAttribute("aria-label", model.get("alt"));
  // Vega gives its own element a name of its own, and each kind of mark a role. The chart is described as a whole.
  const inner = el.appendChild(Object.assign(document.createElement("div"), { ariaHidden: true }));
  const embed = await (globalThis.difLibrary ??= library(model, host));
  let view;
  async function draw() {
    view?.finalize();
    const theme = document.body.dataset.jpThemeLight === "false" ? "dark" : "light";
    view = await embed(inner, themed(model.get("spec")), { actions: false, renderer: "svg", tooltip: { theme, sanitize } });
  }
  // One drawing at a time, so that the latest spec is the one that stays.
  let drawing = draw();
  const redraw = () => (drawing = drawing.then(draw, draw));
  model.on("change:spec", redraw);
  await drawing;
  // A chart that the user has just asked for would often arrive below the visible part of the step.
  if (el.closest(".dif-asked")?.contains(document.activeElement)) el.scrollIntoView({ block: "nearest" });
  const watcher = new MutationObserver(redraw);
  watcher.observe(document.body, { attributeFilter: ["data-jp-theme-light"] });
  return () => { watcher.disconnect(); view.finalize(); };
}

export default { render };
