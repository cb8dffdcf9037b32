const DECISIONS = [["Choose…", ""], ["Keep", "keep"], ["Revise", "revise"], ["Drop", "drop"]];

function render({ model, el }) {
  const body = make("tbody"), lines = new Map();
  const head = make("tr", {}, ...["Item", "Finding", "Decision", "Comment"].map(text => make("th", { scope: "col" }, text)));
  el.classList.add("dif-review", "dif-prose");
  el.append(make("table", {}, make("thead", {}, head), body));

  function lookAt(item, scroll) {
    if (!model.get("items").includes(item)) return;
    model.set("value", item);
    model.save_changes();
    if (scroll) el.closest(".dif-body").querySelector(".dif-item").scrollIntoView({ block: "nearest" });
  }
  function line(item) {
    const menu = make("select", { ariaLabel: `Decision on ${item}` }, ...DECISIONS.map(option => new Option(...option)));
    const comment = make("input", { type: "text", ariaLabel: `Comment on ${item}` });
    menu.onchange = () => model.send({ item, decision: menu.value });
    comment.onchange = () => model.send({ item, comment: comment.value });
    const name = make("button", { type: "button", title: item }, item), found = make("td");
    const row = make("tr", { onclick: ({ target }) => lookAt(item, !target.closest("select, input")) }, make("td", {}, name), found, make("td", {}, menu), make("td", {}, comment));
    return { row, found, menu, comment };
  }
  // Rows stay in place and what is being typed is left alone, so that the kernel's answers never disturb the user.
  function show() {
    const rows = model.get("rows");
    for (const [item, { row }] of lines) if (!rows.some(one => one.item === item)) { row.remove(); lines.delete(item); }
    for (const { item, found, decision, comment } of rows) {
      if (!lines.has(item)) body.append(lines.set(item, line(item)).get(item).row);
      const own = lines.get(item);
      own.found.textContent = found;
      own.row.ariaCurrent = item === model.get("value");
      if (own.menu !== document.activeElement) own.menu.value = decision;
      if (own.comment !== document.activeElement) own.comment.value = comment;
    }
  }
  // The step's own charts and tables lead to an item's curve too. Vega keeps each mark's data on its element.
  function itemAt(target) {
    const step = el.closest(".dif-body");
    if (!step?.contains(target) || el.contains(target)) return undefined;
    const item = target.__data__?.datum?.item ?? target.closest("tbody tr")?.cells[0].textContent;
    return model.get("items").includes(item) ? item : undefined;
  }
  function onClick({ target }) {
    const item = itemAt(target);
    if (item !== undefined) lookAt(item, true);
  }
  const onHover = ({ target }) => { if (itemAt(target) !== undefined) target.style.cursor = "pointer"; };
  document.addEventListener("click", onClick);
  document.addEventListener("mouseover", onHover);
  model.on("change:rows", show);
  model.on("change:value", show);
  show();
  return () => { document.removeEventListener("click", onClick); document.removeEventListener("mouseover", onHover); };
}

export default { render };
