function render({ model, el }) {
  const input = properties => make("input", { name: "answer", autocomplete: "off", ...properties });
  const choices = model.get("options").map(value => make("label", {}, input({ type: "radio", value }), value));
  const entry = choices.length ? choices : [make("label", {}, "Your answer", input({ type: "text" }))];
  const legend = make("legend", {}, make("strong", {}, model.get("title")), " ", model.get("question"));
  const feedback = make("div", { role: "status" });
  const check = make("button", { className: "jupyter-button dif-primary" }, "Check");
  const form = make("form", { className: "dif-exercise" }, make("fieldset", {}, legend, ...entry), check, feedback);
  const field = form.elements.answer;

  function follow() {
    const answer = model.get("answer");
    // The kernel may be some keys behind a student who is typing.
    if (!form.contains(document.activeElement)) field.value = answer.given;
    // Feedback is only ever about the answer that is showing.
    feedback.innerHTML = answer.given === field.value ? answer.feedback : "";
  }

  form.addEventListener("submit", event => {
    event.preventDefault();
    model.send({ given: field.value, check: true });
  });
  form.addEventListener("input", () => {
    feedback.replaceChildren();
    model.send({ given: field.value, check: false });
  });
  model.on("change:answer", follow);
  follow();
  el.append(form);
}

export default { render };
