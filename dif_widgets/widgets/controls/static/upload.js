const PIECE_BYTES = 4 * 2 ** 20;

function render({ model, el }) {
  el.innerHTML = `<label class="dif-drop"><input type="file" title=""></label>
    <div class="dif-uploading" hidden><progress aria-label="Upload"></progress><span></span><button type="button">Cancel upload</button></div>`;
  const [input, status, bar, amount, cancel] = ["input", "div", "progress", "span", "button"].map(tag => el.querySelector(tag));
  input.accept = model.get("accept");
  input.ariaLabel = model.get("label");
  let file, sent;

  function stop() {
    file = null;
    input.value = "";
    status.hidden = true;
  }
  input.onclick = event => file && event.preventDefault(); // a disabled control would lose the focus
  input.onchange = () => {
    if (file) return;
    if (!(file = input.files[0])) return;
    Object.assign(bar, { max: file.size, value: (sent = 0) });
    status.hidden = false;
    model.send({ kind: "start", name: file.name, size: file.size });
  };
  cancel.onclick = () => { input.focus(); stop(); model.send({ kind: "cancel" }); };
  model.on("msg:custom", async ({ more }) => {
    if (!more || !file) return stop();
    amount.textContent = `${(sent / 1e6).toFixed(0)} of ${Math.ceil(file.size / 1e6)} MB`;
    bar.value = sent;
    const piece = await file.slice(sent, (sent += PIECE_BYTES)).arrayBuffer();
    if (file) model.send({ kind: "piece" }, undefined, [piece]);
  });
}

export default { render };
