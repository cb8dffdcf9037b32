function render({ model, el }) {
  const box = make("textarea", { value: model.get("text"), readOnly: true, rows: 6, ariaLabel: "Details of the fault" });
  box.style.cssText = "box-sizing: border-box; display: block; font: 12px monospace; margin: 8px 0; width: 100%";
  const status = make("span", { role: "status", className: "dif-hint" });
  const copy = make("button", { className: "jupyter-widgets jupyter-button widget-button" }, "Copy details");
  copy.addEventListener("click", () => {
    box.select();
    // Unlike navigator.clipboard, this also works on a server that is reached without HTTPS.
    status.textContent = document.execCommand("copy") ? " Copied." : " Press Ctrl+C to copy.";
  });
  const about = "To report this fault, send these details. They hold none of your data.";
  el.append(make("div", {}, about), box, copy, status);
}

export default { render };
