// Runs inside the sandbox, as text (see drawDiagram.ts). The first message brings Mermaid; each later one
// brings a diagram and a port for the answer.

let queue = Promise.resolve();

function install(library) {
  const script = document.createElement("script");
  script.textContent = library;
  document.head.append(script);
}

async function draw({ source, themeVariables }) {
  mermaid.initialize({
    startOnLoad: false,
    securityLevel: "strict",
    suppressErrorRendering: true,
    htmlLabels: false,
    theme: "base",
    themeCSS: ".edgeLabel rect { opacity: 1 }",
    fontFamily: themeVariables.fontFamily,
    themeVariables,
  });
  const holder = document.createElement("template");
  holder.innerHTML = (await mermaid.render("diagram", source)).svg;
  const svg = holder.content.querySelector("svg");
  const { width, height } = svg.viewBox.baseVal;
  svg.removeAttribute("style");
  svg.setAttribute("width", width);
  svg.setAttribute("height", height);
  return { svg: new XMLSerializer().serializeToString(svg), width, height };
}

addEventListener("message", (event) => {
  if (event.source !== parent) return;
  event.ports[0].onmessage = ({ data, ports: [reply] }) => {
    if (data.library) return install(data.library);
    // One at a time: Mermaid's settings are global.
    queue = queue.then(async () => reply.postMessage(await draw(data).catch(() => null)));
  };
});
