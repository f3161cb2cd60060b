type Line = string | { text: string; size: number };

/** A small valid PDF with those lines of ASCII text on each page. */
export function pdfWith(pages: Line[][], options: { title?: string; locked?: boolean } = {}) {
  const draw = (line: Line) => {
    const { text, size } = typeof line === 'string' ? { text: line, size: 10 } : line;
    return `/F ${size} Tf 0 -24 Td (${text}) Tj`;
  };
  const firstPage = 6;
  const kids = pages.map((_, index) => `${firstPage + 2 * index} 0 R`).join(' ');
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Kids [${kids}] /Count ${pages.length} /MediaBox [0 0 612 792] >>`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
    `<< /Title (${options.title ?? ''}) >>`,
    // The empty password does not lead to these hashes, so a reader must ask for one.
    `<< /Filter /Standard /V 1 /R 2 /P -4 /O <${'ab'.repeat(32)}> /U <${'cd'.repeat(32)}> >>`,
    ...pages.flatMap((lines, index) => {
      const content = `BT 50 750 Td ${lines.map(draw).join(' ')} ET`;
      return [
        `<< /Type /Page /Parent 2 0 R /Resources << /Font << /F 3 0 R >> >> /Contents ${firstPage + 2 * index + 1} 0 R >>`,
        `<< /Length ${content.length} >>\nstream\n${content}\nendstream`,
      ];
    }),
  ];
  let pdf = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(pdf.length).padStart(10, '0')} 00000 n \n`;
    pdf += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const lock = options.locked ? '/Encrypt 5 0 R /ID [<01> <01>]' : '';
  const trailer = `<< /Size ${objects.length + 1} /Root 1 0 R /Info 4 0 R ${lock} >>`;
  return Buffer.from(`${pdf}${table}trailer\n${trailer}\nstartxref\n${pdf.length}\n%%EOF\n`);
}
