// Asks the server what the numbers in a calculator would pay. The page never holds the formula.
(() => {
  const PAUSE_MS = 200; // after the last key
  const latest = new WeakMap(); // each calculator's last request, so that older replies are dropped
  let timer;

  async function calculate(calculator) {
    const output = calculator.querySelector("output");
    const fields = [...calculator.querySelectorAll("[data-input]")];
    const query = new URLSearchParams(fields.map((field) => [field.dataset.input, field.value]));
    const participant = location.pathname.match(/^\/p\/\w+/);
    latest.set(calculator, query);
    let reply = { text: calculator.dataset.offline };
    try {
      const response = participant && (await fetch(`${participant[0]}/calculator?${query}`));
      if (response?.ok) reply = await response.json();
    } catch {} // the network or the server is down
    if (latest.get(calculator) !== query) return;
    output.textContent = reply.text;
    for (const field of fields) {
      if (field.dataset.input === reply.wrong) field.setAttribute("aria-invalid", "true");
      else field.removeAttribute("aria-invalid");
    }
  }

  addEventListener("input", ({ target }) => {
    const calculator = target.closest(".calculator");
    if (!calculator) return;
    // The points for the earlier numbers must not stand beside the new ones.
    latest.delete(calculator);
    calculator.querySelector("output").textContent = "…";
    clearTimeout(timer);
    timer = setTimeout(calculate, PAUSE_MS, calculator);
  });

  // A browser would take Enter in any field as confirming the real choice.
  addEventListener("keydown", (event) => {
    const calculator = event.key === "Enter" && event.target.closest(".calculator");
    if (!calculator) return;
    event.preventDefault();
    calculate(calculator);
  });
})();
