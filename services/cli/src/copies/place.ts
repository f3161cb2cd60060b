import type { Lab } from '@replab/host';
import { findProgram } from '../programs.ts';
import { refuseIfTaken } from '../taken-names.ts';

/** A history of that very name may be this copy's own beginning, and the copying judges that. */
export async function refuseOthersPlace(lab: Lab, name: string): Promise<void> {
  findProgram('git', lab.env);
  if (!(await lab.bus.log.names('replication')).includes(name)) await refuseIfTaken(lab, name);
}
