// The kernel disables, hides and replaces controls. A browser then drops the focus, and the next key goes to the notebook.
let last; // the control that has the focus, or that had it until it went away
let parked; // where the focus waits in the meantime

const usable = control => control.isConnected && !control.disabled && control.getClientRects().length > 0;

function keepFocus(wizard) {
  const active = document.activeElement;
  if (!last || !(active === last || active === parked || active.contains(wizard))) return;
  const heading = wizard.querySelector("h2");
  if (usable(last) && (active === parked ? parked === heading : active === last)) {
    if (active === parked && wizard.dataset.step === heading.textContent) last.focus({ preventScroll: true });
  } else if (heading && active !== heading) {
    (parked = heading).tabIndex = -1;
    parked.focus({ preventScroll: true });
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
  if (target === parked || (!wizard && last && !usable(last) && target.querySelector?.(".dif-guided"))) return;
  last = wizard && target;
  if (!wizard) return;
  wizard.dataset.step = wizard.querySelector("h2")?.textContent;
  if (watched.has(wizard)) return;
  watched.add(wizard);
  const changes = { subtree: true, childList: true, attributeFilter: ["disabled", "hidden", "style"] };
  new MutationObserver(() => { keepFocus(wizard); showProblem(wizard); }).observe(wizard, changes);
}

function render({ el }) {
  el.hidden = true;
  if (globalThis.difFocus) return;
  globalThis.difFocus = true;
  document.addEventListener("focusin", onFocus);
  document.addEventListener("pointerdown", ({ target }) => { if (!target.closest(".dif-guided")) last = null; }, true);
  // Prose reaches the kernel at each pause in the typing, so that saving the notebook does not miss it.
  document.addEventListener("input", ({ target }) => {
    if (!target.closest(".dif-prose")) return;
    clearTimeout(target.pause);
    target.pause = setTimeout(() => target.dispatchEvent(new Event("change", { bubbles: true })), 700);
  });
  // The second half of a double click would land on the next step's button.
  document.addEventListener("click", event => {
    if (event.detail > 1 && event.target.closest(".dif-guided .jupyter-button:not(.widget-toggle-button)")) event.stopPropagation();
  }, true);
}

export default { render };
