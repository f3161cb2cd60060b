export interface RenderRequest {
  /** The host folder that holds the project's tree. It is untrusted, and never changed. */
  readonly folder: string;
  /** Paths within the folder: Markdown files, or `final/report.tex`. */
  readonly documents: readonly string[];
  /** An empty host folder to work in. The caller removes it. */
  readonly scratch: string;
  readonly key: string;
  readonly owner: string;
  /** The date that the documents show. With the same time and sources, the PDFs are the same. */
  readonly time: Date;
  /** Plain text for the foot of each page of a Markdown document. */
  readonly footer: string;
  readonly signal?: AbortSignal;
}

export interface Pdf {
  pdf: Uint8Array;
  /** What the PDF lacks or shows differently from its source, a sentence each. */
  warnings: string[];
}

export interface Failure {
  /** One or two lines: the first real error and where it is, or which tool is missing. */
  problem: string;
  /** Whether the document's author can put it right, or the machine is at fault. */
  cause: 'document' | 'unavailable';
}

export type Rendered = { document: string } & (Pdf | Failure);
