htmx.onLoad((part) => {
  for (const dialog of [part, ...part.querySelectorAll("dialog")]) {
    if (dialog.matches("dialog[data-open]")) dialog.showModal();
  }
});

for (const name of ["htmx:responseError", "htmx:sendError"]) {
  document.addEventListener(name, () => (htmx.find("#trouble").value = "요청을 처리하지 못했습니다."));
}

customElements.define(
  "lobby-field",
  class extends HTMLElement {
    static formAssociated = true;

    connectedCallback() {
      const internals = this.attachInternals();
      const root = this.attachShadow({ mode: "open", delegatesFocus: true });
      root.innerHTML = '<label><span part="label"></span> <input part="control" inputmode="numeric"></label>';
      root.querySelector("span").textContent = this.getAttribute("label");
      const input = root.querySelector("input");
      input.oninput = () => internals.setFormValue(input.value);
      input.onkeydown = (event) => { if (event.key == "Enter") internals.form.requestSubmit(); };
    }
  },
);
