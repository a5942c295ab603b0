"use strict";
const byId = (id) => document.getElementById(id);

// Strings are appended as text, so a review can never become markup.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function side(title, file, line, text) {
  const place = file ? ` · ${file}${line === null ? "" : ":" + line}` : "";
  return element("div", "side", element("div", "soft", title + place), element("div", "text", text ?? "(text not found)"));
}

function sides(pair) {
  return [
    side("Person", pair.thread_file, pair.thread_line, pair.comment),
    side("AI reviewer", pair.file, pair.line, pair.finding_text),
  ];
}
