// The small project that every test works in.

/** Its words are in no file's name, so a picker that filtered by name would hide the results. */
export const QUERY = "reconnect websocket";
export const TARGET = "src/live/[channel].ts";
export const TARGET_LINE = 12;
/** The history changes it together with the target. */
export const COMPANION = "src/net/backoff.ts";
export const START = "src/cart.ts";

export const FILES: Record<string, string> = {
  [TARGET]: `import { delayFor } from "../net/backoff";

const MOST_ATTEMPTS = 8;

export interface Channel {
  name: string;
  url: string;
}

let attempts = 0;

export function reconnectWebsocket(url: string): WebSocket {
  const websocket = new WebSocket(url);
  websocket.onopen = () => (attempts = 0);
  websocket.onclose = () => {
    if (attempts < MOST_ATTEMPTS) {
      setTimeout(() => reconnectWebsocket(url), delayFor(attempts++));
    }
  };
  return websocket;
}
`,
  [COMPANION]: `export function delayFor(attempt: number): number {
  return Math.min(30_000, 250 * 2 ** attempt);
}
`,
  "src/live/prices.ts": `export function watchPrices(websocket: WebSocket, show: (price: number) => void): void {
  websocket.onmessage = (message) => show(Number(message.data));
}
`,
  [START]: `export function total(prices: number[]): number {
  return prices.reduce((sum, price) => sum + price, 0);
}
`,
  "src/checkout.ts": `import { total } from "./cart";

export const amountDue = (prices: number[]): string => total(prices).toFixed(2);
`,
  "docs/offline.md": "# Offline\n\nThe cart keeps working until the shop can reconnect.\n",
  "docs/subtotals.md": "# Sums\n\nEach line of an order has a total of its own.\n",
  "orders.unknown": "A file of no known type.\n",
};

export const HISTORY: [subject: string, paths: string[]][] = [
  ["Wait longer between attempts", [TARGET, COMPANION]],
  ["Round the total", [START, "src/checkout.ts"]],
  ["Cap the delay", [TARGET, COMPANION]],
  ["Show prices sooner", [START, "src/live/prices.ts"]],
  ["Give up after eight attempts", [TARGET, COMPANION]],
  ["Allow an empty cart", [START, "src/checkout.ts"]],
];
