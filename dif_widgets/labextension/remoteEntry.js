// A prebuilt JupyterLab extension in plain JavaScript, so that installing needs no Node.
(() => {
  const base = document.currentScript.src;
  const CATEGORY = "DIF";
  const ANALYSE_FILE = "dif-widgets:analyse-file";
  const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="none" stroke-width="2" stroke-linecap="round">
    <path d="M2 19C11 19 8 4 22 4" stroke="#1876b8"/><path d="M2 22C16 22 13 8 22 8" stroke="#d55e00" stroke-dasharray="3 3"/></svg>`;
  const DATA_FILE = /\.(csv|tsv|txt|tab|dat|prn|xlsx|xlsm|xls|ods|sav|zsav|dta|sas7bdat|xpt|rdata|rda|rds|parquet|gz|bz2|xz|zip)$/i;
  const STYLE = '.jp-RenderedSVG img[src*="dif-chart"] { height: auto; max-width: 100%; }';
  // With no live wizard above it, a notice takes the place of "model not found". It waits for one that is only slow.
  const GONE = ".jp-OutputArea:not(:has(.dif-wizard:not(.jupyter-widgets-disconnected)))";
  const ASLEEP = `
    ${GONE} .dif-asleep { animation: dif-appear 0s 1.5s backwards; background: var(--jp-layout-color2); border-left: 4px solid #c98a00; display: block !important; padding: 0.7em 1em; }
    ${GONE} .jp-OutputArea-child:has(> .jupyter-widgets):has(+ * .dif-asleep) { height: 0; visibility: hidden; }
    @keyframes dif-appear { from { visibility: hidden; } }`;
  let scope;
  const load = async name => (await Object.values(scope[`@jupyterlab/${name}`])[0].get())();
  const fetchJson = async name => (await fetch(new URL(name, base), { cache: "no-cache" })).json();

  async function openNew(app, content, title, folder) {
    const { contents } = app.serviceManager;
    // The server picks a free name and refuses to rename onto an existing file, so nothing is ever overwritten.
    let { path } = await contents.newUntitled({ path: folder, type: "notebook" });
    await contents.save(path, { type: "notebook", format: "json", content });
    const taken = new Set((await contents.get(folder)).content.map(file => file.name.toLowerCase()));
    let name = `${title}.ipynb`;
    for (let copy = 2; taken.has(name.toLowerCase()); copy++) name = `${title} ${copy}.ipynb`;
    path = await contents.rename(path, folder ? `${folder}/${name}` : name).then(file => file.path, () => path);
    const panel = await app.commands.execute("docmanager:open", { path, factory: "Notebook" });
    await Promise.all([panel.context.ready, panel.sessionContext.ready]);
    return panel;
  }

  // JSON's strings are Python's too. Line separators and invisible characters are spelt out as well.
  const pythonText = text => JSON.stringify(text).replace(
    /[\p{C}\p{Zl}\p{Zp}]/gu, sign => `\\U${sign.codePointAt(0).toString(16).padStart(8, "0")}`);

  // The guided notebook, opening on a file beside it. Without "./", a leading "~" would mean a home folder.
  async function guideFor(name) {
    const content = await fetchJson("guided_analysis.ipynb");
    const cell = content.cells.find(cell => cell.cell_type === "code");
    cell.source = cell.source.join("").replace("dw.wizard()", () => `dw.wizard(${pythonText(`./${name}`)})`);
    return content;
  }

  // The other end of this link is widgets/persistence/link.py, which explains it.
  const LINK = "dif-widgets";
  const SAVE_WAITS = { idle: 15000, running: 1000 }; // milliseconds at most. A running cell can keep the kernel from answering.
  const outputsOf = cell => cell.sharedModel.getOutputs?.() ?? [];
  const viewOf = output => output.metadata?.dif_widgets_view;
  const viewsIn = cell => outputsOf(cell).map(viewOf).filter(Boolean);
  const positions = (cell, wanted) => outputsOf(cell).flatMap((output, at) => (wanted(output) ? [at] : []));
  const remove = (cell, places) => places.reverse().forEach(at => cell.sharedModel.updateOutputs(at, at + 1));

  function write(cell, { outputs, id, key, choices, copy }) {
    if (outputs) cell.sharedModel.setOutputs(outputs);
    if (choices) cell.setMetadata(key, choices);
    else if (choices === null && cell.getMetadata(key)) cell.deleteMetadata(key);
    if (!copy || !viewsIn(cell).includes(id)) return;
    const [first, ...extra] = positions(cell, output => output.metadata?.dif_widgets_id === id);
    remove(cell, extra);
    if (first !== undefined && outputsOf(cell)[first].metadata.revision !== copy.metadata.revision) cell.outputs.set(first, copy);
  }

  // A pasted copy of a cell would be a second window on the same wizard. It keeps the choices and the results only.
  function detachCopies(added, cells) {
    for (const cell of added.filter(cell => cells.includes(cell))) {
      const elsewhere = cells.filter(other => other !== cell).flatMap(viewsIn);
      remove(cell, positions(cell, output => elsewhere.includes(viewOf(output))));
    }
  }

  function link(context, { createMessage }) {
    const { sessionContext: session, model } = context;
    let linked = false, reloaded = true, writer, subshellId, widgetsSpoke;
    const kernel = () => session.session?.kernel;

    async function ask(saving = false) {
      if (!linked || !kernel()) return;
      const ours = [...model.cells].filter(cell => outputsOf(cell).some(output => output.metadata?.dif_widgets_id || viewOf(output)));
      const views = Object.fromEntries(ours.map(cell => [cell.id, viewsIn(cell)]));
      const content = { comm_id: LINK, data: { page: (writer = kernel().clientId), views, reloaded, saving } };
      const message = createMessage({ msgType: "comm_msg", channel: "shell", session: writer, subshellId, content });
      reloaded = false;
      await kernel().sendShellMessage(message, false, true).done.catch(() => {}); // it fails if the kernel stops
    }
    async function connect() {
      await context.ready;
      const reply = await kernel()?.requestCommInfo({ target_name: LINK }).catch(() => {});
      if (reply?.content.comms?.[LINK]) linked = true;
      await ask();
    }
    // A question goes down the widgets' own queue, so the kernel has heard all that they said before it.
    function overhear(_, { direction, msg: { header, content } }) {
      if (direction !== "send" || header.msg_type !== "comm_msg" || !content.data?.method) return;
      [subshellId, widgetsSpoke] = [header.subshell_id, true];
    }
    function meet() {
      [linked, subshellId] = [false, undefined];
      kernel()?.anyMessage.connect(overhear);
      void connect();
    }
    async function catchUp() {
      do { widgetsSpoke = false; await ask(true); } while (linked && widgetsSpoke);
    }

    session.iopubMessage.connect((_, { header, parent_header: parent, content }) => {
      if (header.msg_type === "display_data" && content.metadata?.dif_widgets_id) {
        linked = true;
        if (parent.session === kernel().clientId) void ask();
      } else if (content.comm_id === LINK && (writer = content.data.writer) === kernel().clientId) {
        const cell = [...model.cells].find(cell => cell.id === content.data.cell);
        if (cell?.type === "code") write(cell, content.data);
      }
    });
    session.kernelChanged.connect(meet);
    session.statusChanged.connect((_, status) => { if (/dead|restarting/.test(status)) [linked, subshellId] = [false, undefined]; });
    session.connectionStatusChanged.connect((_, status) => status === "connected" && connect());
    model.cells.changed.connect((_, { type, newValues }) => type === "add" && queueMicrotask(() => {
      if (!newValues.some(cell => !cell.isDisposed && viewsIn(cell).length)) return;
      detachCopies(newValues, [...model.cells]);
      void ask();
    }));
    // JupyterLab has no signal that can hold a save back.
    for (const name of ["save", "saveAs"]) {
      const save = context[name].bind(context);
      context[name] = async (...given) => {
        const wait = SAVE_WAITS[[...model.cells].some(cell => cell.executionState === "running") ? "running" : "idle"];
        await Promise.race([catchUp(), new Promise(resolve => setTimeout(resolve, wait))]);
        return save(...given);
      };
    }
    meet();
    return () => writer !== kernel()?.clientId && ask();
  }

  // Saving by keyboard leaves the cursor in a text box, which would pass its text on only when it is left.
  function confirmTypedText(_, { id }) {
    const box = document.activeElement;
    if (id.startsWith("docmanager:save") && box.matches(".dif-wizard :is(textarea, input[type=text])")) {
      box.dispatchEvent(new Event("change", { bubbles: true }));
    }
  }

  // ipywidgets marks a wizard when its kernel is restarted, but not when it is shut down or replaced.
  function markWizardsGone(panel) {
    for (const { node } of panel.content.widgets) {
      node.querySelectorAll(".dif-wizard").forEach(wizard => wizard.classList.add("jupyter-widgets-disconnected"));
    }
  }

  const links = new WeakMap(); // several views of a notebook share one
  function follow(panel, messages) {
    panel.sessionContext.kernelChanged.connect((_, { oldValue }) => oldValue && markWizardsGone(panel));
    panel.sessionContext.statusChanged.connect((_, status) => /dead|restarting/.test(status) && markWizardsGone(panel));
    if (!links.has(panel.context)) links.set(panel.context, link(panel.context, messages));
    for (const event of ["pointerdown", "keydown"]) panel.node.addEventListener(event, links.get(panel.context), true);
  }

  async function plugin() {
    const [launcher, apputils, filebrowser, components, notebook, services] = await Promise.all(
      ["launcher", "apputils", "filebrowser", "ui-components", "notebook", "services"].map(load));
    const entries = await fetchJson("notebooks.json");
    const icon = new components.LabIcon({ name: "dif-widgets:curves", svgstr: ICON });
    return {
      id: "dif-widgets:plugin",
      autoStart: true,
      optional: [launcher.ILauncher, apputils.ICommandPalette, filebrowser.IDefaultFileBrowser, notebook.INotebookTracker],
      activate(app, tiles, palette, files, notebooks) {
        // anywidget rejects a promise whenever a script is slow to load, or its widget is closed first. None of ours waits on it.
        window.addEventListener("unhandledrejection", event => {
          if (event.reason?.message !== "[anywidget] Failed to initialize model.") return;
          event.preventDefault();
          console.warn(event.reason);
        });
        document.head.append(Object.assign(document.createElement("style"), { textContent: STYLE + ASLEEP }));
        notebooks?.forEach(panel => follow(panel, services.KernelMessage));
        notebooks?.widgetAdded.connect((_, panel) => follow(panel, services.KernelMessage));
        app.commands.commandExecuted.connect(confirmTypedText);
        async function start(content, title, folder) {
          const panel = await openNew(app, content, title, folder);
          void notebook.NotebookActions.runAll(panel.content, panel.sessionContext).then(() => {
            panel.content.activeCellIndex = 0;
            return panel.content.scrollToItem(0);
          });
          return panel;
        }
        entries.forEach((entry, rank) => {
          const command = `dif-widgets:${entry.id}`;
          app.commands.addCommand(command, {
            label: args => (args.isPalette ? `DIF: ${entry.title}` : entry.label),
            caption: entry.title,
            icon: args => (args.isPalette ? undefined : icon),
            execute: async args => start(await fetchJson(entry.file), entry.name, args.cwd ?? files?.model.path ?? ""),
          });
          tiles?.add({ command, category: CATEGORY, categoryRank: 10, rank });
          palette?.addItem({ command, category: CATEGORY, args: { isPalette: true } });
        });

        function dataFile() {
          const [file, another] = files?.selectedItems() ?? [];
          return file && !another && DATA_FILE.test(file.name) ? file : undefined;
        }
        app.commands.addCommand(ANALYSE_FILE, {
          label: "New DIF Analysis of This File",
          icon,
          isVisible: () => Boolean(dataFile()),
          async execute() {
            const { name } = dataFile();
            // The notebook's name keeps only characters that every system allows.
            const stem = name.replace(DATA_FILE, "").replace(/[^\p{L}\p{M}\p{N}_-]+/gu, " ").trim();
            const title = `DIF analysis of ${[...stem].slice(0, 50).join("") || "a file"}`;
            return start(await guideFor(name), title, files.model.path);
          },
        });
        app.contextMenu.addItem({ command: ANALYSE_FILE, selector: '.jp-DirListing-item[data-isdir="false"]', rank: 1.5 });
      },
    };
  }

  (window._JUPYTERLAB ??= {})["dif-widgets"] = {
    init(shared) { scope = shared; },
    async get() {
      const plugins = scope["@jupyterlab/launcher"] ? [await plugin()] : []; // Voilà loads extensions too
      return () => ({ __esModule: true, default: plugins });
    },
  };
})();
