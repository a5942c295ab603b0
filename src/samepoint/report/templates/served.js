async function post(path, options) {
  let response, reply;
  try {
    response = await fetch(path, { method: "POST", signal: AbortSignal.timeout(30000), ...options });
    reply = await response.json();
  } catch {
    throw new Error("The server does not answer. Start `samepoint label` again and open its new address; earlier answers are safe.");
  }
  // Answers from another tab are taken in only with the item, so that none is replaced unseen.
  const unseen = response.ok && !reply.message && items[at] ? idsOf(items[at]).map((id) => [id, answerOf(id)]) : [];
  if (reply.answers) answers = { ...reply.answers, ...Object.fromEntries(unseen) };
  if (!response.ok) throw Object.assign(new Error(reply.message), { isOvertaken: response.status === 409 });
  return reply.message;
}

async function keep(changes) {
  await post("answers", { headers: { "Content-Type": "application/json" }, body: JSON.stringify(changes) });
  for (const { id, now } of changes) answers[id] = now;
}

byId("load").onclick = () => byId("file").click();
byId("file").onchange = ({ target }) =>
  act(async () => {
    const [file] = target.files;
    try {
      if (file) say(await post("sheet?name=" + encodeURIComponent(file.name), { body: file }));
      if (file) show(nextOpen(0));
    } catch (error) {
      say(`Nothing was loaded. ${error.message}`, true);
    }
    target.value = "";
  });
Object.assign(byId("more"), { hidden: !content.has_more, href: "?reviews=" + (content.per_row + 5) });
