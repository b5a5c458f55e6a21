// A group's chat. A line stays in the box until the server has it, and is sent again until then.
(() => {
  let heard;
  let sending = false;

  const part = (selector) => document.querySelector(`#chat ${selector}`);

  async function exchange(chat, body) {
    const request = fetch(chat.dataset.url, { method: body ? "POST" : "GET", body });
    const answer = await request.then((response) => response.json()).catch(() => null);
    if (!answer || !chat.isConnected) return null;
    if (answer.html !== undefined) {
      const log = part("ol");
      const lines = document.createRange().createContextualFragment(answer.html).children;
      log.append(...[...lines].slice(log.children.length)); // only new lines are read aloud
      log.scrollTop = log.scrollHeight;
    }
    return answer;
  }

  async function send() {
    const [chat, box] = [part(""), part("input")];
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
    Object.assign(part(".hint"), { hidden: !answer.refusal, innerHTML: answer.refusal });
    // They may have begun the next line in the meantime.
    if (!answer.refusal && box.value.startsWith(text)) box.value = box.value.slice(text.length);
    box.focus();
  }

  addEventListener("click", ({ target }) => target.matches("#chat button") && send());
  addEventListener("keydown", (event) => {
    if (!event.target.matches("#chat input") || event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    send();
  });
  addEventListener("lab:page", () => part("ol")?.scrollTo(0, part("ol").scrollHeight));
  addEventListener("lab:status", async ({ detail: { lines } }) => {
    if (!part("") || lines === heard) return;
    heard = lines;
    if (!(await exchange(part("")))) heard = undefined;
  });
})();
