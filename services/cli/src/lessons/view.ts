import { MAX_LESSONS_LENGTH, oneLine, Role } from '@replab/contracts';
import type { Lesson } from '@replab/replication';
import type { Output } from '../terminal.ts';
import { firstFew } from '../views/words.ts';

const HEADINGS: Record<Lesson['status'], string> = {
  proposed: 'Waiting for you',
  accepted: 'In briefs',
  rejected: 'Rejected',
  retired: 'Retired',
};
const ROLE_NAMES: Record<Role, string> = {
  advisor: 'Advisor',
  ra: 'Assistant',
  reviewer: 'Reviewer',
};
const SOURCES_SHOWN = 3;

export function lessonJson({ id, status, role, text, replications, decided }: Lesson) {
  return {
    id,
    status,
    role,
    text,
    replications,
    decided_by: decided?.actor ?? null,
    decided_at: decided?.time ?? null,
  };
}

export function lessonLines(out: Output, { id, role, text, replications }: Lesson): string[] {
  const from = firstFew(replications, SOURCES_SHOWN);
  return [
    `  ${out.style('cyan', id)}  ${out.style('dim', `for the ${ROLE_NAMES[role]}, from ${oneLine(from, 300)}`)}`,
    out.hang('    ', oneLine(text, Infinity)),
  ];
}

export function lessonsView(out: Output, lessons: readonly Lesson[]): string {
  const having = (status: string) => lessons.filter((lesson) => lesson.status === status);
  const sections = Object.entries(HEADINGS).flatMap(([status, heading]) => {
    const lines = having(status).flatMap((lesson) => lessonLines(out, lesson));
    const note = status === 'accepted' ? out.style('dim', `  ${room(having(status))}`) : '';
    return lines.length > 0 ? [[out.style('bold', heading) + note, ...lines]] : [];
  });
  const choices = [
    ...(having('proposed').length > 0
      ? [
          ['replab lessons accept ID', '# add it to later briefs'],
          ['replab lessons accept ID --text "WORDS"', '# the same, in your words'],
          ['replab lessons reject ID', '# drop it'],
        ]
      : []),
    ...(having('accepted').length > 0
      ? [['replab lessons retire ID', '# take it out of briefs']]
      : []),
  ].map(([command = '', effect = '']) => [command, out.style('dim', effect)]);
  const next = choices.length > 0 ? [[out.style('bold', 'Next'), ...out.table(choices, '  ')]] : [];
  return [...sections, ...next].map((lines) => lines.join('\n')).join('\n\n');
}

/** "(Assistant 310, Advisor 95, of 4000 characters each)" */
function room(accepted: readonly Lesson[]): string {
  const used = Role.options.flatMap((role) => {
    const length = accepted.reduce(
      (sum, lesson) => sum + (lesson.role === role ? lesson.text.length : 0),
      0,
    );
    return length > 0 ? `${ROLE_NAMES[role]} ${length}` : [];
  });
  return `(characters used, of ${MAX_LESSONS_LENGTH} a role: ${used.join(', ')})`;
}
