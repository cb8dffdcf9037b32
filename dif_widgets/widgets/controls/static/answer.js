function render({ model, el }) {
  const input = properties => make("input", { name: "answer", autocomplete: "off", ...properties });
  const choices = model.get("options").map(value => make("label", {}, input({ type: "radio", value }), value));
  const entry = choices.length ? choices : [make("label", {}, "Your answer", input({ type: "text" }))];
  const legend = make("legend", {}, make("strong", {}, model.get("title")), " ", model.get("question"));
  const feedback = make("div", { role: "status" });
  const check = make("button", { className: "jupyter-button dif-primary" }, "Check");
  const form = make("form", { className: "dif-exercise" }, make("fieldset", {}, legend, ...entry), check, feedback);
  const given = () => new FormData(form).get("answer");

  form.addEventListener("submit", event => {
    event.preventDefault();
    model.send({ given: given() });
  });
  // Feedback is only ever about the answer that is showing.
  form.addEventListener("input", () => feedback.replaceChildren());
  model.on("msg:custom", reply => {
    if (reply.given === given()) feedback.innerHTML = reply.feedback;
  });
  el.append(form);
}

export default { render };
