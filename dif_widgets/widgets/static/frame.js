// JupyterLab's one-key shortcuts would otherwise take Enter, Space and the arrows from the controls.
function render({ el }) {
  el.hidden = true;
  const claim = () => el.closest(".dif-wizard")?.setAttribute("data-lm-suppress-shortcuts", "true");
  const onFocus = ({ target }) => target.closest?.(".dif-wizard") && claim();
  document.addEventListener("focusin", onFocus);
  return () => document.removeEventListener("focusin", onFocus);
}

export default { render };
