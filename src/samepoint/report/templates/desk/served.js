// The keeper of the served page: each answer goes to the server, which has it on disk before it replies.
const SLOW_MS = 700;
const PATIENCE_MS = 10000;

function destination(item) {
  return `Each answer is saved to ${item?.settles ? content.files.settlements : content.files.answers}`;
}

function takeIn(state) {
  Object.assign(given, { answers: state.answers, settlements: state.settlements });
  standing = state.standing;
  Object.assign(byId("more"), { hidden: !standing.deeper, href: "?" + new URLSearchParams({ who: content.who, new: 1, depth: standing.deeper }) });
  byId("notice").textContent = state.notice ?? "";
}

async function post(path, query, options) {
  const slow = setTimeout(() => say("Saving… the server is slow to answer."), SLOW_MS);
  const address = `${path}?${new URLSearchParams({ who: content.who, depth: content.depth, ...query })}`;
  try {
    const response = await fetch(address, { method: "POST", signal: AbortSignal.timeout(PATIENCE_MS), ...options });
    return { status: response.status, ...(await response.json()) };
  } catch (error) {
    if (error.name === "TimeoutError") throw new Error("The server hangs. See its terminal, then answer again.");
    const first = shown && typedNote() !== noteOf(shown) ? "Copy your note first. " : "";
    throw new Error(`The server does not answer. ${first}Start it again and open its new address; earlier answers are safe.`);
  } finally {
    clearTimeout(slow);
  }
}

async function keep(changes, item) {
  const reply = await post("answers", {}, { headers: { "Content-Type": "application/json" }, body: JSON.stringify(changes) });
  const ownNote = noteOf(item);
  if (reply.answers) {
    // Another tab's answer to the item on screen is taken in only with a word, so that it is not replaced unseen.
    const onScreen = reply.status === 200 && shown ? shown.ids.map((id) => [id, answerOf(shown, id)]) : [];
    takeIn(reply);
    for (const [id, said] of onScreen) shelfOf(shown)[id] = said;
  }
  if (reply.status !== 200) throw Object.assign(new Error(reply.message), { isOvertaken: reply.status === 409, ownNote });
}

async function loadSheet(file) {
  try {
    const reply = await post("sheet", { name: file.name }, { body: file });
    if (reply.status !== 200) throw new Error(reply.message);
    takeIn(reply);
    begin();
    say(reply.message);
  } catch (error) {
    say(`Nothing was loaded. ${error.message}`, true);
  }
}

byId("load").onclick = () => byId("file").click();
byId("file").onchange = ({ target }) =>
  act(async () => {
    if (target.files[0]) await loadSheet(target.files[0]);
    target.value = "";
    target.blur();
  });
takeIn(content);
begin();
