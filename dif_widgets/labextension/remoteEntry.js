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
  const GONE = ".jp-OutputArea:not(:has(.dif-guided:not(.jupyter-widgets-disconnected)))";
  const ASLEEP = `
    ${GONE} .dif-asleep { animation: dif-appear 0s 1.5s backwards; background: var(--jp-layout-color2); border-left: 4px solid #c98a00; display: block !important; padding: 0.7em 1em; }
    ${GONE} .jp-OutputArea-child:has(+ * .dif-asleep) { height: 0; visibility: hidden; }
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

  // JupyterLab forgets which output a display id belongs to when the page is reloaded.
  function keepSavedResultsCurrent(panel) {
    panel.sessionContext.iopubMessage.connect((_, { header, content }) => {
      const id = header.msg_type === "update_display_data" && content.metadata?.dif_widgets_id;
      for (const { outputs } of id ? panel.model.cells : []) {
        for (let at = 0; at < (outputs?.length ?? 0); at++) {
          if (outputs.get(at).metadata.dif_widgets_id !== id) continue;
          outputs.set(at, { output_type: "display_data", data: content.data, metadata: content.metadata });
        }
      }
    });
  }

  // A cell's metadata outlasts its outputs, and goes to the kernel whenever the cell is run.
  function keepChoicesInTheCell(panel) {
    panel.sessionContext.iopubMessage.connect((_, { header, content }) => {
      const id = header.msg_type === "update_display_data" && content.metadata?.dif_widgets_wizard;
      for (const cell of id ? panel.model.cells : []) {
        const outputs = Array.from({ length: cell.outputs?.length ?? 0 }, (_, at) => cell.outputs.get(at));
        if (!outputs.some(output => output.metadata.dif_widgets_wizard === id)) continue;
        if (content.metadata.choices) cell.setMetadata("dif_widgets", content.metadata.choices);
        else cell.deleteMetadata("dif_widgets");
      }
    });
  }

  // ipywidgets marks a wizard when its kernel is restarted, but not when it is shut down or replaced.
  function markWizardsGone(panel) {
    for (const { node } of panel.content.widgets) {
      node.querySelectorAll(".dif-guided").forEach(wizard => wizard.classList.add("jupyter-widgets-disconnected"));
    }
  }

  function follow(panel) {
    panel.sessionContext.kernelChanged.connect((_, { oldValue }) => oldValue && markWizardsGone(panel));
    panel.sessionContext.statusChanged.connect((_, status) => /dead|restarting/.test(status) && markWizardsGone(panel));
    keepSavedResultsCurrent(panel);
    keepChoicesInTheCell(panel);
  }

  async function plugin() {
    const [launcher, apputils, filebrowser, components, notebook] = await Promise.all(
      ["launcher", "apputils", "filebrowser", "ui-components", "notebook"].map(load));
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
        notebooks?.forEach(follow);
        notebooks?.widgetAdded.connect((_, panel) => follow(panel));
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
      const plugins = [await plugin()];
      return () => ({ __esModule: true, default: plugins });
    },
  };
})();
