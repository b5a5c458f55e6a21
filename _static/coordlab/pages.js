// Sends forms and loads pages in place. A failed navigation would leave the browser's error page,
// and lose the choice. This keeps the page and tries again. Other scripts listen for "lab:page".
(() => {
  const PATIENCE_MS = 20000;
  const headers = { "x-next-page": "1" };
  let address = location.href;
  let busy = false;

  const announce = (name) => dispatchEvent(new Event(name));

  async function answerTo(url, body) {
    for (let failures = 0; ; failures++) {
      try {
        const signal = AbortSignal.timeout?.(PATIENCE_MS);
        const response = await fetch(url, { method: body ? "POST" : "GET", body, signal, headers });
        // The server may send the next page at once, with its address, and not redirect to it.
        const next = response.headers.get("content-location");
        const from = new URL(next ?? "", response.url).href;
        if (response.status < 500) return { from, moved: response.redirected || Boolean(next), html: await response.text() };
      } catch {} // the network or the server is down
      document.getElementById(body ? "unsent" : "offline").hidden = false;
      await new Promise((resume) => setTimeout(resume, Math.min(500 * (failures + 1), 2000)));
    }
  }

  // A study's own scripts and styles expect a page of their own.
  const isPlain = (page) =>
    "lab" in page.body.dataset && !page.querySelector("script:not([data-lab]), style, link:not([data-lab])");

  async function load(url = address, body = null) {
    if (busy) return;
    busy = true;
    document.body.classList.toggle("sending", Boolean(body));
    const { from, moved, html } = await answerTo(url, body);
    const page = new DOMParser().parseFromString(html, "text/html");
    const answeredInPlace = body && !moved && "lab" in page.body.dataset;
    if (!answeredInPlace && !(isPlain(page) && isPlain(document))) return location.replace(from);
    // Back then stays within the study, and leads to the current page.
    history[body && moved ? "pushState" : "replaceState"](null, "", from);
    address = from;
    document.body.replaceWith(page.body);
    for (const inert of document.body.querySelectorAll("script")) {
      inert.replaceWith(document.createRange().createContextualFragment(inert.outerHTML));
    }
    if (answeredInPlace) refill(body);
    scrollTo(0, 0);
    document.querySelector("[aria-invalid], [autofocus]")?.focus({ preventScroll: true });
    busy = false;
    announce("lab:page");
  }

  function refill(sent) {
    for (const field of document.querySelectorAll("#form :is(input, textarea):not([type=hidden])")) {
      if (/radio|checkbox/.test(field.type)) field.checked = sent.getAll(field.name).includes(field.value);
      else if (sent.has(field.name)) field.value = sent.get(field.name);
    }
  }

  addEventListener("submit", (event) => {
    if (event.target.id !== "form" || event.defaultPrevented) return;
    event.preventDefault();
    if (busy) return;
    const body = new URLSearchParams(new FormData(event.target));
    if (event.submitter?.name) body.append(event.submitter.name, event.submitter.value);
    event.submitter?.classList.add("pressed");
    load(address, body);
  });
  addEventListener("click", (event) => {
    const link = event.target.closest("a[data-in-place]");
    if (!link) return;
    event.preventDefault();
    load(link.getAttribute("href") || address);
  });
  addEventListener("lab:stale", () => load());
  addEventListener("popstate", () => load());
  addEventListener("pageshow", (event) => event.persisted && location.reload());
  addEventListener("DOMContentLoaded", () => announce("lab:page"));
})();
