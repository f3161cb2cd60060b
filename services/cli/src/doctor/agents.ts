import { plural, Refusal, Role, type Settings } from '@replab/contracts';
import { surveyAgents, type AgentSurvey } from '@replab/session-runner';
import { lacking, ok, type Check, type Finding } from './check.ts';

/** Whether each agent could start. No key is tried, because that would be a request to its vendor. */
export function checkAgents({ roles, prices }: Settings, env: NodeJS.ProcessEnv): Check[] {
  const cast = Role.options.map((role) => roles[role].agent ?? 'claude-code');
  const priced = Object.keys(prices).length;
  const unpriced: Finding = {
    status: 'warning',
    found: 'none, so cost is shown as unknown, and a cost budget is charged a stand-in rate',
    fix: "Add your models' rates under [prices] in replab.toml, as docs/models.md shows.",
  };
  return [
    ...surveyAgents(env).map((survey) => ({
      name: survey.driver,
      ...agent(survey, cast.includes(survey.driver) ? 'warning' : 'unused'),
    })),
    { name: 'prices', ...(priced > 0 ? ok(`for ${plural(priced, 'model')}`) : unpriced) },
  ];
}

/** A lab with neither agent still runs the demo and programs of the user's. */
function agent(survey: AgentSurvey, ifAbsent: Finding['status']): Finding {
  const { version, keyVariable, keySet, misconfigured } = survey;
  if (misconfigured) return lacking(misconfigured);
  if (version instanceof Refusal) return lacking(version, ifAbsent);
  if (keySet) return ok(`${version}; ${keyVariable} is set, and was not tried`);
  const fix = `Run \`export ${keyVariable}=YOUR_KEY\`.`;
  return { status: ifAbsent, found: `${version}; ${keyVariable} is not set`, fix };
}
