// The side panel, and what choosing something in it or on the stage does. Labels only ever become text nodes.

import { layOut } from "./layout.js";
import { farEnd, matching, networkOf } from "./model.js";
import { Stage } from "./stage.js";

/** @import { Cluster, GraphData, Neuron } from "./model.js" */

const MAX_ROWS = 200;
/** @type {Record<string, string>} */
const HEADINGS = {
  wormhole: "Wormholes",
  lesson: "Weaker lessons",
  partner: "Used together",
  sequel: "One task to the next",
  co_change: "Committed together",
};

/** @type {GraphData} */
const graph = JSON.parse(byId("graph", HTMLElement).textContent ?? "");
const network = networkOf(graph);
const search = byId("search", HTMLInputElement);
const list = byId("list", HTMLElement);
const stage = new Stage(network, byId("network", HTMLCanvasElement), byId("focus", HTMLCanvasElement), (neuron) =>
  neuron ? showNeuron(neuron) : showSearch(),
);

layOut(network);
document.title = `${graph.name} · brainbox`;
byId("name", HTMLElement).textContent = graph.name;
byId("totals", HTMLElement).textContent = [
  counted(network.neurons.length, "neuron"),
  counted(network.synapses.length, "synapse"),
  ...(graph.more > 0 ? [`${graph.more.toLocaleString("en")} more left out`] : []),
].join(" · ");
byId("empty", HTMLElement).hidden = network.neurons.length > 0;
byId("fit", HTMLElement).addEventListener("click", showAll);
search.addEventListener("input", showSearch);
addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    showAll();
  } else if (event.key === "Enter" && event.target === search) {
    list.querySelector("button")?.click();
  } else if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.select();
  }
});
showAll();

function showAll() {
  search.value = "";
  showSearch();
  stage.fit(network.clusters);
}

/** Lists what the search box matches, or the clusters if it is empty. */
function showSearch() {
  if (search.value.trim() === "") {
    stage.show(undefined);
    /** @param {Cluster} cluster */
    const clusterRow = (cluster) =>
      row("●", cluster.colour, cluster.label, String(cluster.neurons.length), () => showCluster(cluster));
    fill(element("h3", counted(network.clusters.length, "cluster")), ...rows(network.clusters, clusterRow));
    return;
  }
  const neurons = matching(network, search.value);
  stage.show({ neurons, synapses: [] });
  fill(element("h3", `${neurons.length.toLocaleString("en")} found`), ...rows(neurons, neuronRow));
}

/** @param {Cluster} cluster */
function showCluster(cluster) {
  const { neurons } = cluster;
  const synapses = network.synapses.filter(
    ({ source, target }) => source.cluster === cluster && target.cluster === cluster,
  );
  stage.show({ neurons, synapses });
  stage.fit([cluster]);
  fill(element("h2", cluster.label), element("h3", counted(neurons.length, "neuron")), ...rows(neurons, neuronRow));
}

/**
 * @param {Neuron} neuron
 * @returns {Neuron[]} What is now in focus.
 */
function showNeuron(neuron) {
  const { data } = neuron;
  const synapses = neuron.synapses.toSorted((a, b) => b.weight - a.weight);
  const neurons = [neuron, ...synapses.map((synapse) => farEnd(synapse, neuron))];
  stage.show({ neurons, synapses });
  const facts = Object.entries({
    kind: data.kind,
    weight: data.weight.toFixed(2),
    myelination: data.myelination.toFixed(2),
    ...(data.warmth ? { warmth: data.warmth } : {}),
    cluster: neuron.cluster.label,
  });
  const groups = Object.entries(HEADINGS).flatMap(([kind, heading]) => {
    const group = synapses.filter((synapse) => synapse.kind === kind);
    const lines = rows(group, (synapse) => neuronRow(farEnd(synapse, neuron), synapse.weight.toFixed(2)));
    return group.length > 0 ? [element("h3", heading), ...lines] : [];
  });
  const table = element("dl", ...facts.flatMap(([name, value]) => [element("dt", name), element("dd", value)]));
  fill(element("h2", data.label), table, ...groups);
  return neurons;
}

/** @type {(neuron: Neuron, note?: string) => HTMLElement} */
function neuronRow(neuron, note = "") {
  const mark = neuron.data.kind === "file" ? "●" : "◆";
  return row(mark, neuron.colour, neuron.data.label, note, () => stage.fit(showNeuron(neuron)));
}

/** @type {<T>(items: T[], rowOf: (item: T) => HTMLElement) => HTMLElement[]} */
function rows(items, rowOf) {
  const more = items.length > MAX_ROWS ? [element("h3", `and ${items.length - MAX_ROWS} more`)] : [];
  return [...items.slice(0, MAX_ROWS).map((item) => rowOf(item)), ...more];
}

/** @type {(mark: string, colour: string, label: string, note: string, choose: () => void) => HTMLElement} */
function row(mark, colour, label, note, choose) {
  const icon = element("i", mark);
  icon.style.color = colour;
  const button = element("button", icon, element("span", label), element("small", note));
  button.addEventListener("click", choose);
  return button;
}

/** @param {HTMLElement[]} children */
function fill(...children) {
  list.replaceChildren(...children);
  list.scrollTop = 0;
}

/** @type {(tag: string, ...children: (string | HTMLElement)[]) => HTMLElement} */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** @type {(count: number, noun: string) => string} */
function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @type {<T extends HTMLElement>(id: string, type: new () => T) => T} */
function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}
