// Text reaches the page only through these, so a name never becomes markup.

export const $ = (id) => document.getElementById(id);

export function element(tag, children = [], className = "") {
  const made = document.createElement(tag);
  made.append(...[children].flat());
  if (className) made.className = className;
  return made;
}

export function notify(id, text = "", { good = false } = {}) {
  $(id).textContent = text;
  $(id).hidden = !text;
  $(id).classList.toggle("good", good);
}

// Adds to a list's end, and keeps that in view unless the reader has scrolled away.
export function appendTo(list, item, most) {
  const isAtEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 8;
  list.append(item);
  if (list.children.length > most) list.firstChild.remove();
  if (isAtEnd) list.scrollTop = list.scrollHeight;
}

// A button that is disabled would lose the keyboard's focus, so it only ignores presses meanwhile.
export function onPress(id, noticeId, action) {
  const button = $(id);
  button.onclick = async () => {
    if (button.ariaDisabled === "true") return;
    button.ariaDisabled = "true";
    notify(noticeId);
    try {
      await action();
    } catch (error) {
      notify(noticeId, error.message);
    } finally {
      button.ariaDisabled = null;
    }
  };
}
