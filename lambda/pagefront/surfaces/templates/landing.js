const form = document.querySelector("form");
const statusLine = document.querySelector("#status");
const results = document.querySelector("#results");
const version = "2026-07-28";
let latest = 0;

async function search(query, id) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": version,
    "io.modelcontextprotocol/clientCapabilities": {},
    "io.modelcontextprotocol/clientInfo": { name: "pagefront-landing-page", version: "1" },
  };
  const response = await fetch(form.dataset.endpoint, {
    method: "POST",
    headers: { "Content-Type": "application/json", "MCP-Protocol-Version": version, "Mcp-Method": "tools/call", "Mcp-Name": "search" },
    body: JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params: { name: "search", arguments: { query }, _meta } }),
  });
  const { result, error } = await response.json();
  if (error || result.isError) throw new Error(error ? error.message : result.content[0].text);
  return result.structuredContent.results;
}

// The site's text only ever becomes textContent, never markup.
function item(hit) {
  const [row, link, passage] = ["li", "a", "p"].map((tag) => document.createElement(tag));
  link.href = hit.url;
  link.textContent = hit.heading === hit.title ? hit.title : `${hit.title} › ${hit.heading}`;
  passage.textContent = hit.text.replace(/^#+ .*\n/gm, "").replace(/!?\[([^\]]*)\]\([^)]*\)/g, "$1").replace(/`|\*\*/g, "");
  row.dir = "auto";
  row.append(link, passage);
  return row;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const id = ++latest;
  statusLine.textContent = "Searching…";
  let hits = [];
  let message = "No page matches.";
  try {
    hits = await search(form.elements.query.value, id);
  } catch (error) {
    message = `The search failed: ${error.message}`;
  }
  if (id !== latest) return;
  results.replaceChildren(...hits.map(item));
  statusLine.textContent = hits.length ? "" : message;
});

for (const button of document.querySelectorAll(".snippet button")) {
  button.addEventListener("click", async () => {
    const code = button.previousElementSibling;
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = "Copy"), 2000);
    } catch {
      getSelection().selectAllChildren(code);
    }
  });
}
