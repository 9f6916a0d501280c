// The picture and its camera: panning, zooming, pointing.
//
// The whole network is drawn only when the camera rests. While it moves, the last picture is moved and scaled, and
// what is in focus has a canvas of its own, so no gesture costs more in a large network than in a small one.

import { Painter } from "./painter.js";

/** @import { Disc, Network, Neuron, Synapse } from "./model.js" */
/** @import { Camera } from "./painter.js" */
/** @typedef {{ neurons: Neuron[], synapses: Synapse[] }} Focus */

const REST_MILLIS = 120;
/** In pixels: how near a pointer must come to a neuron, and how far it may slip in a click. */
const REACH = 7;
const SLIP = 4;

export class Stage {
  /** @type {Camera} */
  camera = { x: 0, y: 0, scale: 1 };
  /** The camera that the whole network was last drawn with. */
  drawn = this.camera;
  /** @type {Focus | undefined} */
  focus;
  /** @type {Neuron | undefined} */
  pointed;
  /** @type {{ x: number, y: number, from: Camera, moved: boolean } | undefined} */
  drag;
  frame = 0;
  isFrontBlank = true;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  rest;

  /**
   * @param {Network} network
   * @param {HTMLCanvasElement} back
   * @param {HTMLCanvasElement} front
   * @param {(neuron: Neuron | undefined) => void} onClick
   */
  constructor(network, back, front, onClick) {
    this.network = network;
    this.back = back;
    this.front = front;
    front.addEventListener("wheel", (event) => this.zoom(event), { passive: false });
    front.addEventListener("pointermove", (event) => this.point(event));
    front.addEventListener("pointerdown", (event) => {
      front.setPointerCapture(event.pointerId);
      this.drag = { x: event.offsetX, y: event.offsetY, from: this.camera, moved: false };
    });
    front.addEventListener("pointerup", (event) => {
      if (this.drag && !this.drag.moved) onClick(this.neuronAt(event));
    });
    front.addEventListener("lostpointercapture", () => {
      this.drag = undefined;
    });
    addEventListener("resize", () => this.move(this.camera));
  }

  /** @param {Focus | undefined} focus What stands out while the rest is dimmed. */
  show(focus) {
    this.focus = focus;
    this.back.classList.toggle("dimmed", focus !== undefined);
    this.refresh();
  }

  /** @param {Disc[]} discs */
  fit(discs) {
    if (discs.length === 0) return;
    let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
    for (const { x, y, radius } of discs) {
      [left, right] = [Math.min(left, x - radius), Math.max(right, x + radius)];
      [top, bottom] = [Math.min(top, y - radius), Math.max(bottom, y + radius)];
    }
    const { clientWidth: width, clientHeight: height } = this.front;
    const scale = Math.min(3, (0.88 * width) / (right - left), (0.92 * height) / (bottom - top));
    this.camera = { x: (width - scale * (left + right)) / 2, y: (height - scale * (top + bottom)) / 2, scale };
    this.redraw();
  }

  /** @param {WheelEvent} event */
  zoom(event) {
    event.preventDefault();
    const { x, y, scale } = this.camera;
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : 30 * event.deltaY;
    const factor = Math.min(12, Math.max(0.03, scale * Math.exp(-pixels / 500))) / scale;
    const { offsetX, offsetY } = event;
    this.move({ x: offsetX - (offsetX - x) * factor, y: offsetY - (offsetY - y) * factor, scale: scale * factor });
  }

  /** @param {PointerEvent} event */
  point(event) {
    if (this.drag) {
      const { from } = this.drag;
      const [dx, dy] = [event.offsetX - this.drag.x, event.offsetY - this.drag.y];
      this.drag.moved ||= Math.hypot(dx, dy) > SLIP;
      if (this.drag.moved) this.move({ ...from, x: from.x + dx, y: from.y + dy });
      return;
    }
    const neuron = this.neuronAt(event);
    if (neuron === this.pointed) return;
    this.pointed = neuron;
    this.front.style.cursor = neuron ? "pointer" : "";
    this.front.title = neuron?.data.label ?? "";
    this.refresh();
  }

  /** @param {PointerEvent} event */
  neuronAt({ offsetX, offsetY }) {
    const { x, y, scale } = this.camera;
    let nearest;
    let least = REACH;
    for (const neuron of this.network.neurons) {
      const gap = Math.hypot(neuron.x * scale + x - offsetX, neuron.y * scale + y - offsetY) - neuron.radius * scale;
      if (gap < least) [nearest, least] = [neuron, gap];
    }
    return nearest;
  }

  /** @param {Camera} camera */
  move(camera) {
    this.camera = camera;
    this.refresh();
    clearTimeout(this.rest);
    this.rest = setTimeout(() => this.redraw(), REST_MILLIS);
  }

  redraw() {
    this.drawn = this.camera;
    this.back.style.transform = "";
    new Painter(this.back, this.camera).whole(this.network);
    this.refresh();
  }

  refresh() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      const { camera, drawn, focus, pointed } = this;
      const factor = camera.scale / drawn.scale;
      const [x, y] = [camera.x - drawn.x * factor, camera.y - drawn.y * factor];
      this.back.style.transform = `translate(${x}px, ${y}px) scale(${factor})`;
      const neurons = [...(pointed ? [pointed] : []), ...(focus?.neurons ?? [])];
      if (neurons.length === 0 && this.isFrontBlank) return;
      this.isFrontBlank = neurons.length === 0;
      new Painter(this.front, camera).part(neurons, [...(pointed?.synapses ?? []), ...(focus?.synapses ?? [])]);
    });
  }
}
