// Each script is loaded once for the page, however many widgets use it.
const modules = (globalThis.difModules ??= new Map());
function load(source) {
  if (!modules.has(source)) modules.set(source, import(URL.createObjectURL(new Blob([source], { type: "text/javascript" }))));
  return modules.get(source);
}

let initialized;
async function render({ model, ...rest }) {
  const { default: widget } = await load(model.get("source"));
  const owner = model.get("owner");
  // While the script loaded, the step may have been left and its widgets closed.
  const missing = error => { if (!rest.signal.aborted) throw error; };
  await (initialized ??= model.widget_manager.get_model(owner).then(model => widget.initialize?.({ model }), missing));
  if (!rest.signal.aborted) return widget.render({ ...rest, model: await rest.host.getModel(`anywidget:${owner}`) });
}

export default { render };
