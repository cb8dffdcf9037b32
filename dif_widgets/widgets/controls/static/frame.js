// Controls keep plain keys, and Jupyter keeps those with Ctrl or Cmd, except the ones that edit a text box.
const EDITING = /^([acvxyz]|Arrow.*|Home|End|Backspace|Delete|Control|Meta|Shift|Alt)$/i;
const TEXT_BOX = "textarea, input:is([type=text], [type=search], [type=number])";
const keep = event => event.stopPropagation();

// Lumino's data-lm-suppress-shortcuts would not do: JupyterLab also cancels Enter and undo in whatever box it hears from.
function share(event) {
  const { target, key, ctrlKey, metaKey } = event;
  const frame = target.closest?.(".dif-wizard");
  if (!frame) return;
  frame.addEventListener("keydown", keep);
  const forJupyter = (ctrlKey || metaKey) && !(EDITING.test(key) && target.matches(TEXT_BOX));
  // Neither the frame nor a text box of ipywidgets may stop this one on its way up.
  if (forJupyter) event.stopPropagation = () => {};
}

// The focus, and so the keys, go to the side of the frame that was clicked: even to text or a chart, or the cell's margin.
function followClick({ target }) {
  const inside = target.closest?.(".dif-wizard .dif-body, .dif-wizard");
  if (inside) inside.tabIndex = -1;
  else if (target.closest?.(".jp-Cell")) document.activeElement.closest(".dif-wizard")?.closest(".jp-Cell")?.focus({ preventScroll: true });
}

// Pressing a button confirms what was typed, and the kernel's answer may move the button before it is let go.
function holdButton({ target, pointerId }) {
  if (document.activeElement.matches(TEXT_BOX)) target.closest?.(".dif-wizard button")?.setPointerCapture(pointerId);
}

// ipywidgets shows a button's state by its looks alone, leaves sliders nameless, and writes "null" for no tooltip.
function describe(frame) {
  for (const button of frame.querySelectorAll("button.jupyter-button")) {
    const is = name => button.classList.contains(name);
    button.ariaDisabled = is("dif-disabled") || null;
    button.ariaCurrent = is("dif-current") ? "step" : null;
    if (is("widget-toggle-button")) button[is("dif-fold") ? "ariaExpanded" : "ariaPressed"] = is("mod-active");
  }
  for (const part of frame.querySelectorAll(".widget-slider :is([role=slider], .widget-readout)")) {
    const name = part.closest(".widget-slider").querySelector("label").textContent;
    part.ariaLabel = part.role === "slider" ? name : `${name}, as a number`;
    part.role ??= "textbox";
  }
  for (const part of frame.querySelectorAll("[title=null]:not(.dif-scripted *)")) part.removeAttribute("title");
}

function render() {
  if (globalThis.difFrame) return;
  const frames = document.getElementsByClassName("dif-wizard"), describeAll = () => [...frames].forEach(describe);
  globalThis.difFrame = new MutationObserver(describeAll);
  globalThis.difFrame.observe(document.body, { childList: true, subtree: true, attributeFilter: ["class", "title"] });
  describeAll();
  window.addEventListener("keydown", share, true);
  window.addEventListener("mousedown", followClick, true);
  window.addEventListener("pointerdown", holdButton, true);
}

export default { render };
