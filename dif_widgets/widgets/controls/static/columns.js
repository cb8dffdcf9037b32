const BATCH = 100; // rows are drawn as they are scrolled to
const button = (text, onclick, properties) => make("button", { type: "button", onclick, ...properties }, text);
const brief = names => (names.length > 3 ? `${names[0]} … ${names.at(-1)} (${names.length})` : names.join(", "));
const bars = heights => make("span", { className: "dif-bars" }, ...heights.map(height => make("i", { style: `height: ${height}0%` })));

// Arrow keys move within a list, so that Tab can step over it.
function arrows(list, members, moved) {
  list.onkeydown = event => {
    const all = members(), at = all.indexOf(event.target);
    const to = { ArrowDown: at + 1, ArrowRight: at + 1, ArrowUp: at - 1, ArrowLeft: at - 1, PageDown: at + 10, PageUp: at - 10, Home: 0, End: all.length }[event.key];
    if (at < 0 || to === undefined) return;
    event.preventDefault();
    moved(all[Math.max(0, Math.min(to, all.length - 1))]);
  };
}

function render({ model, el }) {
  const columns = model.get("columns"), known = new Set(columns.map(([name]) => name));
  let roles, found, anchor, sent = model.get("heard"), allRoles = false;
  const active = () => roles.find(role => role.option === model.get("active")) ?? roles[0];

  const tabs = make("div", { role: "tablist", ariaLabel: "Roles", ariaOrientation: "vertical" });
  const more = button("", () => { allRoles = !allRoles; show(); }, { className: "dif-more-roles" });
  const side = make("div", { className: "dif-roles" }, tabs, more);
  const legend = make("legend"), hint = make("span", { className: "dif-hint" }), offers = make("div", { className: "dif-offers" });
  const search = make("input", { type: "search", placeholder: "Search columns", oninput: fill });
  const all = button("All shown", () => pick({ add: found.map(([name]) => name), bulk: true }));
  const clear = button("Clear", () => pick({ remove: active().chosen }));
  const head = make("tr", {}, ...["Column", "Role", "Kind", "Range", "Blank", "Spread"].map(text => make("th", { scope: "col" }, text)));
  const body = make("tbody"), note = make("div", { className: "dif-hint" });
  const list = make("div", { className: "dif-columns", tabIndex: -1 }, make("table", {}, make("thead", {}, head), body));
  const panel = make("fieldset", {}, legend, hint, make("div", { className: "dif-search" }, search, all, clear), offers, list, note);
  el.classList.add("dif-chooser");
  el.append(make("div", {}, side, panel));

  const boxes = () => [...body.querySelectorAll("input")];
  function pick(change) {
    const role = active(), { add = [], remove = [], bulk } = change;
    if (!bulk) role.chosen = [...role.chosen.filter(name => !remove.includes(name) && (role.several || !add.length)), ...add];
    model.send({ option: role.option, count: ++sent, ...change });
    show();
  }
  function turnTo({ dataset: { option } }) {
    model.set("active", option);
    model.save_changes();
    tabs.querySelector("[aria-selected=true]").focus();
  }

  function grow() {
    for (const [name, label, kind, range, blank, heights] of found.slice(body.rows.length, body.rows.length + BATCH)) {
      const box = make("input", { type: "checkbox", value: name, ariaLabel: name, tabIndex: -1 });
      const cells = [[box, name, make("small", {}, label)], [], [kind], [range], [blank], [bars(heights)]];
      body.append(make("tr", {}, ...cells.map((parts, at) => make("td", { title: [`${name} ${label}`, "", "", range][at] ?? "" }, ...parts))));
    }
    showRows();
  }
  function fill() {
    const wanted = search.value.trim().toLowerCase();
    found = columns.filter(([name, label]) => `${name} ${label}`.toLowerCase().includes(wanted));
    body.replaceChildren();
    list.scrollTop = 0;
    grow();
  }

  function showRows() {
    const role = active(), chosen = new Set(role.chosen), unfit = new Map(Object.entries(model.get("unfit")[role.holds]));
    const labels = new Map(roles.flatMap(one => one.chosen.map(name => [name, one.label])));
    for (const box of boxes()) {
      const row = box.closest("tr"), reason = unfit.get(box.value);
      Object.assign(box, { type: role.several ? "checkbox" : "radio", checked: chosen.has(box.value) });
      const held = box.checked ? role.label : labels.get(box.value);
      row.cells[1].textContent = row.cells[1].title = box.ariaDescription = (box.checked ? reason ?? held : held ?? reason) ?? "";
      row.className = reason && (box.checked || !held) ? "dif-unfit" : "";
    }
    if (!body.querySelector("[tabindex='0']")) boxes()[0]?.setAttribute("tabindex", 0);
    const run = role.several ? "Shift-click, or Shift+Space, takes a run." : "";
    note.textContent = found.length ? `${found.length.toLocaleString("en")} of ${columns.length.toLocaleString("en")} columns. ${run} ${model.get("note")}` : "No column matches.";
  }
  function showTabs() {
    const plain = role => !role.rare || role.needed || role.chosen.length || role === active();
    for (const role of roles) {
      const tab = [...tabs.children].find(tab => tab.dataset.option === role.option) ?? tabs.appendChild(button("", ({ currentTarget }) => turnTo(currentTarget), { role: "tab" }));
      tab.dataset.option = role.option;
      const summary = brief(role.chosen) || (role.needed ? "To choose" : "None");
      Object.assign(tab, { ariaSelected: role === active(), title: role.chosen.slice(0, 60).join(", ") });
      Object.assign(tab, { tabIndex: role === active() ? 0 : -1, hidden: !(allRoles || plain(role)), className: role.needed ? "dif-needed" : "" });
      if (!tab.children.length) tab.append(make("small"));
      tab.firstChild.textContent = role.label;
      tab.lastChild.textContent = summary;
    }
    for (const tab of tabs.children) if (!roles.some(role => role.option === tab.dataset.option)) tab.hidden = true;
    Object.assign(more, { textContent: allRoles ? "Fewer roles" : "More roles", ariaExpanded: allRoles, hidden: roles.every(plain) });
    side.hidden = roles.length < 2;
  }
  function showOffers() {
    const role = active(), absent = role.chosen.filter(name => !known.has(name));
    const likely = role.likely.filter(name => !role.chosen.includes(name));
    const sets = role.together ? [likely].filter(names => names.length && !role.chosen.length) : likely.map(name => [name]);
    const parts = absent.length
      ? [`Not in these data: ${brief(absent)}`, button("Leave out", () => pick({ remove: absent }))]
      : sets.length ? ["Likely:", ...sets.map(add => button(brief(add), () => pick({ add }), { ariaLabel: `Use ${brief(add)}` }))] : [];
    const text = role.option + parts.map(part => part.textContent ?? part).join();
    if (offers.dataset.text === text) return;
    if (offers.contains(document.activeElement)) search.focus();
    offers.dataset.text = text;
    offers.replaceChildren(...parts);
  }
  function show() {
    const role = active();
    legend.textContent = role.label;
    hint.textContent = role.hint;
    search.ariaLabel = `Search columns for ${role.label}`;
    all.hidden = !role.several;
    showTabs();
    showOffers();
    found ? showRows() : fill();
  }
  // An answer to an earlier click would undo the later ones for a moment.
  function follow() {
    if (model.get("heard") < sent) return;
    sent = model.get("heard");
    roles = structuredClone(model.get("roles"));
    if (roles.length) show();
  }

  body.onmousedown = event => event.shiftKey && event.preventDefault(); // it would select the text
  body.onclick = ({ target, shiftKey }) => {
    const box = target.closest("tr").querySelector("input"), role = active();
    const [from, to] = [anchor, box.value].map(wanted => found.findIndex(([name]) => name === wanted));
    const bulk = shiftKey && role.several && from >= 0;
    const names = bulk ? found.slice(Math.min(from, to), Math.max(from, to) + 1).map(([name]) => name) : [box.value];
    const remove = role.several && role.chosen.includes(box.value);
    anchor = box.value;
    box.focus();
    pick(remove ? { remove: names } : { add: names, bulk });
  };
  body.addEventListener("focusin", ({ target }) => boxes().forEach(box => { box.tabIndex = box === target ? 0 : -1; }));
  list.onscroll = () => list.scrollTop + 3 * list.clientHeight > list.scrollHeight && body.rows.length < found.length && grow();
  arrows(body, boxes, box => box.focus());
  arrows(tabs, () => [...tabs.children].filter(tab => !tab.hidden), turnTo);
  model.on("change:roles", follow);
  model.on("change:heard", follow);
  model.on("change:active", () => { anchor = search.value = ""; found = null; show(); });
  follow();
}

export default { render };
