function render({ model, el }) {
  const items = model.get("items"), kinds = model.get("kinds"), prefix = `dif-${Math.random().toString(36).slice(2)}`;
  let sent = model.get("heard");
  const columns = Object.entries(kinds).map(([kind, title]) => ({
    kind,
    head: make("th", { scope: "col" }, title),
    names: make("datalist", { id: `${prefix}-${kind}` }),
    boxes: items.map(([item]) => make("input", { type: "text", ariaLabel: `${title} of ${item}`, autocomplete: "off" })),
  }));
  const rows = items.map(([item, label], at) => make("tr", {},
    make("th", { scope: "row", title: label }, item, " ", make("small", {}, label)),
    ...columns.map(({ boxes }) => make("td", {}, boxes[at]))));
  const head = make("tr", {}, make("th", { scope: "col" }, "Item"), ...columns.map(({ head }) => head));
  el.classList.add("dif-parts");
  el.append(make("table", {}, make("thead", {}, head), make("tbody", {}, ...rows)), ...columns.map(({ names }) => names));

  function fill({ kind, boxes }, at, names) {
    names = names.slice(0, boxes.length - at);
    names.forEach((name, down) => { boxes[at + down].value = boxes[at + down].defaultValue = name; });
    model.send({ kind, at, names, count: ++sent });
  }
  for (const column of columns) column.boxes.forEach((box, at) => {
    const { boxes } = column;
    box.setAttribute("list", column.names.id);
    box.onchange = () => box.value !== box.defaultValue && fill(column, at, [box.value]);
    // Tab stops at one row, so that it can step over the table.
    box.tabIndex = at ? -1 : 0;
    box.onfocus = () => columns.forEach(one => one.boxes.forEach((other, row) => { other.tabIndex = row === at ? 0 : -1; }));
    box.onkeydown = event => {
      const step = { Enter: 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step || event.altKey || event.isComposing) return;
      event.preventDefault();
      const emptied = box.defaultValue && !box.value;
      if (event.key === "Enter") fill(column, at, [box.value || (emptied ? "" : boxes[at - 1]?.value ?? "")]);
      boxes[at + step]?.focus();
      boxes[at + step]?.select();
    };
    box.onpaste = event => {
      const lines = event.clipboardData.getData("text").replace(/\r?\n$/, "").split(/\r?\n/);
      if (lines.length < 2) return;
      event.preventDefault();
      fill(column, at, lines);
    };
  });

  // An answer to an earlier edit would undo the later ones for a moment, and none may disturb what is being typed.
  function show() {
    if (model.get("heard") < sent) return;
    sent = model.get("heard");
    for (const { kind, head, names, boxes } of columns) {
      const cells = model.get("cells")[kind];
      head.hidden = !cells;
      names.replaceChildren(...[...new Set(cells)].filter(Boolean).map(name => new Option(name)));
      boxes.forEach((box, at) => {
        box.parentElement.hidden = !cells;
        if (cells && box.value === box.defaultValue) box.value = box.defaultValue = cells[at];
      });
    }
  }
  model.on("change:cells", show);
  model.on("change:heard", show);
  show();
}

export default { render };
