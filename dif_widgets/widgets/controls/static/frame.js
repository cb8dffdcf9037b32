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

// A click on the cell's margin would leave the focus, and so the keys, with the control.
function handBack({ target }) {
  if (target.closest?.(".dif-wizard") || !target.closest?.(".jp-Cell")) return;
  document.activeElement.closest(".dif-wizard")?.closest(".jp-Cell")?.focus({ preventScroll: true });
}

// ipywidgets ties a slider's label to neither its handle nor its number.
function nameSliders() {
  for (const part of document.querySelectorAll(".dif-wizard .widget-slider :is([role=slider], .widget-readout)")) {
    const name = part.closest(".widget-slider").querySelector("label").textContent;
    part.ariaLabel = part.role === "slider" ? name : `${name}, as a number`;
    part.role ??= "textbox";
  }
}

function render({ el }) {
  el.hidden = true;
  if (globalThis.difFrame) return;
  globalThis.difFrame = new MutationObserver(nameSliders);
  globalThis.difFrame.observe(document.body, { childList: true, subtree: true });
  window.addEventListener("keydown", share, true);
  window.addEventListener("mousedown", handBack, true);
}

export default { render };
