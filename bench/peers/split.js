// The least that a page could do for a link: fetch the log, split it into lines, and show some.

fetch(location.search.slice(1))
  .then((response) => response.text())
  .then((text) => document.body.append(Object.assign(document.createElement("pre"), { textContent: text.split("\n").slice(-50).join("\n") })));
