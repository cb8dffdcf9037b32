function render({ model, el }) {
  const table = el.appendChild(document.createElement("table"));
  table.className = "dif-values";
  let layout;
  function build({ column, rows, marks, header }) {
    table.replaceChildren();
    const head = table.createTHead().insertRow();
    for (const text of header) head.appendChild(document.createElement("th")).textContent = text;
    const body = table.createTBody();
    for (const [key, value, count] of rows) {
      const row = body.insertRow();
      row.insertCell().textContent = value;
      row.insertCell().textContent = count;
      const select = row.insertCell().appendChild(document.createElement("select"));
      select.ariaLabel = `${column}: ${value}`;
      select.append(...marks.map(([mark, label]) => new Option(label, mark)));
      select.onchange = () => model.send({ key, mark: select.value });
    }
  }
  function show() {
    const content = model.get("content");
    // Rebuilding would take the keyboard focus away, so only the marks change while the rows stay the same.
    const next = JSON.stringify([content.rows, content.marks]);
    if (next !== layout) build(content);
    layout = next;
    table.hidden = !content.rows.length;
    table.querySelectorAll("select").forEach((select, at) => { select.value = select.dataset.mark = content.marked[at]; });
  }
  model.on("change:content", show);
  show();
}

export default { render };
