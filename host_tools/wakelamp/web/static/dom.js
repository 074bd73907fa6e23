// Text reaches the page only through these, so a name never becomes markup.

export const $ = (id) => document.getElementById(id);

export function element(tag, children = [], className = "") {
  const made = document.createElement(tag);
  made.append(...[children].flat());
  if (className) made.className = className;
  return made;
}

export function notify(id, text = "", { good = false } = {}) {
  if ($(id).textContent !== text) $(id).textContent = text; // a screen reader would say it again
  $(id).hidden = !text;
  $(id).classList.toggle("good", good);
}

// Adds to a list's end. A list in a `.scroller` keeps that end in view by itself.
export function appendTo(list, item, most) {
  list.append(item);
  if (list.children.length > most) list.firstChild.remove();
}

// Returns the children of a description list. A pair is a heading, and then its content.
export const rows = (pairs) =>
  pairs.flatMap(([heading, ...content]) => [element("dt", heading), element("dd", content.flat())]);

// What to say to a lamp, which may have no name.
export const sentence = (name, wording) => `“${name && `${name}, `}${wording}”`;

export function save(name, contents) {
  const href = URL.createObjectURL(new Blob([contents]));
  Object.assign(element("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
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
