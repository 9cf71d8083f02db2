// The markup of Set Up's screen: the choices, and beside them what they write and allow.
import { t } from '@vscode/l10n';
import type { Connector } from '../../adapters/connector';
import { describeGrant, describeOthers, describeUntouched } from '../../agent/connect/describe';
import { localize } from '../../base/localize';
import type { Text } from '../../base/message';
import type { Project } from '../../git/project';
import { TEMPLATE_LANGUAGES } from '../../notes/templates';
import { describeRelay } from '../commands/consent';
import { describeStep, LANGUAGE_NAMES } from '../commands/init';
import { html, type Html } from '../report/html';
import type { SetupChoices, SetupPlan } from './plan';

export interface SetupForm {
  title: string;
  project: Project;
  defaults: SetupChoices;
  connectors: readonly Connector[];
  /** The ids of those for which the relay is on, until the user chooses. */
  relaysByDefault: readonly string[];
  /** The files that the notes may go to. Empty if there is no choice. */
  notesFiles: readonly string[];
}

export function setupBody(form: SetupForm): Html {
  return html`<form>
    <h1>${form.title}</h1>
    <div>${fields(form)}</div>
    <div id="plan" aria-live="polite"></div>
    <footer>
      <button id="agree" type="submit" disabled>${t('Set Up')}</button>
      <button id="cancel" type="button">${t('Cancel')}</button>
    </footer>
  </form>`;
}

function fields({ project, defaults, connectors, relaysByDefault, notesFiles }: SetupForm): Html[] {
  const agents = [...connectors.map(({ id, name }) => [id, name] as const), ['', t('None for now')] as const];
  const languages = TEMPLATE_LANGUAGES.map((language) => [language, LANGUAGE_NAMES[language]] as const);
  const notes = notesFiles.map((file) => [file, file] as const);
  const hasCheck = project.config.check !== undefined;
  return [
    select('agent', t('Agent'), agents, defaults.connector?.id ?? ''),
    ...(project.repo ? [privacy(project)] : []),
    ...(notes.length > 0 ? [select('notes', t('Where should Baton write its notes?'), notes, defaults.notes)] : []),
    html`<section>
      <label class="name" for="check">${t('Check')}</label>
      <input
        id="check"
        name="check"
        type="text"
        value="${defaults.check}"
        spellcheck="false"
        ${hasCheck && 'readonly'}
      />
      <p>
        ${
          hasCheck
            ? t('The project’s config already names the check.')
            : t('One command, such as your tests, that Baton runs at each handoff. Leave it empty for none.')
        }
      </p>
    </section>`,
    html`<section>
      <label class="name">
        <input
          id="relay"
          type="checkbox"
          aria-describedby="about"
          data-default-for="${relaysByDefault.join(' ')}"
          ${defaults.relay && 'checked'}
        />${t('Relay')}
      </label>
      <p id="about"></p>
    </section>`,
    select('language', t('The language of the new files'), languages, defaults.language),
  ];
}

function select(name: string, label: string, options: readonly (readonly [string, string])[], chosen?: string): Html {
  return html`<section>
    <label class="name" for="${name}">${label}</label>
    <select id="${name}" name="${name}">
      ${options.map(([value, text]) => html`<option value="${value}" ${value === chosen && 'selected'}>${text}</option>`)}
    </select>
  </section>`;
}

function privacy({ isPrivate }: Project): Html {
  const option = (value: string, label: string, detail: string, isChosen: boolean): Html =>
    html`<label><input type="radio" name="mode" value="${value}" ${isChosen && 'checked'} />${label}</label>
      <p>${detail}</p>`;
  return html`<fieldset ${isPrivate && 'disabled'}>
    <legend class="name">${t('Notes')}</legend>
    ${option('shared', t('Shared'), t('The notes are committed with the code, and a handoff makes a commit.'), !isPrivate)}
    ${option('private', t('Private'), t('The notes stay on this machine, hidden from git. A handoff makes no commit.'), isPrivate)}
  </fieldset>`;
}

/** The parts of the screen that follow the choices. */
export interface PlanView {
  markup: string;
  aboutRelay: string;
  canRelay: boolean;
  canAgree: boolean;
}

export function planView(plan: SetupPlan): PlanView {
  const { connect, relayObstacle } = plan;
  const aboutRelay = connect
    ? relayObstacle
      ? localize(relayObstacle)
      : describeRelay(connect.connector).join(' ')
    : t('A relay needs a connected agent.');
  // The relay is described beside its checkbox.
  const grant = connect && describeGrant({ ...connect, grant: { ...connect.grant, relay: [] } });
  const { markup } = html`${
      grant &&
      html`<h2>${t('What it allows')}</h2>
        ${lines(grant)}`
    }
    <h2>${t('What it writes')}</h2>
    <ul>
      ${fileItems(plan)}
    </ul>
    ${connect && lines([...describeUntouched(connect), ...describeOthers(connect)])}`;
  return { markup, aboutRelay, canRelay: connect !== undefined && !relayObstacle, canAgree: true };
}

export function failureView(why: Text): PlanView {
  const { markup } = html`<p class="error" role="alert">${localize(why)}</p>`;
  // The relay may be what fails, so it must stay possible to turn it off.
  return { markup, aboutRelay: '', canRelay: true, canAgree: false };
}

/** An indented line is a command. */
function lines(texts: readonly Text[]): Html[] {
  return texts
    .map(localize)
    .filter((line) => line !== '')
    .map((line) => (line.startsWith('  ') ? html`<pre>${line.slice(2)}</pre>` : html`<p>${line}</p>`));
}

function fileItems({ init, agentFiles, connect }: SetupPlan): Html[] {
  const item = (file: string, purpose: string): Html => html`<li><code>${file}</code> <span>${purpose}</span></li>`;
  const purposeOf = (file: string): string => {
    const provides = connect?.connector.files.find(({ name }) => name === file)?.provides;
    const isForRelay = connect?.connector.relay?.files?.some(({ name }) => name === file);
    const purpose = {
      hooks: t('Baton’s hooks'),
      tools: t('Baton’s MCP server'),
      instructions: t('imports AGENTS.md, for an agent that does not read it'),
      relay: t('for the relay'),
      config: t('the check, and other settings'),
    }[provides ?? (isForRelay ? 'relay' : 'config')];
    return connect?.steps.some((step) => step.file === file && step.old) ? t('add to it: {0}', purpose) : purpose;
  };
  return [
    ...init.map((step) => item(step.file, describeStep(step))),
    ...agentFiles.filter((file) => !init.some((step) => step.file === file)).map((file) => item(file, purposeOf(file))),
  ];
}
