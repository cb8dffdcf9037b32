function render({ model, el }) {
  const page = make("div", { className: "dif tex2jax_ignore mathjax_ignore" });
  const status = make("span", { role: "status", className: "dif-hint" });
  const copy = make("button", { className: "jupyter-widgets jupyter-button widget-button" }, model.get("label"));
  const show = () => {
    page.innerHTML = model.get("html");
    status.textContent = "";
  };
  // The bare HTML keeps its italics, and takes the font of the document that it is pasted into.
  const fill = (event) => {
    event.clipboardData.setData("text/html", model.get("html"));
    event.clipboardData.setData("text/plain", page.innerText);
    event.preventDefault();
  };
  copy.addEventListener("click", () => {
    getSelection().selectAllChildren(page);
    document.addEventListener("copy", fill);
    // Unlike navigator.clipboard, this also works on a server that is reached without HTTPS.
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    if (copied) getSelection().removeAllRanges();
    status.textContent = copied ? " Copied." : " Press Ctrl+C to copy.";
  });
  model.on("change:html", show);
  show();
  el.append(make("p", {}, copy, status), page);
}

export default { render };
