"use strict";
const byId = (id) => document.getElementById(id);

// Strings are appended as text, so a review can never become markup.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

const place = (file, line) => (file && line !== null ? `${file}:${line}` : file);

// The fences stay in view, so that the text is whole; what they hold is set as code.
function prose(text) {
  const parts = (text ?? "(text not found)").split(/(^ *```.*\n[^]*?^ *```|`[^`\n]+`)/m);
  return element("div", "text", ...parts.map((part, at) => (at % 2 ? element("code", "", part) : part)));
}

function side(title, file, line, text) {
  return element("div", "side", element("div", "soft", [title, place(file, line)].filter(Boolean).join(" · ")), prose(text));
}
