// brainbox's additions to the Language Server Protocol. They mirror src/frontend/lsp/extension.rs.

import { NotificationType, RequestType } from "vscode-languageclient/node";

export interface Found {
  uri: string;
  /** Relative to the workspace root, and safe to show. */
  path: string;
  /** Counted from 1. */
  line?: number;
  endLine?: number;
  symbol?: string;
  confidence: number;
  why: string[];
  preview?: string;
  /** The places to list, best first. An older server gives none. */
  spans?: Span[];
}

export interface Span {
  line: number;
  endLine: number;
  symbol?: string;
  confidence: number;
  preview?: string;
}

export interface Results {
  results: Found[];
  /** How many more files matched. */
  more: number;
  /** Why the answer is incomplete. */
  note?: string;
}

interface FindParams {
  query: string;
  limit: number;
  typing: boolean;
}

interface ChoiceParams extends Pick<Found, "uri" | "line" | "endLine"> {
  query: string;
}

export type Verdict = "good" | "bad";

interface FeedbackParams {
  uri: string;
  verdict: Verdict;
  query: string;
}

export const find = new RequestType<FindParams, Results, void>("brainbox/find");
export const feedback = new RequestType<FeedbackParams, null, void>("brainbox/feedback");
export const didFocus = new NotificationType<{ uri: string }>("brainbox/didFocus");
export const didChoose = new NotificationType<ChoiceParams>("brainbox/didChoose");
export const hints = new NotificationType<Results>("brainbox/hints");
