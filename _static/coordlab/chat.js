// A group's chat. A line stays in the box until the server has it, and is sent again until then.
(() => {
  const DRAFT = "coordlab-draft";
  const NEAR_THE_END_PX = 12;
  const COUNT_FROM = 0.8; // the share of the longest line from which its length is shown
  let linesHeard;
  let sending = false;

  const find = (selector = "") => document.querySelector(`#chat ${selector}`);
  const scrollToEnd = (log) => log.scrollTo(0, log.scrollHeight);

  function showLines(html) {
    const log = find("ol");
    const readsTheEnd = log.scrollHeight - log.scrollTop - log.clientHeight < NEAR_THE_END_PX;
    const lines = document.createRange().createContextualFragment(html).children;
    log.append(...[...lines].slice(log.children.length)); // a screen reader then reads only the new lines
    if (readsTheEnd) scrollToEnd(log);
  }

  async function exchange(chat, body) {
    const request = fetch(chat.dataset.url, { method: body ? "POST" : "GET", body });
    const answer = await request.then((response) => response.json()).catch(() => null);
    if (!answer || !chat.isConnected) return null;
    if (answer.html !== undefined) showLines(answer.html);
    return answer;
  }

  async function send() {
    const [chat, box] = [find(), find("input")];
    const text = box.value;
    if (sending || !text.trim()) return;
    sending = true;
    const body = new URLSearchParams({ text, number: chat.querySelectorAll(".own").length + 1 });
    let answer;
    while (chat.isConnected && !(answer = await exchange(chat, body))) {
      await new Promise((resume) => setTimeout(resume, 1000));
    }
    sending = false;
    if (!answer) return;
    Object.assign(find(".hint"), { hidden: !answer.refusal, innerHTML: answer.refusal });
    if (!answer.refusal) {
      // The person may have begun the next line in the meantime.
      if (box.value.startsWith(text)) box.value = box.value.slice(text.length);
      noteDraft();
      scrollToEnd(find("ol"));
    }
    box.focus({ preventScroll: true });
  }

  // The box has no maxlength, because a browser would cut a longer line without telling anyone.
  function noteDraft() {
    const { url, longest } = find().dataset;
    const [text, count] = [find("input").value, find("output")];
    const length = [...text].length;
    Object.assign(count, { hidden: length < COUNT_FROM * longest, value: `${length} / ${longest}` });
    count.classList.toggle("too-long", length > longest);
    try {
      sessionStorage.setItem(DRAFT, JSON.stringify({ url, text }));
    } catch {} // storage is switched off
  }

  function restoreDraft() {
    try {
      const draft = JSON.parse(sessionStorage.getItem(DRAFT));
      if (draft?.url === find().dataset.url) find("input").value = draft.text;
    } catch {}
    noteDraft();
  }

  function showPause(paused) {
    if (find("input").readOnly && !paused) find(".hint").hidden = true;
    find("input").readOnly = find("button").disabled = paused;
  }

  addEventListener("click", ({ target }) => target.matches("#chat button") && send());
  addEventListener("input", ({ target }) => target.matches("#chat input") && noteDraft());
  addEventListener("keydown", (event) => {
    // Safari reports the Enter that ends an IME composition only by this key code.
    const composing = event.isComposing || event.keyCode === 229;
    if (!event.target.matches("#chat input") || event.key !== "Enter" || composing) return;
    event.preventDefault();
    send();
  });
  addEventListener("lab:page", () => {
    if (!find()) return;
    restoreDraft();
    scrollToEnd(find("ol"));
  });
  addEventListener("lab:status", async ({ detail: { lines, paused } }) => {
    if (!find()) return;
    showPause(paused);
    if (lines === linesHeard) return;
    linesHeard = lines;
    if (!(await exchange(find()))) linesHeard = undefined;
  });
})();
