// The kernel hides and replaces controls. A browser then drops the focus, and the next key goes to the notebook.
let inUse; // the wizard that has the focus
let step; // the title of its step
let last; // the control that has the focus, or that had it until it went away
let parked; // where the focus waits in the meantime

const usable = control => control.isConnected && !control.disabled && control.getClientRects().length > 0;

function focusOn(heading) {
  heading.tabIndex = -1;
  heading.focus({ preventScroll: true });
}

function keepFocus(wizard) {
  const active = document.activeElement, heading = wizard.querySelector("h2");
  if (wizard !== inUse || !heading || !(active === last || active === parked || active.contains(wizard))) return;
  if (heading.textContent !== step) {
    focusOn(heading);
    for (const part of [wizard.querySelector(".dif-stepper"), heading]) part.scrollIntoView({ block: "nearest" });
  } else if (!usable(last)) {
    if (active !== heading) focusOn((parked = heading));
  } else if (active !== last) {
    last.focus({ preventScroll: true });
  }
}

// A message that has just appeared may be outside the part of the step that is scrolled into view.
function showProblem(wizard) {
  const problem = [...wizard.querySelectorAll(".dif-body .dif-error")].find(usable);
  if (problem && problem.textContent !== wizard.dataset.problem) problem.scrollIntoView({ block: "nearest" });
  wizard.dataset.problem = problem?.textContent ?? "";
}

const watched = new WeakSet();
function onFocus({ target }) {
  const wizard = target.closest?.(".dif-guided");
  if (target === parked || (inUse && !usable(last) && !wizard && target.contains(inUse))) return;
  [inUse, last, step] = [wizard, target, wizard?.querySelector("h2")?.textContent];
  if (!wizard || watched.has(wizard)) return;
  watched.add(wizard);
  const changes = { subtree: true, childList: true, attributeFilter: ["disabled", "hidden", "style"] };
  new MutationObserver(() => { keepFocus(wizard); showProblem(wizard); }).observe(wizard, changes);
}

// Prose reaches the kernel at each pause in the typing, so that saving the notebook does not miss it.
function passOnProse() {
  const pauses = new WeakMap(); // the timer of each box whose text the kernel has not heard
  const confirm = box => box.isConnected && box.dispatchEvent(new Event("change", { bubbles: true }));
  const forget = ({ target }) => { clearTimeout(pauses.get(target)); pauses.delete(target); };
  document.addEventListener("input", ({ target }) => {
    forget({ target });
    if (target.closest(".dif-prose")) pauses.set(target, setTimeout(confirm, 700, target));
  });
  document.addEventListener("change", forget, true);
  // The step may close before the pause ends, and a browser reports no change in a box whose typing was taken back.
  document.addEventListener("focusout", ({ target }) => pauses.has(target) && confirm(target), true);
}

function render() {
  if (globalThis.difFocus) return;
  globalThis.difFocus = true;
  document.addEventListener("focusin", onFocus);
  document.addEventListener("pointerdown", ({ target }) => { if (!target.closest(".dif-guided")) inUse = null; }, true);
  onFocus({ target: document.activeElement }); // a slow browser may run this after the first click
  passOnProse();
  // The second half of a double click would land on the next step's button.
  document.addEventListener("click", event => {
    if (event.detail > 1 && event.target.closest(".dif-guided .jupyter-button:not(.widget-toggle-button)")) event.stopPropagation();
  }, true);
}

export default { render };
