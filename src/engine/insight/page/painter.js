// Draws the network, or a part of it, on a canvas.

import { QUERY_COLOUR } from "./model.js";

/** @import { Disc, Network, Neuron, Synapse } from "./model.js" */
/** @typedef {{ x: number, y: number, scale: number }} Camera Takes the layout's points to the screen's. */

const MAX_LABELS = 120;
const LABEL_HEIGHT = 15;
/** On screen, a smaller neuron or cluster goes without its name. */
const NAMED_NEURON_RADIUS = 6;
const NAMED_CLUSTER_RADIUS = 16;
/** Zooming in further than this spreads the neurons and no longer enlarges them. */
const LARGEST_SCALE = 1.8;

export class Painter {
  /**
   * Clears the canvas for one picture.
   * @param {HTMLCanvasElement} canvas
   * @param {Camera} camera
   */
  constructor(canvas, camera) {
    const context = canvas.getContext("2d");
    if (!context) throw new Error("this browser cannot draw on a canvas");
    this.context = context;
    this.camera = camera;
    this.width = canvas.clientWidth;
    this.height = canvas.clientHeight;
    /** @type {{ x: number, y: number, width: number }[]} */
    this.labels = [];
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
  }

  /** @param {Network} network */
  whole({ clusters, neurons, synapses }) {
    this.context.globalAlpha = 0.06;
    for (const cluster of clusters) this.shape(this.project(cluster), cluster.colour, true);
    const boldness = Math.min(3, Math.max(1, 30 / Math.sqrt(synapses.length), this.camera.scale));
    for (const synapse of synapses) {
      const isInside = synapse.source.cluster === synapse.target.cluster;
      this.line(synapse, boldness * (isInside ? 0.12 + 0.25 * synapse.weight : 0.035 + 0.1 * synapse.weight));
    }
    this.neurons(neurons);
    this.context.font = "600 12px system-ui, sans-serif";
    for (const cluster of clusters) {
      const { x, y, radius } = this.project(cluster);
      // The end of a path says most, and the side panel has the rest.
      const name = cluster.label.split("/").slice(-2).join("/");
      if (radius >= NAMED_CLUSTER_RADIUS) this.label(name, x, y - radius - 4, cluster.colour);
    }
    this.names(neurons.filter((neuron) => neuron.radius * this.camera.scale >= NAMED_NEURON_RADIUS));
  }

  /**
   * @param {Neuron[]} neurons In the order in which they get room for their names.
   * @param {Synapse[]} synapses
   */
  part(neurons, synapses) {
    for (const synapse of synapses) this.line(synapse, 0.35 + 0.6 * synapse.weight);
    this.neurons(neurons);
    this.names(neurons);
  }

  /** @param {Neuron[]} neurons */
  neurons(neurons) {
    this.context.globalAlpha = 1;
    for (const neuron of neurons) this.shape(this.dot(neuron), neuron.colour, neuron.data.kind === "file");
  }

  /** @param {Neuron[]} neurons */
  names(neurons) {
    this.context.font = "11px system-ui, sans-serif";
    for (const neuron of neurons) {
      const { x, y, radius } = this.dot(neuron);
      this.label(neuron.name, x, y + radius + 12, "#e8edf6");
    }
  }

  /** @type {(disc: Disc, colour: string, isRound: boolean) => void} */
  shape({ x, y, radius }, colour, isRound) {
    if (!this.shows(x, y, radius)) return;
    const { context } = this;
    context.fillStyle = colour;
    context.beginPath();
    if (isRound) {
      context.arc(x, y, radius, 0, 2 * Math.PI);
    } else {
      context.moveTo(x - radius, y);
      context.lineTo(x, y - radius);
      context.lineTo(x + radius, y);
      context.lineTo(x, y + radius);
    }
    context.fill();
  }

  /** @type {(synapse: Synapse, opacity: number) => void} */
  line(synapse, opacity) {
    const [from, to] = [this.project(synapse.source), this.project(synapse.target)];
    if (!this.shows(from.x, from.y, 0) && !this.shows(to.x, to.y, 0)) return;
    const { context } = this;
    context.globalAlpha = Math.min(1, opacity);
    context.strokeStyle = synapse.kind === "wormhole" ? QUERY_COLOUR : synapse.target.colour;
    // Lines of one device pixel take the rasteriser's fast path.
    context.lineWidth = 1 / devicePixelRatio;
    context.beginPath();
    context.moveTo(from.x, from.y);
    context.lineTo(to.x, to.y);
    context.stroke();
  }

  /**
   * Writes a label, unless an earlier one is in its way.
   * @type {(text: string, x: number, y: number, colour: string) => void}
   */
  label(text, x, y, colour) {
    if (this.labels.length >= MAX_LABELS || !this.shows(x, y, 0)) return;
    const { context } = this;
    const width = context.measureText(text).width + 8;
    const isTaken = this.labels.some(
      (other) => Math.abs(other.y - y) < LABEL_HEIGHT && Math.abs(other.x - x) < (other.width + width) / 2,
    );
    if (isTaken) return;
    this.labels.push({ x, y, width });
    context.fillStyle = "#0b0f17b8";
    context.fillRect(x - width / 2 + 2, y - 11, width - 4, LABEL_HEIGHT - 1);
    context.fillStyle = colour;
    context.textAlign = "center";
    context.fillText(text, x, y);
  }

  /** @param {Neuron} neuron */
  dot(neuron) {
    const radius = Math.max(1.3, neuron.radius * Math.min(this.camera.scale, LARGEST_SCALE));
    return { ...this.project(neuron), radius };
  }

  /** @type {(disc: Disc) => Disc} */
  project({ x, y, radius }) {
    const { camera } = this;
    return { x: x * camera.scale + camera.x, y: y * camera.scale + camera.y, radius: radius * camera.scale };
  }

  /** @type {(x: number, y: number, margin: number) => boolean} */
  shows(x, y, margin) {
    return x > -margin && y > -margin && x < this.width + margin && y < this.height + margin;
  }
}
