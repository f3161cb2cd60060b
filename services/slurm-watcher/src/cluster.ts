import { clusterName, type SlurmSettings } from '@replab/contracts';
import type { Lab } from '@replab/host';
import { ImageSupply } from './image/supply.ts';
import { Shell } from './shell.ts';
import { openSsh } from './ssh/open-ssh.ts';
import { survey, type Survey } from './survey.ts';

const SURVEY_LASTS_MS = 3_600_000;

/** The one cluster of a lab's settings, over one connection. */
export class Cluster {
  readonly name: string;
  readonly shell: Shell;
  readonly image: ImageSupply | undefined;
  private surveyed: { readonly found: Promise<Survey>; readonly at: number } | undefined;

  constructor(
    private readonly lab: Lab,
    readonly settings: SlurmSettings,
  ) {
    this.name = clusterName(settings);
    this.shell = new Shell(openSsh(settings, lab.env), settings);
    this.image = settings.image ? new ImageSupply(lab, this, settings.image) : undefined;
  }

  /** It also leaves what it finds where a runner will look when it writes a brief. */
  survey(): Promise<Survey> {
    if (!this.surveyed || performance.now() - this.surveyed.at > SURVEY_LASTS_MS) {
      this.surveyed = { found: this.lookRound(), at: performance.now() };
    }
    return this.surveyed.found;
  }

  private async lookRound(): Promise<Survey> {
    try {
      const found = await survey(this.shell, this.settings);
      const { partitions } = found;
      await this.lab.bus.liveStates.saveClusterOffer({ cluster: this.name, partitions });
      return found;
    } catch (error) {
      this.surveyed = undefined;
      throw error;
    }
  }
}
